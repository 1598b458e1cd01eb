import { existsSync, readFileSync } from "node:fs";
import type { ProviderValues } from "../codex/config-types.ts";
import { CODEX_VARIABLES, providerVariables } from "../codex/environment.ts";
import { MAX_WORKER_TIMEOUT_MS } from "../config/schema.ts";
import { codexHome, packagePath } from "../system/paths.ts";
import { startCommand, startLine } from "./start-script.ts";

export const SERVER_NAME = "tokenx";

export interface HookHandler {
  type?: string | undefined;
  command?: string | undefined;
  server?: string | undefined;
}

export type HookGroups = Record<string, { hooks: HookHandler[] }[]>;

/**
 * A Codex before 0.177 ignores `onFailure`, and leaves it out of a hook's hash. Written there, it
 * would only untrust the guard at the upgrade.
 */
export const ownHooks = (knowsOnFailure = true): HookGroups =>
  JSON.parse(readFileSync(packagePath("hooks", "hooks.json"), "utf8"), (key, value) => {
    if (key === "onFailure" && !knowsOnFailure) return undefined;
    return key === "command" ? value.replace("{tokenx}", startLine) : value;
  });

/** True for a hook of any TokenX install, wherever that one lived. */
export const isOwnHook = ({ server, command }: HookHandler): boolean =>
  server === SERVER_NAME ||
  /[\\/](bin[\\/]tokenx\.js|tokenx[\\/]start\.(sh|cmd))["']? (hook|guard)$/.test(command ?? "");

const PASSED_VARIABLES = ["TOKENX_LAUNCH", "TOKENX_OFF", "DEEPSEEK_API_KEY", ...CODEX_VARIABLES];

interface ServerSettings extends Record<string, unknown> {
  env: { CODEX_HOME: string };
  env_vars: string[];
  tools: { delegate: object };
}

export function serverSettings(providers: ProviderValues[]): ServerSettings {
  const [command, ...args] = [...groupLeaver(), ...startCommand(), "mcp"];
  return {
    command,
    args,
    env: { CODEX_HOME: codexHome() },
    env_vars: [...new Set([...PASSED_VARIABLES, ...providerVariables(providers)])],
    tool_timeout_sec: MAX_WORKER_TIMEOUT_MS / 1000 + 60,
    // Otherwise Codex runs one job at a time.
    supports_parallel_tool_calls: true,
    // `workers.enabled` is the user's approval, and under `never` Codex could not ask for another.
    tools: { delegate: { approval_mode: "approve" } },
  };
}

const PERL = "/usr/bin/perl";

// On Linux, Codex waits two seconds at exit for an MCP server's process group to empty, which it
// never does: the dead server stays in it, unreaped. Node cannot change its group, but Perl can.
const groupLeaver = (): string[] =>
  process.platform === "linux" && existsSync(PERL)
    ? [
        PERL,
        "-e",
        "$p = fork; exit if $p eq 0; if ($p) { setpgrp $p, $p; setpgrp 0, $p; wait } exec @ARGV",
        "--",
      ]
    : [];

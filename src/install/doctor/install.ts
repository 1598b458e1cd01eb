import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import type { AppServer } from "../../codex/app-server/process.ts";
import { askCodexConfig } from "../../codex/config.ts";
import { providerVariables } from "../../codex/environment.ts";
import { codexHome } from "../../system/paths.ts";
import { ownHooks, SERVER_NAME } from "../definitions.ts";
import { isAsInstalled, readHooksText } from "../hooks-file.ts";
import { skillNames, skillPath } from "../skills.ts";
import { startScriptRunsThis } from "../start-script.ts";
import { hookProblems, isTrusted, listOwnHooks } from "../trust.ts";
import { type Check, fail, ok, warn } from "./check.ts";

const INSTALL = "Run `tokenx install`.";

export async function installChecks(server: AppServer): Promise<Check[]> {
  const hooks = await hooksCheck(server);
  return [hooks, await serverCheck(server, hooks.status !== "fail"), skillsCheck()];
}

async function hooksCheck(server: AppServer): Promise<Check> {
  const { hooks, isDisabled } = await listOwnHooks(server);
  const wanted = ownHooks();
  const expected = Object.values(wanted).flat().length;
  if (hooks.length !== expected) {
    const detail =
      `Codex has loaded ${hooks.length} of ${expected}. ${await hookProblems(server)}`.trim();
    return fail("hooks", detail, INSTALL);
  }
  if (isDisabled) return fail("hooks", "Some are disabled in Codex.", INSTALL);
  const idle = hooks.filter((hook) => !isTrusted(hook)).length;
  if (idle > 0) return fail("hooks", `Codex skips ${idle} as untrusted.`, INSTALL);
  if (!isAsInstalled(readHooksText())) {
    return warn("hooks", "They were registered by another release of TokenX.", INSTALL);
  }
  const guard = hooks.find(({ command }) => command?.endsWith(" guard"))?.command ?? "";
  const fault = guardFault(guard);
  if (fault) return fail("hooks", `They cannot run: ${fault}`, INSTALL);
  return startScriptRunsThis()
    ? ok("hooks", `${expected} loaded and trusted`)
    : warn("hooks", "They were set up for another Node or another copy of TokenX.", INSTALL);
}

/** Runs the guard's own command on an event that asks for nothing. */
function guardFault(command: string): string | undefined {
  const input = JSON.stringify({ hook_event_name: "Doctor", session_id: "doctor" });
  const { status, stdout, stderr } = spawnSync(command, { shell: true, input, encoding: "utf8" });
  if (status === 0) return JSON.parse(stdout).systemMessage;
  return stderr.match(/^.*Error.*/m)?.[0] ?? stderr.trim();
}

/** A server that starts beside untrusted hooks would mend them, and the doctor only looks. */
async function serverCheck(server: AppServer, mayStart: boolean): Promise<Check> {
  const { mcp_servers, model_providers } = (await askCodexConfig(server.request, codexHome()))
    .config;
  const settings = mcp_servers?.[SERVER_NAME];
  if (!settings || settings.enabled === false) {
    return fail("server", "TokenX's MCP server is not registered, or is disabled.", INSTALL);
  }
  const unseen = providerVariables(Object.values(model_providers ?? {})).find(
    (name) => !settings.env_vars?.includes(name),
  );
  if (unseen) return warn("server", `It cannot see your provider's ${unseen}.`, INSTALL);
  if (!settings.env_vars?.includes("TOKENX_OFF")) {
    return warn("server", "It cannot see TOKENX_OFF, and so would stay on.", INSTALL);
  }
  if (!mayStart) return ok("server", "registered, but not tried");
  const { data } = await server.request<{ data: { name: string; tools: object }[] }>(
    "mcpServerStatus/list",
    { serverName: SERVER_NAME, detail: "toolsAndAuthOnly" },
  );
  return Object.keys(data.find(({ name }) => name === SERVER_NAME)?.tools ?? {}).length > 0
    ? ok("server", "Codex can start it")
    : fail(
        "server",
        "Codex cannot start TokenX's MCP server.",
        "Install the package again, then run `tokenx update`.",
      );
}

function skillsCheck(): Check {
  const missing = skillNames().filter((name) => !existsSync(skillPath(name)));
  return missing.length > 0
    ? fail("skills", `Missing: ${missing.join(", ")}.`, INSTALL)
    : ok("skills", skillNames().join(", "));
}

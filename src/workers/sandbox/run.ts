import { spawnSync } from "node:child_process";
import { codexBinary } from "../../codex/binary.ts";
import { makeCallFolder } from "../../codex/exec/call-home.ts";
import { settingsArgs } from "../../codex/settings-args.ts";
import { environmentFor } from "../exec.ts";
import { permissionSettings } from "./permission-settings.ts";
import { permissionsFor, type SandboxMode } from "./permissions.ts";

const TIMEOUT_MS = 15_000;

/** Runs a short command in the sandbox that a worker gets, with no model. */
export function runSandboxed(
  command: string[],
  cwd: string,
  { input = "", mode = "read-only" }: { input?: string; mode?: SandboxMode } = {},
): { status: number | null; errors: string } {
  const { path: home, remove } = makeCallFolder();
  try {
    const settings = settingsArgs(permissionSettings(permissionsFor(mode, cwd), cwd));
    const { status, stderr } = spawnSync(
      codexBinary(),
      ["sandbox", ...settings, "--", ...command],
      {
        cwd,
        input,
        env: environmentFor(home),
        encoding: "utf8",
        timeout: TIMEOUT_MS,
        killSignal: "SIGKILL",
      },
    );
    return { status, errors: String(stderr ?? "") };
  } finally {
    remove();
  }
}

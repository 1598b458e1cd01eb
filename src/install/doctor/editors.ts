import { spawnSync } from "node:child_process";
import { shippedCodexes } from "../../codex/editors.ts";
import { errorMessage } from "../../domain/errors.ts";
import {
  namesStandIn,
  readReceipt,
  readSettings,
  type SettingsFile,
  settingsFiles,
} from "../editors/files.ts";
import { EDITOR_KEY, programIn } from "../editors/setting.ts";
import { isLostStandIn, isStandIn, standInPath } from "../stand-in.ts";
import { isWindows } from "../start-script.ts";
import { type Check, fail, ok, warn } from "./check.ts";

const SET = "Run `tokenx install --editor`.";

export function editorChecks(): Check[] {
  if (isWindows()) return [];
  const files = settingsFiles();
  const fault = standInFault();
  const complain = files.some(({ path }) => namesStandIn(path)) ? fail : warn;
  return [
    fault
      ? complain("stand-in", `${standInPath()} does not route: ${fault}`, "Run `tokenx install`.")
      : ok("stand-in", standInPath()),
    ...files.flatMap(settingCheck),
  ];
}

/** Runs it with the PATH of a program that was started from the desktop. */
function standInFault(): string | undefined {
  const env = { ...process.env, PATH: "/usr/bin:/bin", TOKENX_OFF: "" };
  const { error, status, stderr } = spawnSync(standInPath(), ["--version"], {
    env,
    encoding: "utf8",
  });
  if (error) return "it is missing, or cannot be run.";
  return (
    stderr.match(/^tokenx.*/im)?.[0] ?? (status === 0 ? undefined : `it exits with ${status}.`)
  );
}

function settingCheck({ name, path, editor }: SettingsFile): Check[] {
  const usesCodex = path in readReceipt() || shippedCodexes(editor).length > 0;
  if (!usesCodex && !namesStandIn(path)) return [];
  try {
    const program = programIn(path, readSettings(path));
    if (!program)
      return [warn("editor", `${name} is not routed: TokenX can only advise there.`, SET)];
    if (isStandIn(program)) return [ok("editor", `${name} starts Codex through TokenX`)];
    if (isLostStandIn(program))
      return [fail("editor", `${name} starts ${program}, which is gone.`, SET)];
    const fix = `To route it, remove ${EDITOR_KEY} from ${path}. ${SET}`;
    return [warn("editor", `${name} starts ${program}.`, fix)];
  } catch (error) {
    return [warn("editor", errorMessage(error), SET)];
  }
}

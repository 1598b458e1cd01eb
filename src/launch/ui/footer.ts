import {
  type CommandLine,
  flagsNamed,
  readCommandLine,
  respell,
} from "../../codex/command-line.ts";
import { askCodexConfig, type CodexConfig } from "../../codex/config.ts";
import { userLayersOf } from "../../codex/config-profile.ts";
import { configStamp } from "../../codex/config-stamp.ts";
import { type ResolvedRun, resolveRun, settingFlags } from "../../codex/run.ts";
import { settingsArgs } from "../../codex/settings-args.ts";
import { STATUS_LINE_FEATURE } from "../../codex/status-line.ts";
import { loadConfig } from "../../config/load.ts";
import { readTrustRecord } from "../../install/trust-record.ts";
import { readCachedSettings, saveCachedSettings } from "../../store/codex-settings.ts";
import { openStore } from "../../store/store.ts";
import { valueAt } from "../../system/json.ts";

/** The command line with TokenX's status line switched on, where it can be drawn and is wanted. */
export async function withFooter(line: CommandLine, cwd: string): Promise<CommandLine> {
  if (!(await isWanted(line, cwd).catch(() => false))) return line;
  // Beside the user's own `-c`: Codex drops those before a subcommand if one follows it.
  const place = flagsNamed(line, "config").at(-1)?.places[0];
  return readCommandLine(
    place === undefined ? respell(line, [], ARGS) : line.args.toSpliced(place, 0, ...ARGS),
  );
}

const ARGS = settingsArgs({
  [`features.${STATUS_LINE_FEATURE}`]: true,
  "tui.status_line_provider": { server: "tokenx", tool: "hook" },
});

const USERS_KEYS = [
  ["tui", "status_line"],
  ["tui", "status_line_provider"],
];
const MAX_AGE_MS = 24 * 3_600_000;

async function isWanted(line: CommandLine, cwd: string): Promise<boolean> {
  if (!loadConfig().statusLine || readTrustRecord()?.state !== "trusted") return false;
  const store = openStore();
  const run = resolveRun({ cwd, flags: settingFlags(line) });
  const stamp = `status line ${configStamp(run)}`;
  let answer = readCachedSettings(store, stamp);
  if (answer === undefined) {
    answer = String(await askCodex(run));
    saveCachedSettings(store, stamp, Date.now() + MAX_AGE_MS, answer);
  }
  return answer === "true";
}

async function askCodex({ binary, flags, cwd }: ResolvedRun): Promise<boolean> {
  const { startAppServer } = await import("../../codex/app-server/process.ts");
  const { args, applyTo } = userLayersOf(flags, cwd);
  const server = await startAppServer({ binary, args, cwd });
  try {
    const [codex, { data }] = await Promise.all([
      askCodexConfig(server.request, cwd),
      server.request<{ data: { name: string; stage: string }[] }>("experimentalFeature/list", {}),
    ]);
    const exists = data.some(
      ({ name, stage }) => name === STATUS_LINE_FEATURE && stage !== "removed",
    );
    return exists && leavesRoom(applyTo(codex));
  } finally {
    void server.close();
  }
}

function leavesRoom({ config, layers, requirements }: CodexConfig): boolean {
  const server = config.mcp_servers?.tokenx;
  const isTaken = layers.some(
    ({ name, config: values }) =>
      name.type !== "packagedDefaults" &&
      (values.features?.[STATUS_LINE_FEATURE] === false ||
        USERS_KEYS.some((path) => valueAt(values, path) !== undefined)),
  );
  const isForbidden = requirements.featureRequirements?.[STATUS_LINE_FEATURE] === false;
  return !!server && server.enabled !== false && !isTaken && !isForbidden;
}

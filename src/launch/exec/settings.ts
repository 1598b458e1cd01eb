import {
  type CommandLine,
  findFlag,
  flagsNamed,
  settingKey,
  type Word,
} from "../../codex/command-line.ts";
import { readCodexConfig } from "../../codex/config.ts";
import type { CodexRun } from "../../codex/run.ts";
import type { ModelChoice } from "../../domain/pairs.ts";

export const EFFORT_KEY = "model_reasoning_effort";

/** The `-m` and `-c` flags that set the model or the effort. */
export const pairFlags = (line: CommandLine): Word[] => [
  ...settingsFor(line, "model", EFFORT_KEY),
  ...flagsNamed(line, "model"),
];

/** What the user picked for this run by flag. */
export function pickedPair(line: CommandLine): Partial<ModelChoice> {
  const setting = (key: string): string | undefined =>
    settingsFor(line, key)
      .at(-1)
      ?.value.replace(/^[^=]*=\s*["']?|["']?\s*$/g, "");
  return { model: findFlag(line, "model")?.value ?? setting("model"), effort: setting(EFFORT_KEY) };
}

/** Whether the run's `-p` profile sets a model or an effort, which is a pick too. */
export async function profilePicks(line: CommandLine, run: CodexRun): Promise<boolean> {
  if (!findFlag(line, "profile")) return false;
  const { layers } = await readCodexConfig(run);
  return layers.some(({ name, config }) => name.profile && (config.model ?? config[EFFORT_KEY]));
}

const settingsFor = (line: CommandLine, ...keys: string[]): Word[] =>
  flagsNamed(line, "config").filter((word) => keys.includes(settingKey(word)));

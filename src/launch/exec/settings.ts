import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "smol-toml";
import {
  type CommandLine,
  findFlag,
  flagsNamed,
  settingKey,
  type Word,
} from "../../codex/command-line.ts";
import { MAX_CONFIG_BYTES } from "../../domain/limits.ts";
import type { ModelChoice } from "../../domain/pairs.ts";
import { readTextFile } from "../../system/files.ts";
import { codexHome } from "../../system/paths.ts";

export const EFFORT_KEY = "model_reasoning_effort";

type Named = Partial<ModelChoice>;

/** The `-m` and `-c` flags that set the model or the effort. */
export const pairFlags = (line: CommandLine): Word[] => [
  ...settingsFor(line, "model", EFFORT_KEY),
  ...flagsNamed(line, "model"),
];

/** What the user picked for this run, by flag or by profile. */
export function pickedPair(line: CommandLine): Named {
  const name = findFlag(line, "profile")?.value;
  const profile = name ? readPair(join(codexHome(), `${name}.config.toml`)) : {};
  const setting = (key: string): string | undefined =>
    settingsFor(line, key)
      .at(-1)
      ?.value.replace(/^[^=]*=\s*["']?|["']?\s*$/g, "");
  return {
    model: findFlag(line, "model")?.value ?? setting("model") ?? profile.model,
    effort: setting(EFFORT_KEY) ?? profile.effort,
  };
}

/** What the project's and the user's config files set, the nearest first. */
export function standingPair(line: CommandLine, folder: string): Named {
  const paths: string[] = [];
  for (let at = folder; at !== dirname(at); at = dirname(at)) {
    paths.push(join(at, ".codex", "config.toml"));
    if (existsSync(join(at, ".git"))) break;
  }
  const user = join(codexHome(), "config.toml");
  const layers = [...paths.filter((path) => path !== user), user]
    .slice(0, findFlag(line, "ignore-user-config") ? -1 : undefined)
    .map(readPair);
  return {
    model: layers.find(({ model }) => model)?.model,
    effort: layers.find(({ effort }) => effort)?.effort,
  };
}

const settingsFor = (line: CommandLine, ...keys: string[]): Word[] =>
  flagsNamed(line, "config").filter((word) => keys.includes(settingKey(word)));

function readPair(path: string): Named {
  const settings = parse(readTextFile(path, MAX_CONFIG_BYTES) ?? "");
  return { model: settings.model?.toString(), effort: settings[EFFORT_KEY]?.toString() };
}

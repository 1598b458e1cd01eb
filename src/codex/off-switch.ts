import { loadConfig } from "../config/load.ts";
import { type Config, defaultConfig } from "../config/schema.ts";
import { hostProcess } from "./host-process.ts";

/** The config that this run goes by. Under `TOKENX_OFF` even a broken file is of no concern. */
export function configForRun(): Config {
  if (!isOffForRun()) return loadConfig();
  try {
    return { ...loadConfig(), enabled: false };
  } catch {
    return { ...defaultConfig(), enabled: false };
  }
}

export function isOffForRun(): boolean {
  if (process.env.TOKENX_OFF !== "1" && process.env.TOKENX_OFF !== "true") return false;
  // Codex's daemon keeps the variables of the run that started it, long after that run has ended.
  const host = hostProcess();
  return !host?.args.includes("--managed-daemon") || host.isStartedByCodex();
}

import { join } from "node:path";
import type { Config } from "../config/schema.ts";
import { readAllowance } from "../store/allowances.ts";
import type { Store } from "../store/store.ts";
import { tellOnce } from "../store/told.ts";
import type { TurnRef } from "../store/turns.ts";
import { codexHome } from "../system/paths.ts";

/** What the model hears of workers: once a thread, in the first turn that could use one. */
export function workersNote(turn: TurnRef & { config: Config; store: Store }): string | undefined {
  if (!turn.config.workers.enabled) return undefined;
  const isDue =
    readAllowance(turn.store, turn)?.ban === null &&
    tellOnce(turn.store, turn.sessionId, "workers");
  if (!isDue) return undefined;
  const skill = join(codexHome(), "skills", "deepseek-workers", "SKILL.md");
  return `The user allows cheap DeepSeek workers for sizeable, bounded jobs, through tools.mcp__tokenx__delegate: flash reads and searches, pro debugs, reviews and edits. Before the first job, read ${skill}`;
}

import { FORMAT_1 } from "./formats/1.ts";
import { AGENT_TABLES } from "./formats/2-agents.ts";
import { CODEX_TABLES } from "./formats/2-codex.ts";
import { QUOTA_TABLES } from "./formats/2-quota.ts";
import { TASK_TABLES } from "./formats/2-task.ts";
import { TURN_TABLES } from "./formats/2-turn.ts";

/** Entry N takes a store from format version N to N + 1. A released entry never changes. */
export const MIGRATIONS: readonly string[] = [
  FORMAT_1,
  TURN_TABLES + AGENT_TABLES + CODEX_TABLES + TASK_TABLES + QUOTA_TABLES,
];

export const FORMAT_VERSION = MIGRATIONS.length;

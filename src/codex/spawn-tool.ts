import { join } from "node:path";
import { parse } from "smol-toml";
import type { Pair } from "../domain/pairs.ts";
import { readTextFile } from "../system/files.ts";
import { codexHome } from "../system/paths.ts";

type Arguments = Record<string, unknown>;

/** The v1 tool has no `task_name`, and its message is plain text. */
export const isV1Spawn = (args: Arguments): boolean => typeof args.task_name !== "string";

export const spawnName = (args: Arguments): string =>
  isV1Spawn(args) ? firstLine(messageOf(args)) : String(args.task_name);

export const hasMessage = (args: Arguments): boolean => messageOf(args).trim() !== "";

export const firstLine = (text: string): string =>
  text.trimStart().slice(0, 200).split("\n")[0]?.trim() ?? "";

/** Only the task survives: the pair is set, and history and every other override are dropped. */
export function routedSpawn(args: Arguments, { model, effort }: Pair): Arguments {
  const { task_name, message, items } = args;
  const task = isV1Spawn(args)
    ? message
      ? { message }
      : { items }
    : { task_name, message, fork_turns: "none" };
  return { ...task, model, reasoning_effort: effort };
}

/** An agent id, or a task name without its `/root/` path. */
export const targetOf = ({ target, id }: Arguments): string =>
  String(target ?? id).replace(/^.*\//, "");

interface SlotSettings {
  agents?: { max_concurrent_threads_per_session?: number; max_threads?: number };
  features?: { multi_agent_v2?: { max_concurrent_threads_per_session?: number } };
}

/** How many children Codex allows at once: running ones on v2, unclosed ones on v1. */
export function childSlots(v1: boolean): number {
  const text = readTextFile(join(codexHome(), "config.toml"), 8 * 1024 * 1024) ?? "";
  const { agents, features }: SlotSettings = /max_\w*threads/.test(text) ? parse(text) : {};
  const children = agents?.max_concurrent_threads_per_session ?? agents?.max_threads;
  const withRoot = features?.multi_agent_v2?.max_concurrent_threads_per_session;
  if (v1) return children ?? 6;
  return withRoot === undefined ? (children ?? 3) : withRoot - 1;
}

function messageOf({ message, items }: Arguments): string {
  const first = Array.isArray(items) ? items.find((item) => item?.text)?.text : undefined;
  const text = message || first;
  return typeof text === "string" ? text : "";
}

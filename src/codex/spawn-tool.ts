import type { Pair } from "../domain/pairs.ts";

type Arguments = Record<string, unknown>;

/** A call of either spawn tool. */
export interface Spawn {
  /** The v1 tool has no `task_name`, and its message is plain text. */
  isV1: boolean;
  name: string;
  agentType: string | undefined;
  hasMessage: boolean;
  override: Partial<Pair>;
  keepsHistory: boolean;
}

export function readSpawn(args: Arguments): Spawn {
  const isV1 = typeof args.task_name !== "string";
  return {
    isV1,
    name: isV1 ? firstLine(messageOf(args)) : String(args.task_name),
    agentType: textOf(args.agent_type),
    hasMessage: messageOf(args).trim() !== "",
    override: partialPair(args.model, args.reasoning_effort),
    keepsHistory: isV1 ? args.fork_context === true : args.fork_turns !== "none",
  };
}

export const firstLine = (text: string): string =>
  text.trimStart().slice(0, 200).split("\n")[0]?.trim() ?? "";

/** Only the task survives: the pair is set, and history and every other override are dropped. */
export function routedSpawn(args: Arguments, pair: Pair): Arguments {
  const { task_name, message, items } = args;
  if (!readSpawn(args).isV1) return spawnOnPair({ task_name, message, fork_turns: "none" }, pair);
  return spawnOnPair(message ? { message } : { items }, pair);
}

export const spawnOnPair = (args: Arguments, { model, effort }: Pair): Arguments => ({
  ...args,
  model,
  reasoning_effort: effort,
});

/** An agent id, or a task name without its `/root/` path. */
export const targetOf = ({ target, id }: Arguments): string =>
  String(target ?? id).replace(/^.*\//, "");

function partialPair(...parts: unknown[]): Partial<Pair> {
  const [model, effort] = parts.map(textOf);
  return { ...(model && { model }), ...(effort && { effort }) };
}

const textOf = (value: unknown): string | undefined =>
  (typeof value === "string" && value.trim()) || undefined;

function messageOf({ message, items }: Arguments): string {
  const first = Array.isArray(items) ? items.find((item) => item?.text)?.text : undefined;
  const text = message || first;
  return typeof text === "string" ? text : "";
}

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const SOL = "gpt-6.2-sol";
export const LUNA = "gpt-6-luna";
const START = Date.parse("2027-01-05T12:00:00Z");

/** An id that sorts by its number, and carries no time. */
export const id = (number) => `00000000-0000-4000-8000-${String(number).padStart(12, "0")}`;

const wire = ([input, cached = 0, output = 0, write = 0]) => ({
  input_tokens: input,
  cached_input_tokens: cached,
  cache_write_input_tokens: write,
  output_tokens: output,
  total_tokens: input + output,
});

/** Builds a transcript in Codex's format. Usage is `[input, cached, output, cacheWrite]`. */
export function transcript(threadId, meta = {}, start = START) {
  let now = new Date(start).getTime();
  let turn = {};
  const lines = [];
  const firstOrdinal = meta.history_base?.end_ordinal_exclusive ?? 0;
  const builder = {
    lines,
    at(time) {
      now = Date.parse(time);
      return builder;
    },
    wait(ms) {
      now += ms;
      return builder;
    },
    now: () => now,
    raw(...text) {
      lines.push(...text);
      return builder;
    },
    row(type, payload) {
      const [timestamp, ordinal] = [new Date(now++).toISOString(), firstOrdinal + lines.length];
      return builder.raw(JSON.stringify({ timestamp, ordinal, type, payload }));
    },
    event: (type, payload) => builder.row("event_msg", { type, ...payload }),
    turn(turnId, model = SOL, effort = "low", rootTurnId = turnId) {
      turn = { turn_id: turnId, root_turn_id: rootTurnId, model };
      return builder.row("turn_context", { ...turn, effort });
    },
    /** A turn as releases without usage records wrote it. */
    oldTurn: (turnId, model = SOL) => builder.row("turn_context", { turn_id: turnId, model }),
    prompt: (message) => builder.event("user_message", { message }),
    /** The next request only asks whether a command has ended. */
    poll: () =>
      builder.row("response_item", {
        type: "function_call",
        name: "write_stdin",
        arguments: '{"session_id":1,"chars":""}',
      }),
    tier: (tier) =>
      builder.event("thread_settings_applied", { thread_settings: { service_tier: tier } }),
    record: (usage, fields) =>
      builder.row("token_usage_record", {
        thread_id: threadId,
        ...turn,
        usage: wire(usage),
        ...fields,
      }),
    count: (total, last, limits) =>
      builder.event("token_count", {
        info: { total_token_usage: wire(total), last_token_usage: last && wire(last) },
        rate_limits: limits,
      }),
    compact: (total, tokens) =>
      builder.row("compacted", {}).event("token_count", {
        info: {
          total_token_usage: wire(total),
          last_token_usage: { ...wire([0]), total_tokens: tokens },
        },
      }),
    /** What a fork or a revert that starts here says of this file. */
    base: (fileId = threadId) => ({
      thread_id: fileId,
      end_ordinal_exclusive: firstOrdinal + lines.length,
      end_byte_offset: Buffer.byteLength(builder.text()),
    }),
    text: () => `${lines.join("\n")}\n`,
    save: (path = `sessions/2027/01/05/rollout-${threadId}.jsonl`) =>
      saveFile(path, builder.text()),
  };
  return builder.row("session_meta", {
    id: threadId,
    session_id: threadId,
    cwd: "/code/shop",
    ...meta,
  });
}

/** Starts a minute after `transcript` does. */
export const later = (threadId, meta) => transcript(threadId, meta, START + 60_000);

export const child = (threadId, rootId, name = "helper") =>
  later(threadId, { session_id: rootId, parent_thread_id: rootId, agent_path: `/root/${name}` });

export function saveFile(name, data) {
  const path = join(process.env.CODEX_HOME, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, data);
  return path;
}

import { patch, runCode, say } from "./model-server.ts";

export const OPTIONS = "There are two ways:\n1. Paint it teal\n2. Paint it ochre";

export const isCompaction = ({ headers }) =>
  JSON.parse(headers["x-codex-turn-metadata"] ?? "{}").request_kind === "compaction";

/** A reply that reports a thread of this size, nearly all of it cached. */
export const sized = (tokens, ...items) => ({
  items,
  usage: {
    input_tokens: tokens,
    input_tokens_details: { cached_tokens: Math.round(tokens * 0.95) },
    output_tokens: 10,
    total_tokens: tokens + 10,
  },
});

/** Answers compactions with `compact`, whatever kind of request they look like, and all else with `script`. */
export function scriptWithCompaction(world, script, compact = () => say("A summary.")) {
  const answer = (request) => (isCompaction(request) ? compact(request) : script(request));
  Object.assign(world.script, {
    root: answer,
    isolated: (request) => (isCompaction(request) ? compact(request) : undefined),
  });
}

export const compactionsOf = (world) => world.requests().filter(isCompaction);

export const REFUSED = { status: 400, body: '{"error":{"message":"Not served here"}}' };

/** A turn of many requests that edits wall.txt, and ends at 110,000 tokens with an answer. */
export const busyTurn = (answer = OPTIONS) => [
  sized(12_000, patch("*** Add File: wall.txt\n+teal")),
  ...Array.from({ length: 19 }, (_, index) => sized(100_000 + index, runCode("1"))),
  sized(110_000, say(answer)),
];

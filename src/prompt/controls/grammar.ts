/** The part that each tag of the control vocabulary plays in a clause. A term's first tag counts. */
export const PART_OF_TAG = {
  clear: "clear",
  unpin: "unpin",
  think: "think",
  stay: "stay",
  solo: "solo",
  yourself: "yourself",
  keep: "keep",
  use: "use",
  using: "using",
  spawn: "spawn",
  ask: "ask",
  only: "only",
  thread: "thread",
  turn: "turn",
  economy: "route",
  standard: "route",
  deep: "route",
  low: "level",
  medium: "level",
  high: "level",
  xhigh: "level",
  max: "level",
  ultra: "level",
  agent: "agent",
  agents: "agents",
  subagent: "subagent",
  subagents: "subagents",
  workers: "workers",
  external: "external",
  forbidden: "forbidden",
  allowed: "allowed",
  each: "each",
  no: "no",
  never: "never",
  limit: "limit",
  below: "below",
  over: "over",
  exactly: "exactly",
  some: "some",
  kind: "kind",
  effort: "effort",
  the: "the",
  filler: "filler",
  and: "boundary",
  or: "or",
  to: "link",
  for: "link",
  because: "link",
  in: "in",
  work: "work",
  about: "about",
  modal: "modal",
  code: "code",
  // Ordinary words in a shape, which tell a job for the model from a part of the user's program.
  job: "word",
  mend: "word",
  of: "word",
  product: "word",
  wording: "word",
  // Second tags: the phrase names an effort as such, or asks for the last turn again.
  reasoning: "word",
  redo: "word",
} as const;

export type ControlTag = keyof typeof PART_OF_TAG;

/** `model` and `count` are known by their form, and `word` and `syllable` are all the rest. */
export type Part = (typeof PART_OF_TAG)[ControlTag] | "model" | "count" | "syllable";

/** The character that stands for each part in a clause's shape. None means anything in a pattern. */
export const PART = Object.fromEntries(
  [...new Set(Object.values(PART_OF_TAG)), "model", "count", "syllable"].map((name, index) => [
    name,
    String.fromCharCode(0xc0 + index),
  ]),
) as Record<Part, string>;

/**
 * A regular expression over shapes, written with the names of parts: `^ use [model route] $`.
 * White space means nothing, and only a group that opens with `(?<>` captures.
 */
export const pattern = (source: string): RegExp =>
  new RegExp(
    source
      .replace(/[a-z]+/g, characterOf)
      .replace(/\s+/g, "")
      .replace(/\((?!\?)/g, "(?:")
      .replaceAll("(?<>", "("),
  );

function characterOf(name: string): string {
  if (name in PART) return PART[name as Part];
  throw new Error(`The control grammar has no part "${name}".`);
}

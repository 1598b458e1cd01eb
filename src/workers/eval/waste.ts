import { posix } from "node:path";
import { parse } from "shell-quote";

export interface Waste {
  /** Reads of a project file that the task has no use for. */
  needlessReads: number;
  /** Recursive searches or listings of the whole project with no limit on their output. */
  unboundedSearches: number;
}

const READERS = ["cat", "head", "tail", "sed", "nl", "less", "more", "awk", "jq"];

/** Judged from the command lines alone, so a read inside a script is not seen. */
export function wasteOf(commands: string[], files: string[], relevant: string[]): Waste {
  const pipelines = commands.flatMap(pipelinesOf);
  const isNeedless = (word: string): boolean =>
    files.some((file) => names(word, file)) && !relevant.some((file) => names(word, file));
  const reads = pipelines
    .flat()
    .flatMap(([program = "", ...words]) => (READERS.includes(program) ? words : []));
  return {
    needlessReads: reads.filter(isNeedless).length,
    unboundedSearches: pipelines.filter((pipeline) => isUnbounded(pipeline, files)).length,
  };
}

type Pipeline = string[][];

function isUnbounded([[program = "", ...words] = [], ...rest]: Pipeline, files: string[]): boolean {
  const has = (pattern: RegExp): boolean => words.some((word) => pattern.test(word));
  const recurses =
    ["rg", "find", "tree"].includes(program) ||
    (program === "grep" && has(/^(-\w*[rR]|--recursive)/)) ||
    (program === "ls" && has(/^-\w*R/));
  const isScoped = words.some((word) =>
    files.some((file) => names(word, file) || holds(word, file)),
  );
  const isLimited =
    has(/^(-m\d*|--max-count.*|--?max-?depth.*)$/) ||
    rest.some(([next = ""]) => ["head", "tail", "wc"].includes(next));
  return recurses && !isScoped && !isLimited;
}

const names = (word: string, file: string): boolean =>
  `/${posix.normalize(word)}`.endsWith(`/${file}`);

const holds = (word: string, file: string): boolean => file.startsWith(posix.normalize(`${word}/`));

function pipelinesOf(command: string): Pipeline[] {
  const pipelines: Pipeline[] = [[[]]];
  for (const token of tokensOf(command)) {
    const pipeline = pipelines.at(-1) ?? [];
    if (typeof token === "string") pipeline.at(-1)?.push(token);
    else if ("pattern" in token) pipeline.at(-1)?.push(token.pattern);
    else if ("op" in token && token.op === "|") pipeline.push([]);
    else if ("op" in token && [";", "&&", "||", "&"].includes(token.op)) pipelines.push([[]]);
  }
  return pipelines;
}

function tokensOf(command: string): ReturnType<typeof parse> {
  try {
    return command.split("\n").flatMap((line) => [...parse(line), { op: ";" } as const]);
  } catch {
    return [];
  }
}

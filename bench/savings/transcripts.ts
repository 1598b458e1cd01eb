import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Pair } from "../../src/domain/pairs.ts";
import { id, transcript } from "../../test/report/transcripts.ts";
import { readRealThreads, routeThread } from "../real-prompts.ts";
import { THREADS_FILE } from "./threads.ts";

const START = Date.parse("2026-12-01T09:00:00Z");
const BETWEEN_THREADS_MS = 70 * 60_000;

/**
 * Writes the real threads as Codex's transcripts on one pair, in a folder for each owner. Returns
 * each owner's number of requests.
 */
export function writeTranscripts(folder: string, { model, effort }: Pair): Map<number, number> {
  const promptFor = promptSource();
  const requestsByOwner = new Map<number, number>();
  const lines = readFileSync(THREADS_FILE, "utf8").trim().split("\n");
  for (const [index, line] of lines.entries()) {
    const { owner, turns } = JSON.parse(line);
    const threadId = id(index + 1);
    const file = transcript(threadId, {}, START + index * BETWEEN_THREADS_MS);
    for (const [number, { kind, requests }] of turns.entries()) {
      for (const [
        place,
        [seconds, input, cached, output, polls, compacted],
      ] of requests.entries()) {
        if (compacted) file.row("compacted", {});
        file.wait(seconds * 1000);
        if (place === 0) file.turn(`${index}-${number}`, model, effort).prompt(promptFor(kind));
        if (polls) file.poll();
        file.record([input, cached, output]);
      }
      requestsByOwner.set(owner, (requestsByOwner.get(owner) ?? 0) + requests.length);
    }
    mkdirSync(join(folder, `owner-${owner}`), { recursive: true });
    writeFileSync(join(folder, `owner-${owner}`, `rollout-${threadId}.jsonl`), file.text());
  }
  return requestsByOwner;
}

/**
 * The threads hold a route for each turn, and no text. So each turn gets the next real prompt that
 * today's router sends to that route by itself, which keeps the real mix of floors and guesses.
 */
function promptSource(): (kind: string) => string {
  const pools = { followup: ["continue"], economy: [], standard: [], deep: [] };
  for (const thread of readRealThreads()?.prompts ?? []) {
    const [{ prompt, sample }] = thread.turns;
    const [{ route, method }] = routeThread(thread);
    if (sample === "random" && ["scorer", "floor"].includes(method)) pools[route].push(prompt);
  }
  const used = { followup: 0, economy: 0, standard: 0, deep: 0 };
  return (kind) => pools[kind][used[kind]++ % pools[kind].length];
}

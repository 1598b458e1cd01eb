import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { ownerOf, type ThreadOwner } from "../../codex/plan-account.ts";
import { transcriptPaths } from "../../codex/transcript/files.ts";
import { readThreadMeta } from "../../codex/transcript/meta.ts";
import type { TokenUsage } from "../../domain/usage.ts";
import { statePath } from "../../system/paths.ts";
import type { Member } from "../../usage/family.ts";
import { saltedKeyer } from "../../usage/keys.ts";
import { createCountReader } from "../../usage/origins.ts";
import { type Bookmark, Scan, type TranscriptUsage } from "../../usage/scan.ts";
import type { Span } from "../../usage/spans.ts";
import { INDEX_FORMAT } from "../transcript.ts";
import { type ChangedFile, saveCache } from "./files.ts";

export interface RecentUsage extends Member {
  spans: BilledSpan[];
  path: string;
  /** Hashed by `hide`. */
  begunBy: ThreadOwner;
}

/**
 * The usage in the files that changed since then, read only as far as it is new. The report's
 * index would not do: it takes in all the history, which takes seconds.
 */
export function readRecentUsage(all: ChangedFile[], since: number) {
  const { salt, entries: known } = readCache();
  const key = saltedKeyer(salt);
  const hide = ({ provider, login }: ThreadOwner): ThreadOwner => ({
    provider: provider === "openai" ? provider : String(key(provider)),
    login: login && String(key(login)),
  });
  const countsOf = createCountReader(transcriptPaths, key);
  const entries: Cache["entries"] = {};
  let hasChanged = false;

  const read = ({ path, bytes, changedAt }: ChangedFile): RecentUsage => {
    const name = key(basename(path));
    const stamp = `${bytes} ${changedAt}`;
    let entry = known[name];
    if (entry?.stamp !== stamp) {
      const { resume } = entry ?? {};
      const saved = resume && bytes > resume.place.offset ? resume : undefined;
      const scan = new Scan(path, { key, countsOf }, saved);
      scan.read();
      const { thread, owner, startedAt, role, spans } = scan.usage();
      const bookmark = Date.now() - changedAt < BOOKMARK_AGE_MS ? scan.bookmark() : undefined;
      entry = {
        stamp: scan.failure ? "" : stamp,
        member: { thread, owner, startedAt },
        begunBy: hide(ownerOf(readThreadMeta(path))),
        spans: spans.map(pack),
        resume: bookmark && { ...bookmark, role, spans },
      };
      hasChanged = true;
    } else if (Date.now() - changedAt >= BOOKMARK_AGE_MS) entry.resume = undefined;
    entries[name] = entry;
    return { ...entry.member, spans: entry.spans.map(unpack), path, begunBy: entry.begunBy };
  };
  const usages = all.filter(({ changedAt }) => changedAt >= since).map(read);
  if (hasChanged) saveCache(CACHE_FILE, { format: CACHE_FORMAT, salt, entries });
  return { usages, hide };
}

/** Numbers and codes, with keys in place of ids. */
interface Cache {
  salt: string;
  entries: Record<number, Entry>;
}

interface Entry {
  stamp: string;
  member: Member;
  begunBy: ThreadOwner;
  spans: ReturnType<typeof pack>[];
  resume: (Bookmark & Pick<TranscriptUsage, "role" | "spans">) | undefined;
}

type BilledSpan = TokenUsage & Pick<Span, "at" | "model" | "tier" | "longContext" | "requests">;

// With their field names, a week of spans would take longer to read than all else in a status.
const pack = (span: BilledSpan) =>
  [
    [span.at, span.model, span.tier, span.longContext, span.requests],
    [span.inputTokens, span.cachedInputTokens, span.cacheWriteTokens, span.outputTokens],
  ] as const;

const unpack = ([service, tokens]: ReturnType<typeof pack>): BilledSpan => ({
  at: service[0],
  model: service[1],
  tier: service[2],
  longContext: service[3],
  requests: service[4],
  inputTokens: tokens[0],
  cachedInputTokens: tokens[1],
  cacheWriteTokens: tokens[2],
  outputTokens: tokens[3],
});

const BOOKMARK_AGE_MS = 6 * 3_600_000;

const CACHE_FILE = "status.index";
const CACHE_FORMAT = `packed ${INDEX_FORMAT}`;

function readCache(): Cache {
  try {
    const cache = JSON.parse(readFileSync(statePath(CACHE_FILE), "utf8"));
    if (cache.format === CACHE_FORMAT) return cache;
  } catch {}
  return { salt: randomBytes(16).toString("hex"), entries: {} };
}

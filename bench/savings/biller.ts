import { costUsd, priceOf } from "../../src/domain/prices.ts";
import { isCompaction } from "../../test/support/context.ts";
import { runCode, say } from "../../test/support/model-server.ts";

const BYTES_PER_TOKEN = 4;
const CACHE_MS = 30 * 60_000;
/** The replay's 4.3 requests of rereading, as whole ones. */
const REREAD = { requests: 4, growth: 13_871 / 4, output: (4.3 * 250) / 4 };

/**
 * A model that makes one recorded thread's requests, and bills what really arrives: each request on
 * the model that it names, the text that a switch or a hand-back added, and every compaction.
 */
export function createBiller({ fixedTokens }, clock) {
  let [tokens, recorded, rereads, bytes] = [0, 0, 0, 0];
  let model = "";
  let caches = {};
  let wasCompacted = false;
  const biller = { usd: 0, compactions: 0, pending: [], answer };

  function bill(slug, output, miss, item) {
    const input = Math.round(tokens);
    const cached = Math.round(Math.max(0, Math.min(caches[slug]?.tokens ?? 0, input) - miss));
    const usage = { inputTokens: input, cachedInputTokens: cached, outputTokens: output };
    biller.usd += costUsd(priceOf(slug, {}), { ...usage, cacheWriteTokens: 0 });
    caches[slug] = { tokens: input, at: clock.now };
    const output_tokens = Math.round(output);
    const input_tokens_details = { cached_tokens: cached };
    const total_tokens = input + output_tokens;
    return {
      items: [item],
      usage: { input_tokens: input, input_tokens_details, output_tokens, total_tokens },
    };
  }

  function answer(request) {
    const slug = request.model;
    if (isCompaction(request)) {
      const reply = bill(slug, 3_000, 0, say("A summary."));
      biller.compactions++;
      [tokens, rereads, wasCompacted] = [fixedTokens + 2_925, REREAD.requests, true];
      caches = { [slug]: { tokens: 9_984, at: clock.now } };
      return reply;
    }
    const handBack = request.body.input.findLast((item) =>
      JSON.stringify(item).includes("was compacted"),
    );
    if (wasCompacted && handBack) tokens += JSON.stringify(handBack).length / BYTES_PER_TOKEN;
    if (model && slug !== model) {
      if (!wasCompacted) tokens += (request.bytes - bytes) / BYTES_PER_TOKEN;
      if (clock.now - (caches[slug]?.at ?? 0) > CACHE_MS) delete caches[slug];
    }
    const isRereading = !wasCompacted && rereads > 0;
    [model, bytes, wasCompacted] = [slug, request.bytes, false];
    if (isRereading) {
      rereads--;
      tokens += REREAD.growth;
    }
    const next = isRereading ? REREAD : biller.pending.shift();
    const miss = isRereading ? 0 : follow(next, slug);
    const isLast = biller.pending.length === 0 && rereads === 0;
    const words = "word ".repeat(Math.ceil(next.output * 0.7));
    const item = isLast ? say(words || "done") : runCode("1");
    bytes += JSON.stringify(item).length;
    return bill(slug, next.output, miss, item);
  }

  /** Grows the context and loses cache as the record did. */
  function follow({ input, cached, followsCompaction }, slug) {
    const before = recorded;
    recorded = input;
    if (!before || followsCompaction) {
      if (!before || tokens > 1.25 * input) {
        [tokens, caches] = [input, { [slug]: { tokens: cached, at: clock.now } }];
      }
      return 0;
    }
    tokens = input >= before ? tokens + input - before : (tokens * input) / before;
    const miss = Math.max(0, Math.min(before, input) - cached);
    if (miss <= input / 2) return miss;
    for (const cache of Object.values(caches)) cache.tokens = Math.min(cache.tokens, cached);
    return 0;
  }

  return biller;
}

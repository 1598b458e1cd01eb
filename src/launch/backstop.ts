import type { CodexSettings } from "../codex/config.ts";
import { findModel } from "../domain/catalog.ts";
import { isGuarded } from "../install/guard-status.ts";
import { readPauses } from "../store/pauses.ts";
import type { RoutingContext } from "../turn/context.ts";
import type { Refusal } from "./refusal.ts";

export const COMPACTION_REFUSED: Refusal = { kind: "compaction", target: "" };

export const LIMIT_LIFTED =
  "TokenX: your provider could not compact this thread, so it goes on without TokenX's context limit.";

/** The size at which Codex is told to compact a long turn. The user's own limit stands. */
export async function backstopOf(
  context: RoutingContext,
  settings: CodexSettings,
  model: string,
): Promise<number | undefined> {
  const { limitTokens } = context.config.context;
  const window = findModel(context.catalog, model)?.contextWindow ?? 0;
  const isWanted = !settings.setsCompactLimit && limitTokens < window;
  return isWanted && (await mayCompact(context)) ? limitTokens : undefined;
}

/** Without the hooks, nothing would hand the last answer back. */
export async function mayCompact(context: RoutingContext): Promise<boolean> {
  const { config, store, run, now } = context;
  if (!config.context.enabled) return false;
  const pauses = readPauses(store, run.provider ?? "", now);
  return !pauses.some(({ kind }) => kind === "compaction") && isGuarded(context);
}

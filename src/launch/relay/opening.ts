import type { OpenParams, WireThread } from "../../codex/app-server/protocol.ts";
import {
  askRunConfig,
  type CodexConfig,
  type CodexSettings,
  codexSettings,
} from "../../codex/config.ts";
import { LIMIT_KEY } from "../../codex/config-types.ts";
import { configuredPair } from "../../codex/configured.ts";
import { openStore } from "../../store/store.ts";
import { type Context, forModel, openContext } from "../../turn/context.ts";
import { backstopOf } from "../backstop.ts";
import type { Session } from "./session.ts";
import { withRelaySettings } from "./settings.ts";

export type OpenRequest = OpenParams & { threadId?: string; ephemeral?: boolean };

/** A request to open a thread. */
export interface Opening {
  /** As the client made it. */
  asked: OpenRequest;
  sent: OpenRequest;
  /** `sent` without the backstop, where it has one. */
  unlimited?: OpenRequest;
}

export interface OpeningFacts {
  method: string;
  cwd: string;
  codex: CodexConfig;
  /** The thread to resume or fork. */
  earlier: WireThread | undefined;
}

/**
 * Adds to a request what the launcher's command line and TokenX set. It rejects only where the
 * thread would otherwise open without a setting of the user's.
 */
export async function prepareOpening(
  session: Session,
  method: string,
  asked: OpenRequest,
): Promise<Opening> {
  const { channel, flags, adapter } = session;
  const { threadId } = asked;
  const read = threadId && channel.request<{ thread: WireThread }>("thread/read", { threadId });
  const earlier = read ? (await read.catch(() => undefined))?.thread : undefined;
  const run = { cwd: asked.cwd ?? earlier?.cwd ?? process.cwd(), flags };
  const codex = await askRunConfig(channel.request, run).catch((error) => {
    if (adapter) throw error;
  });
  if (!codex) return { asked, sent: asked };
  const adapted = (params: OpenRequest): OpenRequest =>
    adapter?.adaptOpening(params, { method, cwd: run.cwd, codex, earlier }) ?? params;
  try {
    // This leaves the answer in the store, where the context and the first turn find it.
    const settings = await codexSettings({ store: openStore(), run }, async () => codex);
    const provider = asked.modelProvider ?? earlier?.modelProvider ?? settings.provider;
    const context = await openContext({ ...run, provider });
    const sent = adapted(await withRelaySettings(channel, context, codex, asked));
    const limit = await limitOf(context, settings, asked, earlier).catch(() => undefined);
    if (!limit) return { asked, sent };
    const config = { ...sent.config, [LIMIT_KEY]: limit };
    return { asked, sent: { ...sent, config }, unlimited: sent };
  } catch {
    // The first turn meets the same fault, and tells it.
    return { asked, sent: adapted(asked) };
  }
}

async function limitOf(
  opened: Context,
  settings: CodexSettings,
  { ephemeral, model, config }: OpenRequest,
  earlier: WireThread | undefined,
): Promise<number | undefined> {
  // An ephemeral thread has no transcript to hand back from, or to go on from after a failure.
  if (ephemeral || config?.[LIMIT_KEY] !== undefined) return undefined;
  const named = model ?? (config?.model as string | undefined) ?? earlier?.model;
  const context = await forModel(opened, named ?? settings.pair.model ?? "");
  if (!context) return undefined;
  return backstopOf(context, settings, named ?? configuredPair(settings, context.catalog).model);
}

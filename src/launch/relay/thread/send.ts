import type { ClientRequests, Message } from "../../../codex/app-server/protocol.ts";
import type { Request, Step } from "./state.ts";

export function toServer({ actions }: Step, message: Message<object>): void {
  actions.push({ type: "toServer", message });
}

export function toClient({ actions }: Step, message: Message<object>): void {
  actions.push({ type: "toClient", message });
}

export function tellUser({ actions }: Step, text: string | undefined): void {
  if (text) actions.push({ type: "tell", text });
}

/** A request of the machine's own, whose reply the client never sees. */
export function ownRequest<Method extends keyof ClientRequests>(
  step: Step,
  method: Method,
  params: Omit<ClientRequests[Method], "threadId">,
  threadId = step.thread.id,
): Request<ClientRequests[Method]> & { id: string } {
  const whole = { ...params, threadId } as ClientRequests[Method];
  return { id: ownId(step), method, params: whole };
}

export const ownId = ({ thread }: Step): string => `${OWN_ID}${thread.id}:${++thread.serial}`;

export const isOwnId = (id: Message["id"]): boolean => String(id).startsWith(OWN_ID);

const OWN_ID = "tokenx:";

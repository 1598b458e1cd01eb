import type { Context } from "../turn/context.ts";
import { isOwnHook } from "./definitions.ts";
import { placedHooks, readHooksText } from "./hooks-file.ts";

/** Whether the Codex of this event will run the spawn guard. */
export async function isGuarded(_context: Context): Promise<boolean> {
  return placedHooks(readHooksText() ?? "{}").some(({ handler }) => isOwnHook(handler));
}

import { type Context, openContext } from "../turn/context.ts";

/** A command works in this folder, for a Codex that is started with no flags. */
export const openCommandContext = (): Promise<Context> =>
  openContext({ cwd: process.cwd(), flags: [] }, false);

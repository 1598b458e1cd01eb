import type * as z from "zod/mini";
import type { Caller } from "../codex/mcp-meta.ts";
import type { Config } from "../config/schema.ts";
import type { Context } from "../turn/context.ts";

export interface ToolContext extends Caller, Context {
  /** Aborted when Codex cancels the call or goes away. */
  signal: AbortSignal;
  progress(message: string): void;
}

/** A tool that the root's model may call. An error that it throws reaches the model as text. */
export interface Tool {
  name: string;
  description: string;
  /** Listed to the model; `call` validates for itself. */
  input: z.ZodMiniType;
  readOnly: boolean;
  listed(config: Config): boolean;
  call(args: Record<string, unknown>, context: ToolContext): string | Promise<string>;
}

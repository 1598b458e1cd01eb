import type { RateLimits } from "./transcript/rows.ts";

export const STATUS_LINE_FEATURE = "tui_extensions_statusline";
export const STATUS_LINE_STATE = "com.openai/codex-statusline-state";

/** The part of the UI's state that TokenX draws from. Codex sends it with each read. */
export interface FooterState {
  account?: {
    rate_limits?: {
      limit_id: string;
      primary_limit: NonNullable<RateLimits["primary"]> | null;
      secondary_limit: NonNullable<RateLimits["primary"]> | null;
    }[];
  };
  thread?: {
    id?: string;
    agent?: { state?: string };
    model?: {
      id?: string;
      display_name?: string;
      provider?: string;
      reasoning_level?: string;
      service_tier?: string;
    };
    workspace?: { cwd?: string };
    usage?: { context?: { used_tokens?: number; used_percentage?: number } };
  };
}

export interface FooterField {
  text: string;
  color: "status-model" | "status-usage" | "status-metadata" | "status-limit" | "red";
}

/** One text, which Codex wraps to its width. Releases differ in the props that a row may have. */
export const footerTree = (fields: FooterField[]): object => ({
  type: "text",
  children: fields.flatMap(({ text, color }, index) => [
    ...(index > 0 ? [" · "] : []),
    { type: "text", props: { color }, children: [text] },
  ]),
});

import type { Config } from "../config/schema.ts";
import { KEY_VARIABLE, withoutKey } from "./key.ts";

/** Why a call brought no reply. `detail` is the server's or Codex's own sentence. */
export interface Failure {
  cause: "timeout" | "cancelled" | "empty" | "unreachable" | "failed" | number;
  detail?: string | undefined;
}

const MAX_DETAIL_CHARS = 500;

export function describeFailure(
  { cause, detail }: Failure,
  { workers }: Config,
  key: string,
): string {
  const sentences = {
    timeout: `DeepSeek did not finish within the deadline of ${workers.timeoutMs / 1000} s (workers.timeoutMs).`,
    cancelled: "The job was cancelled.",
    empty: "DeepSeek's reply was empty.",
    unreachable: `Cannot reach DeepSeek at ${workers.baseUrl} (workers.baseUrl).`,
    failed: "The job failed.",
  };
  const sentence = typeof cause === "number" ? describeStatus(cause) : sentences[cause];
  return detail
    ? `${sentence} Detail: ${withoutKey(detail, key).slice(0, MAX_DETAIL_CHARS)}`
    : sentence;
}

function describeStatus(status: number): string {
  const meaning = MEANINGS[status] ?? (status >= 500 ? SERVER_FAULT : "it refused the request.");
  return `DeepSeek answered HTTP ${status}: ${meaning}`;
}

const SERVER_FAULT = "its server failed or is overloaded. Try again later.";

const MEANINGS: Record<number, string> = {
  400: "the request is malformed, or too long for the model's context.",
  401: `it rejected the key in ${KEY_VARIABLE}.`,
  402: "the account's balance has run out.",
  404: "no such address or model. Check workers.baseUrl, workers.flashModel and workers.proModel.",
  422: "it refused a parameter.",
  429: "the rate limit is reached. Try again later.",
};

import { setTimeout as sleep } from "node:timers/promises";
import { APIConnectionError, APIError, type ClientOptions, OpenAI } from "openai";
import type { Response } from "openai/resources/responses/responses";
import { EnvHttpProxyAgent, fetch } from "undici";
import { errorMessage } from "../domain/errors.ts";
import { NO_USAGE, type TokenUsage } from "../domain/usage.ts";
import type { CallOutcome, CallRequest } from "./call.ts";
import type { Failure } from "./failure.ts";

/** One text-only request with no tools. */
export async function callStandalone(request: CallRequest): Promise<CallOutcome> {
  const { config, signal } = request;
  // The client's own timeout ends at the headers, and keep-alives can follow for ten minutes.
  const deadline = AbortSignal.timeout(config.workers.timeoutMs);
  const stop = AbortSignal.any(signal ? [deadline, signal] : [deadline]);
  const outcome = await sendWithRetries(request, stop).then(outcomeOf, (error) => ({
    usage: NO_USAGE,
    failure: stop.aborted ? interrupted(deadline) : failureOf(error),
  }));
  return { ...outcome, toolCalls: 0, commands: [], patched: [] };
}

const interrupted = ({ aborted }: AbortSignal): Failure => ({
  cause: aborted ? "timeout" : "cancelled",
});

const RETRY_DELAYS_MS = [300, 1200];

// The client's own retries would sleep through the deadline for as long as Retry-After says.
async function sendWithRetries(request: CallRequest, signal: AbortSignal): Promise<Response> {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await send(request, signal);
    } catch (error) {
      if (!(error instanceof APIError && [429, 500, 503].includes(error.status))) throw error;
      request.progress(`HTTP ${error.status}, trying again`);
      await sleep(delay, undefined, { signal });
    }
  }
  return send(request, signal);
}

async function send(request: CallRequest, signal: AbortSignal): Promise<Response> {
  const { pair, prompt, schema, key, config } = request;
  const stream = await connect(
    key,
    config.workers.baseUrl,
    config.workers.timeoutMs,
  ).responses.create(
    {
      model: pair.model,
      input: prompt,
      reasoning: { effort: pair.effort as "high" },
      text: { format: { type: "json_schema", name: "reply", strict: true, schema } },
      store: false,
      stream: true,
    },
    { signal },
  );
  const items: Response["output"] = [];
  for await (const event of stream) {
    if (event.type === "response.output_item.done") items.push(event.item);
    if ("response" in event && /\.(completed|incomplete|failed)$/.test(event.type)) {
      const output = event.response.output?.length ? event.response.output : items;
      const status = event.type.slice("response.".length) as Response["status"];
      return { ...event.response, status, output };
    }
  }
  throw new Error("The stream ended before the reply did.");
}

function connect(apiKey: string, baseURL: string, timeout: number): OpenAI {
  // The client would send the user's OpenAI organization, project and headers from these.
  for (const name of Object.keys(process.env)) {
    if (name.startsWith("OPENAI_")) delete process.env[name];
  }
  // Plain http is loopback only, and a proxy would see the key.
  const dispatcher = new EnvHttpProxyAgent({ httpProxy: "" });
  return new OpenAI({
    apiKey,
    baseURL,
    timeout,
    maxRetries: 0,
    // Node's own types describe an older undici.
    ...({ fetch, fetchOptions: { redirect: "error", dispatcher } } as unknown as ClientOptions),
  });
}

function outcomeOf(
  response: Response,
): { usage: TokenUsage } & ({ text: string } | { failure: Failure }) {
  const { status, output, error, incomplete_details } = response;
  const usage = {
    ...NO_USAGE,
    inputTokens: response.usage?.input_tokens ?? 0,
    cachedInputTokens: response.usage?.input_tokens_details?.cached_tokens ?? 0,
    outputTokens: response.usage?.output_tokens ?? 0,
  };
  if (status !== "completed") {
    const detail = `The response is ${status}: ${error?.message ?? incomplete_details?.reason ?? "no reason given"}`;
    return { usage, failure: { cause: "failed", detail } };
  }
  const parts = output.findLast((item) => item.type === "message")?.content ?? [];
  const text = parts.map((part) => (part.type === "output_text" ? part.text : "")).join("");
  return text.trim() ? { usage, text } : { usage, failure: { cause: "empty" } };
}

function failureOf(error: unknown): Failure {
  if (error instanceof APIConnectionError) return { cause: "unreachable" };
  const status = error instanceof APIError ? error.status : undefined;
  return { cause: status ?? "failed", detail: errorMessage(error) };
}

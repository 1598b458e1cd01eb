import { version } from "../../../package.json";
import { TokenXError } from "../../domain/errors.ts";

export interface RpcMessage {
  id?: number | string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string };
}

export interface RpcClient {
  initialize(): Promise<void>;
  request<Result = unknown>(method: string, params: unknown): Promise<Result>;
  receive(line: string): void;
  /** Rejects every open and later request. */
  fail(error: Error): void;
}

const REQUEST_TIMEOUT_MS = 30_000;

/**
 * The client side of Codex's app-server protocol, over any transport of whole messages.
 * `idPrefix` keeps its requests apart from another client's on the same connection.
 */
export function createRpcClient(
  send: (line: string) => void,
  onMessage?: (message: RpcMessage) => void,
  idPrefix?: string,
): RpcClient {
  const waiting = new Map<unknown, (reply: RpcMessage | Error) => void>();
  let nextId = 0;
  let failure: Error | undefined;

  const request = <Result>(method: string, params: unknown): Promise<Result> =>
    new Promise((resolve, reject) => {
      if (failure) return reject(failure);
      const id = idPrefix ? `${idPrefix}${++nextId}` : ++nextId;
      const settle = (reply: RpcMessage | Error): void => {
        clearTimeout(timer);
        waiting.delete(id);
        if (reply instanceof Error) reject(reply);
        else if (reply.error) reject(refusal(method, reply.error.message));
        else resolve(reply.result as Result);
      };
      const timer = setTimeout(settle, REQUEST_TIMEOUT_MS, refusal(method, "no answer in time"));
      waiting.set(id, settle);
      send(JSON.stringify({ id, method, params }));
    });

  return {
    request,
    async initialize() {
      const clientInfo = { name: "tokenx", version };
      await request("initialize", { clientInfo, capabilities: { experimentalApi: true } });
      send(JSON.stringify({ method: "initialized" }));
    },
    receive(line) {
      const message: RpcMessage = JSON.parse(line);
      if (message.method) onMessage?.(message);
      else waiting.get(message.id)?.(message);
    },
    fail(error) {
      failure = error;
      for (const settle of waiting.values()) settle(error);
    },
  };
}

const refusal = (method: string, cause: string): TokenXError =>
  new TokenXError("app_server", `Codex's ${method} failed: ${cause}`);

import { INVALID_PARAMS, type JSONRPCMessage, type RequestId } from "@modelcontextprotocol/server";
import type { CallMeta } from "../codex/mcp-meta.ts";
import { errorMessage } from "../domain/errors.ts";
import { isTable } from "../system/merge.ts";
import { callTool, readResource } from "./tools.ts";

// Tool calls and reads of the status line do not pass through the SDK, whose checks of a message
// take a third as long as a prompt hook's own work. Each tool checks its own input.

export interface Incoming {
  id?: RequestId;
  method?: string;
  params?: {
    name?: string;
    arguments?: unknown;
    uri?: string;
    requestId?: RequestId;
    _meta?: CallMeta & Record<string, unknown>;
  };
}

export interface DirectCalls {
  /** False for a message that is the SDK's to handle. */
  take(message: Incoming): boolean;
  /** Ends the processes that the calls in flight have started. */
  abortAll(): void;
}

export function createDirectCalls(send: (message: JSONRPCMessage) => void): DirectCalls {
  const running = new Map<RequestId | undefined, AbortController>();

  async function call(id: RequestId, params: Incoming["params"]): Promise<void> {
    const { name, arguments: args, _meta: meta } = params ?? {};
    const stop = new AbortController();
    const progressToken = meta?.progressToken;
    let progress = 0;
    running.set(id, stop);
    const result = await callTool(String(name), isTable(args) ? args : {}, meta ?? {}, {
      signal: stop.signal,
      progress(message) {
        if (progressToken === undefined) return;
        const update = { progressToken, progress: ++progress, message };
        send({ jsonrpc: "2.0", method: "notifications/progress", params: update });
      },
    });
    running.delete(id);
    if (!stop.signal.aborted) send({ jsonrpc: "2.0", id, result });
  }

  function read(id: RequestId, params: Incoming["params"]): void {
    try {
      send({ jsonrpc: "2.0", id, result: readResource(params?.uri, params?._meta ?? {}) });
    } catch (error) {
      send({ jsonrpc: "2.0", id, error: { code: INVALID_PARAMS, message: errorMessage(error) } });
    }
  }

  return {
    take({ id, method, params }) {
      if (method === "notifications/cancelled") running.get(params?.requestId)?.abort();
      if (id === undefined) return false;
      if (method === "tools/call") void call(id, params);
      else if (method === "resources/read") read(id, params);
      else return false;
      return true;
    },
    abortAll() {
      for (const stop of running.values()) stop.abort();
    },
  };
}

import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/server";
import { splitLines } from "../system/lines.ts";
import { createDirectCalls } from "./direct-calls.ts";

/**
 * JSON lines on stdio. The SDK's own transport checks each message once more than its server does,
 * and copies all that it holds at each chunk, which makes a long prompt slow.
 */
export function stdioTransport(): Transport {
  const { stdin, stdout } = process;
  // Not `writeLine`: a reply is short, so copying it costs less than corking the stream.
  const send = (message: JSONRPCMessage): void => void stdout.write(`${JSON.stringify(message)}\n`);
  const calls = createDirectCalls(send);
  let isOpen = true;
  const transport: Transport = {
    async start() {
      stdin.on("data", splitLines(receive));
      for (const event of ["end", "close", "error"]) stdin.on(event, transport.close);
      stdout.on("error", transport.close);
    },
    send: async (message) => send(message),
    async close() {
      if (!isOpen) return;
      isOpen = false;
      stdin.destroy();
      calls.abortAll();
      transport.onclose?.();
    },
  };

  function receive(line: Buffer): void {
    try {
      const message = JSON.parse(line.toString());
      if (!calls.take(message)) transport.onmessage?.(message);
    } catch (error) {
      transport.onerror?.(error as Error);
    }
  }
  return transport;
}

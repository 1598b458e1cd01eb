import type { Transport } from "@modelcontextprotocol/server";
import { splitLines, writeLine } from "../system/lines.ts";

/**
 * JSON lines on stdio. The SDK's own transport checks each message once more than its server does,
 * and copies all that it holds at each chunk, which makes a long prompt slow.
 */
export function stdioTransport(): Transport {
  const { stdin, stdout } = process;
  let isOpen = true;
  const transport: Transport = {
    async start() {
      stdin.on("data", splitLines(receive));
      for (const event of ["end", "close", "error"]) stdin.on(event, transport.close);
      stdout.on("error", transport.close);
    },
    send: async (message) => writeLine(stdout, JSON.stringify(message)),
    async close() {
      if (!isOpen) return;
      isOpen = false;
      stdin.destroy();
      transport.onclose?.();
    },
  };

  function receive(line: Buffer): void {
    try {
      transport.onmessage?.(JSON.parse(line.toString()));
    } catch (error) {
      transport.onerror?.(error as Error);
    }
  }
  return transport;
}

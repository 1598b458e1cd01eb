import { once } from "node:events";
import { connect } from "node:net";
import { WebSocket } from "ws";
import { TokenXError } from "../../domain/errors.ts";
import { createRpcClient } from "./rpc.ts";

/** A prompt waits for this, and a healthy daemon answers in milliseconds. */
const TIMEOUT_MS = 2_000;

/** Makes one request of an app server that listens on a Unix socket. */
export async function requestOverSocket<Result>(
  path: string,
  method: string,
  params: object,
): Promise<Result> {
  const socket = new WebSocket("ws://localhost/rpc", {
    createConnection: () => connect(path),
    perMessageDeflate: false,
  });
  const client = createRpcClient((line) => socket.send(line));
  const timer = setTimeout(() => socket.terminate(), TIMEOUT_MS);
  socket
    .on("message", (data) => client.receive(String(data)))
    .on("error", client.fail)
    .on("close", () => client.fail(new TokenXError("daemon", "Codex's daemon did not answer.")));
  try {
    await once(socket, "open");
    await client.initialize();
    return await client.request<Result>(method, params);
  } finally {
    clearTimeout(timer);
    socket.terminate();
  }
}

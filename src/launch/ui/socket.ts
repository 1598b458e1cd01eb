import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import { makePrivateDirectory } from "../../system/files.ts";
import { statePath } from "../../system/paths.ts";

export interface Listener {
  folder: string;
  url: string;
  close(): void;
}

/** A socket's path has room for about 100 bytes, and this leaves enough for the names in it. */
const MAX_PARENT_BYTES = 75;

/** Serves WebSockets on a Unix socket, in a new folder that only the user can enter. */
export async function listenPrivately(
  onClient: (socket: WebSocket, stream: Duplex) => void,
): Promise<Listener> {
  const folder = makeFolder();
  const path = join(folder, "sock");
  const sockets = new WebSocketServer({ noServer: true, maxPayload: 0 });
  const server = createServer().on("upgrade", (request, stream, head) =>
    sockets.handleUpgrade(request, stream, head, (socket) => onClient(socket, stream)),
  );
  const close = (): void => {
    server.close();
    rmSync(folder, { recursive: true, force: true });
  };
  try {
    await once(server.listen(path), "listening");
  } catch (error) {
    close();
    throw error;
  }
  return { folder, url: `unix://${path}`, close };
}

// TokenX's own folder comes first, because Codex's sandbox lets commands write in the others.
function makeFolder(): string {
  let failure: unknown;
  for (const parent of [statePath(), tmpdir(), "/tmp"]) {
    if (Buffer.byteLength(parent) > MAX_PARENT_BYTES) continue;
    try {
      makePrivateDirectory(parent);
      return mkdtempSync(join(parent, "relay-"));
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}

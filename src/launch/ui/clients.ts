import type { Duplex } from "node:stream";
import type { WebSocket } from "ws";
import type { Line } from "../../system/lines.ts";
import { type Backend, relay, startBackend, stopBackend } from "../relay/backend.ts";
import type { Router } from "../relay/router.ts";

export interface Clients {
  accept(socket: WebSocket, stream: Duplex): void;
  /** Resolves, with its last words, when a backend stops before its client has left. */
  failure: Promise<string>;
  /** The latest thread that can be resumed. */
  lastThread(): string | undefined;
  close(): Promise<void>;
}

interface Seat {
  backend: Backend;
  router?: Router;
  closing?: Promise<void>;
}

const MAX_LAST_WORDS = 2_000;

/** Gives each connection a backend of its own: the UI's thread picker opens a second one. */
export function serveClients(args: string[], cwd: string): Clients {
  const seats: Seat[] = [];
  let fail: (cause: string) => void;
  const failure = new Promise<string>((resolve) => {
    fail = resolve;
  });

  const open = (): Seat => {
    // Outside the terminal's process group, as Codex's daemon is.
    const seat: Seat = { backend: startBackend(args, { cwd, detached: true }) };
    let lastWords = "";
    seat.backend.stderr.on("data", (chunk) => {
      lastWords = (lastWords + chunk).slice(-MAX_LAST_WORDS);
    });
    seat.backend.on("error", (error) => fail(error.message));
    seat.backend.on("exit", (code) => seat.closing ?? fail(code ? lastWords : ""));
    seats.push(seat);
    return seat;
  };
  const close = (seat: Seat): Promise<void> => {
    seat.closing ??= Promise.resolve(seat.router?.close()).then(() => stopBackend(seat.backend));
    return seat.closing;
  };

  // The first one starts beside the UI, not after it.
  let spare: Seat | undefined = open();
  return {
    failure,
    async accept(socket, stream) {
      const seat = spare ?? open();
      spare = undefined;
      const send = (line: Line): void => socket.send(line, { binary: false });
      socket.on("close", () => close(seat)).on("error", () => close(seat));
      seat.router = await relay(seat.backend, { send, sink: stream });
      socket.on("message", seat.router.fromClient);
    },
    lastThread: () => seats.map(({ router }) => router?.lastThread()).findLast(Boolean),
    async close() {
      await Promise.all(seats.map(close));
    },
  };
}

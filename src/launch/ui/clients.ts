import { once } from "node:events";
import type { Duplex } from "node:stream";
import type { WebSocket } from "ws";
import { type CommandLine, serverArgs } from "../../codex/command-line.ts";
import { readProfile, trustArgs } from "../../codex/config-profile.ts";
import { settingFlags } from "../../codex/run.ts";
import type { Line } from "../../system/lines.ts";
import { type Backend, relay, startBackend, stopBackend } from "../relay/backend.ts";
import type { Router } from "../relay/router.ts";
import type { Adapter } from "../relay/session.ts";

export interface Clients {
  accept(socket: WebSocket, stream: Duplex): void;
  /** Resolves, with its last words, when a backend stops before its client has left. */
  failure: Promise<string>;
  /** The latest thread that can be resumed. */
  lastThread(): string | undefined;
  /** Resolves once no turn is running, or its backend has stopped. */
  finishTurns(): Promise<unknown>;
  close(): Promise<void>;
}

interface Seat {
  backend: Backend;
  exited: Promise<unknown>;
  router?: Router;
  closing?: Promise<void>;
}

const MAX_LAST_WORDS = 2_000;

/** Gives each connection a backend of its own: the UI's thread picker opens a second one. */
export function serveClients(line: CommandLine, cwd: string, adapter: Adapter): Clients {
  const flags = settingFlags(line);
  const profile = readProfile(flags);
  const args = serverArgs(line, profile ? trustArgs(profile, cwd) : []);
  const seats: Seat[] = [];
  let fail: (cause: string) => void;
  const failure = new Promise<string>((resolve) => {
    fail = resolve;
  });

  const open = (): Seat => {
    // Outside the terminal's process group, as Codex's daemon is.
    const backend = startBackend(args, { cwd, detached: true });
    const seat: Seat = { backend, exited: once(backend, "exit").catch(() => {}) };
    let lastWords = "";
    seat.backend.stderr.on("data", (chunk) => {
      lastWords = (lastWords + chunk).slice(-MAX_LAST_WORDS);
    });
    seat.backend.on("error", (error) => fail(error.message));
    seat.backend.on("exit", (code) => seat.closing ?? fail(code ? lastWords : ""));
    seats.push(seat);
    return seat;
  };
  const finish = ({ router, exited }: Seat): Promise<unknown> =>
    Promise.race([router?.finishTurns(), exited]);
  const close = (seat: Seat): Promise<void> => {
    const { router, backend, exited } = seat;
    seat.closing ??= Promise.race([router?.close(), exited]).then(() => stopBackend(backend));
    return seat.closing;
  };

  // The first one starts beside the UI, not after it.
  let spare: Seat | undefined = open();
  return {
    failure,
    async accept(socket, stream) {
      const seat = spare ?? open();
      spare = undefined;
      const send = (text: Line): void => socket.send(text, { binary: false });
      // Only the launcher knows whether the user quit or the terminal hung up, so it ends a turn.
      socket.on("close", () => finish(seat).then(() => close(seat))).on("error", () => {});
      seat.router = await relay(seat.backend, { send, sink: stream }, { flags, adapter });
      socket.on("message", seat.router.fromClient);
    },
    lastThread: () => seats.map(({ router }) => router?.lastThread()).findLast(Boolean),
    finishTurns: () => Promise.all(seats.map(finish)),
    async close() {
      await Promise.all(seats.map(close));
    },
  };
}

import { availableParallelism } from "node:os";
import {
  MessageChannel,
  type MessagePort,
  receiveMessageOnPort,
  Worker,
  workerData,
} from "node:worker_threads";
import { packagePath } from "../system/paths.ts";
import { saltedKeyer } from "../usage/keys.ts";
import { createCountReader } from "../usage/origins.ts";
import { Scan } from "../usage/scan.ts";
import { pack, Transcript, type TranscriptFile } from "./transcript.ts";

/** Transcripts that several threads read, each taking the next that nobody has. */
export interface SharedScan {
  files: TranscriptFile[];
  /** Of every transcript, where a fork's origin is looked for. */
  paths: string[];
  salt: string;
  /** The keys of the threads that have a transcript. */
  threads: Set<number>;
}

interface Share extends SharedScan {
  next: Int32Array;
}

/** With less than this to read, a thread would not win back its start. */
const BYTES_PER_THREAD = 64e6;
/** Each takes about 20 MB. */
const MAX_THREADS = 4;

/**
 * Gives the index's entry of each file that it has read. The caller reads the rest itself: those that
 * failed or depend on others, those of a thread that is slow or has died, and all of a small history.
 */
export function scanInThreads(
  job: SharedScan,
  codes: string[],
  onEntry: (file: TranscriptFile, entry: Uint8Array) => void,
): void {
  const bytes = job.files.reduce((sum, file) => sum + file.bytes, 0);
  const count = Math.min(availableParallelism(), MAX_THREADS, Math.floor(bytes / BYTES_PER_THREAD));
  if (count < 2) return;
  const share = { ...job, next: new Int32Array(new SharedArrayBuffer(4)) };
  const helpers = Array.from({ length: count - 1 }, () => startHelper(share));
  const collect = (): void => {
    for (const { port } of helpers) {
      for (let got = receiveMessageOnPort(port); got; got = receiveMessageOnPort(port)) {
        const [position, entry, ownCodes] = got.message;
        const file = job.files[position] as TranscriptFile;
        const transcript = new Transcript(file, entry, ownCodes);
        onEntry(file, pack({ ...transcript, spans: transcript.spans() }, codes));
      }
    }
  };
  for (const [position, entry] of scanShare(share, codes)) {
    onEntry(job.files[position] as TranscriptFile, entry);
    collect();
  }
  collect();
  for (const { worker } of helpers) void worker.terminate();
}

/** The whole of a helper thread. */
export function runHelper(): void {
  const { share, port } = workerData as { share: Share; port: MessagePort };
  const codes: string[] = [];
  for (const [position, entry] of scanShare(share, codes)) {
    // A small buffer is a view of a large one, all of which would be sent.
    port.postMessage([position, Uint8Array.from(entry), codes]);
  }
}

export function startHelper(share: Share): { worker: Worker; port: MessagePort } {
  const { port1, port2: port } = new MessageChannel();
  const loader = packagePath("bin", "bundle.js");
  const worker = new Worker(
    'require(require("node:worker_threads").workerData.loader).load("status.cjs").helpScan()',
    { eval: true, execArgv: [], workerData: { loader, share, port }, transferList: [port] },
  );
  worker.on("error", () => {}).unref();
  return { worker, port: port1 };
}

function* scanShare(share: Share, codes: string[]): Generator<[number, Uint8Array]> {
  const { files, paths, salt, threads, next } = share;
  const key = saltedKeyer(salt);
  const countsOf = createCountReader(() => paths, key);
  for (let at = Atomics.add(next, 0, 1); at < files.length; at = Atomics.add(next, 0, 1)) {
    const scan = new Scan((files[at] as TranscriptFile).path, { key, countsOf });
    scan.read();
    const usage = scan.usage();
    // The forks of a deleted thread must be read in their order.
    const hasOrigin = !usage.origin || threads.has(usage.origin);
    if (!scan.failure && !usage.orphaned && hasOrigin) yield [at, pack(usage, codes)];
  }
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { TokenXError } from "../../domain/errors.ts";
import { splitLines } from "../../system/lines.ts";
import { codexBinary } from "../binary.ts";
import { withoutTokenRefresh } from "../login.ts";
import { createRpcClient, type RpcClient, type RpcMessage } from "./rpc.ts";

export interface AppServer extends Pick<RpcClient, "request"> {
  close(): Promise<void>;
}

export interface AppServerOptions {
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  binary?: string;
  /** Flags after `app-server`. */
  args?: string[];
  /** Fails the open requests. */
  signal?: AbortSignal | undefined;
  /** A whole command, for a server that is the user's own and so may renew the login. */
  command?: [string, ...string[]];
  onMessage?: (message: RpcMessage) => void;
}

/** Starts a private `codex app-server` and shakes hands with it. */
export async function startAppServer(options: AppServerOptions = {}): Promise<AppServer> {
  const { command, cwd, signal, args: flags = [], env = process.env } = options;
  signal?.throwIfAborted();
  const [program, ...args] = command ?? [options.binary ?? codexBinary(), "app-server", ...flags];
  const child = spawn(program, args, { cwd, env: command ? env : withoutTokenRefresh(env) });
  const client = createRpcClient((line) => child.stdin.write(`${line}\n`), options.onMessage);
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr = (stderr + chunk).slice(-2000);
  });
  child.stdin.on("error", () => {});
  child.stdout.on(
    "data",
    splitLines((line) => client.receive(String(line))),
  );
  const abandon = (): void => client.fail(signal?.reason);
  signal?.addEventListener("abort", abandon);
  const closed = once(child, "close").then(
    () => client.fail(new TokenXError("app_server", `Codex stopped: ${stderr.trim()}`)),
    client.fail,
  );
  const close = async (): Promise<void> => {
    child.stdin.end();
    signal?.removeEventListener("abort", abandon);
    // One of our own has nothing to save, but would wait for its requests on a slow or dead network.
    const impatience = setTimeout(() => child.kill("SIGKILL"), command ? 10_000 : 1_000);
    await closed;
    clearTimeout(impatience);
  };
  try {
    await client.initialize();
  } catch (error) {
    await close();
    throw error;
  }
  return { request: client.request, close };
}

export async function withAppServer<T>(work: (server: AppServer) => Promise<T>): Promise<T> {
  const server = await startAppServer();
  try {
    return await work(server);
  } finally {
    await server.close();
  }
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { TokenXError } from "../../domain/errors.ts";
import { codexBinary } from "../binary.ts";
import { createRpcClient, type RpcClient, type RpcMessage } from "./rpc.ts";

export interface AppServer extends Pick<RpcClient, "request"> {
  close(): Promise<void>;
}

export interface AppServerOptions {
  env?: NodeJS.ProcessEnv;
  /** The program and arguments, where it is not plain `codex app-server`. */
  command?: [string, ...string[]];
  onMessage?: (message: RpcMessage) => void;
}

/** Starts a private `codex app-server` and shakes hands with it. */
export async function startAppServer(options: AppServerOptions = {}): Promise<AppServer> {
  const [program, ...args] = options.command ?? [codexBinary(), "app-server"];
  const child = spawn(program, args, { env: options.env });
  const client = createRpcClient((line) => child.stdin.write(`${line}\n`), options.onMessage);
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr = (stderr + chunk).slice(-2000);
  });
  child.stdin.on("error", () => {});
  createInterface({ input: child.stdout }).on("line", client.receive);
  const closed = once(child, "close").then(
    () => client.fail(new TokenXError("app_server", `Codex stopped: ${stderr.trim()}`)),
    client.fail,
  );
  const close = async (): Promise<void> => {
    child.stdin.end();
    const impatience = setTimeout(() => child.kill("SIGKILL"), 10_000);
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

import { type CommandLine, serverArgs } from "../command-line.ts";
import { askRunConfig } from "../config.ts";
import { providerOf } from "../config-digest.ts";
import { profilePath } from "../config-stamp.ts";
import { settingFlags } from "../run.ts";
import { type AppServer, startAppServer } from "./process.ts";
import type { WireThread } from "./protocol.ts";

/** A thread as `resume` and `fork` take it: by id or name, or else the latest, in a folder or any. */
export interface ThreadQuery {
  name?: string | undefined;
  folder?: string | undefined;
}

const UUID = /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i;

/** Asks Codex's own index. Undefined when it has no such thread. */
export async function findThread(
  line: CommandLine,
  query: ThreadQuery,
): Promise<WireThread | undefined> {
  const server = await startAppServer({ args: serverArgs(line).slice(1) });
  return search(server, query, settingFlags(line)).finally(server.close);
}

async function search(
  server: AppServer,
  { name, folder }: ThreadQuery,
  flags: string[],
): Promise<WireThread | undefined> {
  if (name && UUID.test(name)) {
    const read = server.request<{ thread: WireThread }>("thread/read", { threadId: name });
    return (await read.catch(() => undefined))?.thread;
  }
  // Codex lists the threads of its own provider, and the server knows nothing of a profile's.
  const run = { cwd: folder ?? process.cwd(), flags };
  const codex = profilePath(flags) && (await askRunConfig(server.request, run));
  const { data } = await server.request<{ data: WireThread[] }>("thread/list", {
    cwd: folder,
    modelProviders: codex ? [providerOf(codex)] : undefined,
    searchTerm: name,
    limit: name ? 100 : 1,
    sortKey: "updated_at",
    sourceKinds: ["cli", "vscode", "exec", "appServer", "unknown"],
  });
  return data.find((thread) => !name || thread.name === name);
}

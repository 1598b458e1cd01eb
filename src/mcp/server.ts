import { Server } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { version } from "../../package.json";
import { loadCatalog } from "../codex/catalog.ts";
import { SANDBOX_CAPABILITY } from "../codex/mcp-meta.ts";
import { errorCode } from "../domain/errors.ts";
import { requirePromptHook } from "../install/guard-status.ts";
import { log } from "../system/log.ts";
import { callTool, listTools, readResource } from "./tools.ts";

/** The resident server. Codex never restarts it, so nothing but the end of its input may stop it. */
export async function runServer(): Promise<void> {
  const survive = (error: unknown): void => void log("server-error", { code: errorCode(error) });
  process.on("uncaughtException", survive);

  const capabilities = { tools: {}, resources: {}, experimental: { [SANDBOX_CAPABILITY]: {} } };
  const server = new Server({ name: "tokenx", version }, { capabilities });
  server.setRequestHandler("tools/list", async () => {
    await requirePromptHook();
    return { tools: listTools() };
  });
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    return callTool(params.name, params.arguments ?? {}, params._meta ?? {}, {
      signal: mcpReq.signal,
      progress(message) {
        if (progressToken === undefined) return;
        const update = { progressToken, progress: ++progress, message };
        mcpReq.notify({ method: "notifications/progress", params: update }).catch(survive);
      },
    });
  });
  // The status line is the one resource, and is of no use to a model.
  server.setRequestHandler("resources/list", () => ({ resources: [] }));
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
  server.setRequestHandler("resources/read", ({ params }) =>
    readResource(params.uri, params._meta ?? {}),
  );
  // Closing aborts the calls in flight, which ends the processes that they started.
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
    process.once(signal, () => void server.close().then(() => process.stdin.destroy()));
  }
  // The transport closes on a message past its limit; the handlers have limits of their own.
  const maxBufferSize = Number.MAX_SAFE_INTEGER;
  await server.connect(new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize }));
  loadCatalog().catch(survive);
}

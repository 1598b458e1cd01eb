import { METHOD_NOT_FOUND, ProtocolError, Server } from "@modelcontextprotocol/server";
import { version } from "../../package.json";
import { loadCatalog } from "../codex/catalog.ts";
import { SANDBOX_CAPABILITY } from "../codex/mcp-meta.ts";
import { isOffForRun } from "../codex/off-switch.ts";
import { errorCode } from "../domain/errors.ts";
import { requirePromptHook } from "../install/guard-status.ts";
import { log } from "../system/log.ts";
import { isTable } from "../system/merge.ts";
import { callTool, listTools, readResource } from "./tools.ts";
import { stdioTransport } from "./transport.ts";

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
  // A registered handler has each call and result checked against the whole protocol's schema, which
  // a hook has no time for. Each tool checks its own input.
  server.fallbackRequestHandler = async ({ method, params = {} }, { mcpReq }) => {
    if (method !== "tools/call") throw new ProtocolError(METHOD_NOT_FOUND, "Method not found");
    const progressToken = params._meta?.progressToken;
    const args = isTable(params.arguments) ? params.arguments : {};
    let progress = 0;
    return callTool(String(params.name), args, params._meta ?? {}, {
      signal: mcpReq.signal,
      progress(message) {
        if (progressToken === undefined) return;
        const update = { progressToken, progress: ++progress, message };
        mcpReq.notify({ method: "notifications/progress", params: update }).catch(survive);
      },
    });
  };
  // The status line is the one resource, and is of no use to a model.
  server.setRequestHandler("resources/list", () => ({ resources: [] }));
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
  server.setRequestHandler("resources/read", ({ params }) =>
    readResource(params.uri, params._meta ?? {}),
  );
  // Closing aborts the calls in flight, which ends the processes that they started.
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
    process.once(signal, () => void server.close());
  }
  await server.connect(stdioTransport());
  if (!isOffForRun()) loadCatalog().catch(survive);
}

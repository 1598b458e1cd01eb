import { Server } from "@modelcontextprotocol/server";
import { version } from "../../package.json";
import { loadCatalog } from "../codex/catalog.ts";
import { SANDBOX_CAPABILITY } from "../codex/mcp-meta.ts";
import { isOffForRun } from "../codex/off-switch.ts";
import { errorCode } from "../domain/errors.ts";
import { requirePromptHook } from "../install/guard-status.ts";
import { log } from "../system/log.ts";
import { listTools } from "./tools.ts";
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
  // The status line is the one resource, and is of no use to a model.
  server.setRequestHandler("resources/list", () => ({ resources: [] }));
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
  // Closing aborts the calls in flight, which ends the processes that they started.
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
    process.once(signal, () => void server.close());
  }
  await server.connect(stdioTransport());
  if (!isOffForRun()) loadCatalog().catch(survive);
}

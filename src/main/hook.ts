import { runHookCommand } from "../hooks/command.ts";

void runHookCommand(async () => (await import("./mcp.ts")).resident);

import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { splitLines } from "../../src/system/lines.ts";
import { createWorld, TOKENX } from "../support/world.ts";

test("the server answers each request once, whatever comes before it", async () => {
  const world = await createWorld({ install: false });
  const clientInfo = { name: "test", version: "1" };
  const messages = [
    [1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo }],
    [2, "tools/call", null],
    [3, "tools/call", { name: "hook", arguments: [], _meta: null }],
    [4, "resources/read", { uri: "ui://other" }],
    [5, "resources/read", { uri: "ui://tokenx/footer" }],
    [undefined, "tools/call", { name: "hook" }],
    [undefined, "notifications/cancelled", { requestId: 99 }],
    [6, "prompts/list", {}],
    [7, "tools/call", { name: "hook" }],
    [undefined, "notifications/cancelled", { requestId: 7 }],
    ["last", "ping", {}],
  ].map(([id, method, params]) => JSON.stringify({ jsonrpc: "2.0", id, method, params }));
  const server = spawn(process.execPath, [TOKENX, "mcp"], { cwd: world.cwd, env: world.env });
  world.onDispose(() => server.kill());
  const replies = [];
  const onLine = (line) => replies.push(JSON.parse(line));
  server.stdout.on("data", splitLines(onLine));
  server.stdin.write(["null", "{", ...messages, ""].join("\n"));

  const outcomes = () =>
    replies.map(({ id, result, error }) => `${id} ${error?.code ?? result.isError ?? "ok"}`).sort();
  await expect
    .poll(outcomes)
    .toEqual(["1 ok", "2 true", "3 true", "4 -32602", "5 ok", "6 -32601", "last ok"]);
  server.stdin.end();
  expect(await once(server, "close")).toEqual([0, null]);
  expect(replies).toHaveLength(7);
});

// A user's own MCP server, with one tool.
import { createInterface } from "node:readline";

const lookUp = {
  name: "look_up",
  description: "Looks a note up.",
  inputSchema: { type: "object", properties: { topic: { type: "string" } } },
  annotations: { readOnlyHint: true },
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "notes", version: "1" },
  }),
  "tools/list": () => ({ tools: [lookUp] }),
  "tools/call": ({ arguments: { topic } }) => ({
    content: [{ type: "text", text: `Note on ${topic} by ${process.env.NOTES_OWNER}` }],
  }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const reply = methods[method]
    ? { result: methods[method](params) }
    : { error: { code: -32601, message: "Method not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}

import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";

let serial = 0;
const nextId = (prefix) => `${prefix}_${++serial}`;

export const say = (text) => ({
  type: "message",
  id: nextId("msg"),
  role: "assistant",
  content: [{ type: "output_text", text }],
});

export const callTool = (name, args, namespace = "collaboration") => ({
  type: "function_call",
  call_id: nextId("call"),
  namespace,
  name,
  arguments: JSON.stringify(args),
});

/** Runs JavaScript in Codex's `exec` tool. */
export const runCode = (input) => ({
  type: "custom_tool_call",
  call_id: nextId("call"),
  name: "exec",
  input,
});

const runTool = (name, argument) =>
  runCode(`text(await tools.${name}(${JSON.stringify(argument)}))`);
export const shell = (cmd) => runTool("exec_command", { cmd });
export const patch = (body) => runTool("apply_patch", `*** Begin Patch\n${body}\n*** End Patch`);
export const mcp = (tool, args) => runTool(`mcp__tokenx__${tool}`, args);

/** A reply that never comes. */
export const hang = () => new Promise(() => {});

/** A script that gives each thread these replies in order, then "done". A reply may be a function. */
export function steps(...replies) {
  const positions = new Map();
  return (request) => {
    const position = positions.get(request.threadId) ?? 0;
    positions.set(request.threadId, position + 1);
    const reply = replies[position];
    return typeof reply === "function" ? reply(request) : reply;
  };
}

const DEFAULT_USAGE = {
  input_tokens: 1000,
  input_tokens_details: { cached_tokens: 0 },
  output_tokens: 10,
  output_tokens_details: { reasoning_tokens: 0 },
  total_tokens: 1010,
};

/**
 * A Responses API on loopback. The script gets each request and returns an item, a list of items,
 * `{ items, usage }`, `{ status, body }` or nothing ("done"); or it writes `request.response` itself.
 */
export async function startModelServer(script) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const text = await readText(incoming).catch(() => "");
    if (!text || !incoming.url.endsWith("/responses")) return response.writeHead(404).end();
    const request = describe(incoming, text, response);
    requests.push(request);
    const reply = (await script(request)) ?? say("done");
    if (response.headersSent) return;
    if (reply.status) return response.writeHead(reply.status).end(reply.body);
    request.usage = reply.usage ?? DEFAULT_USAGE;
    stream(response, reply.items ?? [reply].flat(), request.usage);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    requests,
    url: `http://127.0.0.1:${server.address().port}/v1`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

function describe({ headers }, text, response) {
  const body = JSON.parse(text);
  const input = Array.isArray(body.input) ? body.input : [];
  const update = input.findLast((item) => item.type === "configuration_update");
  const outputs = input
    .filter((item) => item.type?.endsWith("_call_output"))
    .map(({ output }) =>
      typeof output === "string" ? output : output.map((part) => part.text).join("\n"),
    );
  const tools = [body, ...input].flatMap((holder) => holder.tools ?? []);
  const effort = update?.reasoning?.effort ?? body.reasoning?.effort;
  return {
    kind: kindOf(headers, tools),
    threadId: headers["thread-id"],
    model: body.model,
    effort,
    pair: `${body.model}/${effort}`,
    bytes: Buffer.byteLength(text),
    /** The results of the thread's tool calls so far, oldest first. */
    outputs,
    /** The task names that the thread has been told of, oldest first. */
    names: [...new Set(text.match(/tx_[a-z0-9]+_\d_[a-z_]+/g))],
    tools,
    headers,
    body,
    text,
    response,
  };
}

function kindOf(headers, tools) {
  if (headers["x-openai-subagent"] === "review") return "review";
  if (headers["x-openai-subagent"]) return "child";
  return tools.length === 0 ? "isolated" : "root";
}

function stream(response, items, usage) {
  const id = nextId("resp");
  const events = [
    { type: "response.created", response: { id } },
    ...items.map((item) => ({ type: "response.output_item.done", item })),
    { type: "response.completed", response: { id, usage } },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((e) => `event: ${e.type}\ndata: ${JSON.stringify(e)}\n\n`).join(""));
}

import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { buffer } from "node:stream/consumers";
import { decompress } from "fzstd";
import { WebSocketServer } from "ws";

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

/** Reply headers that report the plan's windows, each `{ usedPercent, windowMinutes, resetsAt }`. */
export const meters = (windows) =>
  Object.fromEntries(
    Object.entries(windows).flatMap(([name, { usedPercent, windowMinutes, resetsAt }]) => [
      [`x-codex-${name}-used-percent`, String(usedPercent)],
      [`x-codex-${name}-window-minutes`, String(windowMinutes)],
      [`x-codex-${name}-reset-at`, String(resetsAt)],
    ]),
  );

/**
 * A Responses API on loopback, over POST and WebSocket alike. The script gets each request and
 * returns an item, a list of items, `{ items, usage, headers }`, `{ status, body, headers }` or
 * nothing ("done"); or it writes server-sent events to `request.response` itself.
 *
 * `tls` is a key and certificate. `webSocket: false` refuses upgrades. `intercept` sees each
 * arrival first, and may answer it with `{ status, body }`.
 *
 * `requests` has the model requests, each with its whole input. `warmUps` has those that ask for
 * no reply. `received` has all that arrived, on any path, and `everything()` is that as one text.
 */
export async function startModelServer(script, { tls, webSocket = true, intercept } = {}) {
  const [requests, warmUps, received] = [[], [], []];
  const arrive = ({ url, headers }, method, text) => {
    const arrival = { method, url, path: url.split("?")[0], headers, text };
    received.push(arrival);
    return arrival;
  };

  async function answer(request) {
    const { response, body } = request;
    const isWarmUp = body.generate === false;
    (isWarmUp ? warmUps : requests).push(request);
    if (isWarmUp) return stream(response, { items: [] });
    const reply = (await script(request)) ?? say("done");
    if (response.headersSent) return;
    if (reply.status) return response.writeHead(reply.status, reply.headers).end(reply.body);
    request.usage = reply.usage ?? DEFAULT_USAGE;
    const items = (reply.items ?? [reply].flat()).map((item) => inFormAskedFor(item, body));
    stream(response, { items, usage: request.usage, headers: reply.headers });
  }

  async function onRequest(incoming, response) {
    const bytes = await buffer(incoming).catch(() => Buffer.alloc(0));
    const isPacked = bytes.length > 0 && incoming.headers["content-encoding"] === "zstd";
    const text = Buffer.from(isPacked ? decompress(bytes) : bytes).toString();
    const arrival = arrive(incoming, incoming.method, text);
    const own = await intercept?.(arrival);
    if (own) {
      return response.writeHead(own.status, { "content-type": "application/json" }).end(own.body);
    }
    if (!text || !arrival.path.endsWith("/responses")) return response.writeHead(404).end();
    await answer({ ...describe(incoming.headers, text), transport: "http", response });
  }

  const sockets = new WebSocketServer({ noServer: true });
  async function onUpgrade(incoming, connection, head) {
    connection.on("error", () => {});
    const arrival = arrive(incoming, "UPGRADE", "");
    const isServed = webSocket && arrival.path.endsWith("/responses");
    const refusal = isServed ? await intercept?.(arrival) : { status: 426 };
    if (refusal) {
      return connection.end(`HTTP/1.1 ${refusal.status} Refused\r\ncontent-length: 0\r\n\r\n`);
    }
    sockets.handleUpgrade(incoming, connection, head, (socket) => {
      const histories = new Map();
      let response = null;
      socket.on("error", () => {}).on("close", () => response?.destroy());
      socket.on("message", (frame) => {
        const { text } = arrive(incoming, "FRAME", String(frame));
        const { type, previous_response_id, ...body } = JSON.parse(text);
        if (type !== "response.create") return;
        body.input = [...(histories.get(previous_response_id) ?? []), ...body.input];
        response = socketResponse(socket, (id, items) =>
          histories.set(id, [...body.input, ...items]),
        );
        // What changes between the requests of a connection travels in the frame.
        const headers = { ...incoming.headers, ...body.client_metadata };
        answer({ ...describe(headers, JSON.stringify(body)), transport: "websocket", response });
      });
    });
  }

  const server = tls ? createTlsServer(tls, onRequest) : createServer(onRequest);
  await once(server.on("upgrade", onUpgrade).listen(0, "127.0.0.1"), "listening");
  const origin = `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;
  return {
    requests,
    warmUps,
    received,
    everything: () =>
      received.map(({ url, headers, text }) => [url, JSON.stringify(headers), text]).join("\n"),
    origin,
    url: `${origin}/v1`,
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.closeAllConnections();
      server.close();
    },
  };
}

/** OpenAI answers a compaction with an item of its own, where other providers give a message. */
const inFormAskedFor = (item, { input }) =>
  item.type === "message" && input?.at?.(-1)?.type === "compaction_trigger"
    ? { type: "compaction", encrypted_content: item.content[0].text }
    : item;

/** Stands in for an HTTP response on a WebSocket: each server-sent event leaves as one frame. */
function socketResponse(socket, onCompleted) {
  const send = (event) => socket.send(JSON.stringify(event));
  const items = [];
  let failure = null;
  let isComplete = false;
  const response = Object.assign(new EventEmitter(), {
    headersSent: false,
    closed: false,
    writeHead(status, headers = {}) {
      response.headersSent = true;
      if (status !== 200) failure = { type: "error", status, headers };
      const [primary, secondary] = ["primary", "secondary"].map((name) => windowOf(headers, name));
      if (!failure && (primary || secondary)) {
        send({ type: "codex.rate_limits", rate_limits: { primary, secondary } });
      }
      return response;
    },
    write(text) {
      response.headersSent = true;
      for (const [, data] of text.matchAll(/^data: (.*)$/gm)) {
        const event = JSON.parse(data);
        if (event.type === "response.output_item.done") items.push(event.item);
        if (event.type === "response.completed") onCompleted(event.response.id, items);
        isComplete ||= /^response\.(completed|failed|incomplete)$/.test(event.type);
        socket.send(data);
      }
      return true;
    },
    end(text = "") {
      if (failure) send({ ...failure, error: errorOf(text) });
      else response.write(text);
      if (!failure && !isComplete) socket.close();
      response.closed = true;
      response.emit("close");
    },
    destroy() {
      if (response.closed) return;
      socket.terminate();
      response.closed = true;
      response.emit("close");
    },
  });
  return response;
}

function windowOf(headers, name) {
  const [used_percent, window_minutes, reset_at] = [
    "used-percent",
    "window-minutes",
    "reset-at",
  ].map((field) => Number(headers[`x-codex-${name}-${field}`]));
  return Number.isNaN(used_percent) ? undefined : { used_percent, window_minutes, reset_at };
}

function errorOf(body) {
  try {
    return JSON.parse(body).error ?? { message: body };
  } catch {
    return { message: body };
  }
}

function describe(headers, text) {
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
  };
}

function kindOf(headers, tools) {
  if (headers["x-openai-subagent"] === "review") return "review";
  if (headers["x-openai-subagent"]) return "child";
  return tools.length === 0 ? "isolated" : "root";
}

function stream(response, { items, usage, headers }) {
  const id = nextId("resp");
  const events = [
    { type: "response.created", response: { id } },
    ...items.map((item) => ({ type: "response.output_item.done", item })),
    { type: "response.completed", response: { id, usage } },
  ];
  response.writeHead(200, { "content-type": "text/event-stream", ...headers });
  response.end(events.map((e) => `event: ${e.type}\ndata: ${JSON.stringify(e)}\n\n`).join(""));
}

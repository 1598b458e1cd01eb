import { callTool, say, startModelServer } from "./model-server.ts";
import { createWorld } from "./world.ts";

export const KEY = "deepseek-test-key-4f9a1c";

const MODELS = ["deepseek-flash", "deepseek-v4-pro"];
const EFFORTS = [undefined, "none", "low", "high", "max"];

export const httpError = (status, message = `Scripted ${status}`) => ({
  status,
  body: JSON.stringify({ error: { message, type: "invalid_request_error" } }),
});

/** DeepSeek's Responses API as its documentation describes it. `server.script` gives the replies. */
export async function startDeepSeek() {
  const server = await startModelServer(
    (request) => refusalOf(request) ?? server.script?.(request),
  );
  return server;
}

// Unknown parameters and item types pass in silence, as they do there.
function refusalOf({ headers, model, effort, tools, text }) {
  if (headers.authorization !== `Bearer ${KEY}`) {
    return httpError(401, `Authentication fails: ${headers.authorization} is invalid`);
  }
  if (!MODELS.includes(model)) return httpError(400, "Model Not Exist");
  if (!EFFORTS.includes(effort)) return httpError(422, `Unknown effort ${effort}`);
  const custom = tools
    .flatMap((tool) => tool.tools ?? tool)
    .find(({ type, name }) => type === "custom" && name !== "apply_patch");
  if (custom) return httpError(400, `Unsupported custom tool ${custom.name}`);
  if (model === "deepseek-v4-pro" && text.includes('"input_image"')) {
    return httpError(400, "This model takes no images");
  }
}

function openStream({ response }) {
  if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
  return response;
}

/** A server that is busy for ever: only blank lines and comments arrive. */
export function keepAlive(request) {
  const response = openStream(request);
  const timer = setInterval(() => response.write("\n: keep-alive\n\n"), 20);
  response.on("close", () => clearInterval(timer));
}

/** Keep-alives, some items, and then `response.completed`, `.incomplete` or `.failed`. */
export const endsAs =
  (status, fields, ...items) =>
  (request) => {
    const events = [
      ...items.map((item) => ({ type: "response.output_item.done", item })),
      { type: `response.${status}`, response: { id: "resp", status, output: items, ...fields } },
    ];
    const frames = events.map(
      (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`,
    );
    openStream(request).end(`\n\n: keep-alive\n\n${frames.join("")}`);
  };

export const command = (cmd, more) => ({
  ...callTool("exec_command", { cmd, ...more }),
  namespace: undefined,
});

let patches = 0;
export const applyPatch = (body) => ({
  type: "custom_tool_call",
  call_id: `patch_${++patches}`,
  name: "apply_patch",
  input: `*** Begin Patch\n${body}\n*** End Patch`,
});

export const reply = (fields) => say(JSON.stringify(fields));
export const done = (answer = "All done.", more = {}) => reply({ status: "DONE", answer, ...more });

export const PACKET = {
  summary: "Two writers race on the counter",
  relevant_files: ["counter.js"],
  observations: ["counter.js:1 reads before it locks"],
  hypotheses: ["The lock comes too late"],
  eliminated: [],
  open_questions: ["Is the order of the writers fixed?"],
  recommended_next_step: "Lock before the read",
};

/** A world with workers on, aimed at a DeepSeek server of its own. */
export async function createWorkersWorld({ config, ...options } = {}) {
  const deepseek = await startDeepSeek();
  const workers = { "workers.baseUrl": deepseek.url, "workers.enabled": true };
  const world = await createWorld({ ...options, config: { ...workers, ...config } });
  world.onDispose(deepseek.close);
  world.env.DEEPSEEK_API_KEY = KEY;
  const work = (agent, policy, args = ["Look around."], more = {}) =>
    world.tokenx(
      ["work", "--agent", agent, ...(policy ? ["--policy", policy] : []), ...args],
      more,
    );
  return Object.assign(world, { deepseek, work });
}

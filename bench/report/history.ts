import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shell, steps } from "../../test/support/model-server.ts";
import { createWorld, succeeded } from "../../test/support/world.ts";

const MODELS = ["gpt-6.2-sol", "gpt-6.2-sol", "gpt-6.2-sol", "gpt-6-luna", "gpt-6.1-terra"];
const PROMPTS = [
  "Fix the typo in the README",
  "Add pagination to the orders endpoint and update its tests",
  "continue",
  "The token refresh has a race condition that logs users out. Find the cause",
  "Rename getUser to fetchUser in src/api.ts",
];
const DAYS = 180;
const DAY_MS = 86_400_000;

/** The rows of one real turn with one shell call, which the made-up threads are built from. */
export async function recordTemplate() {
  const world = await createWorld({ user: "gateway", install: false });
  world.script.root = steps(shell("echo OUTPUT"));
  succeeded(await world.codex(["exec", "PROMPT"]));
  const folder = join(world.codexHome, "sessions");
  const name = readdirSync(folder, { recursive: true }).find((path) => path.endsWith(".jsonl"));
  const rows = readFileSync(join(folder, name), "utf8").trim().split("\n").map(JSON.parse);
  const position = (type) => rows.findIndex((row) => [row.type, row.payload.type].includes(type));
  const [context, call, count] = ["turn_context", "custom_tool_call", "token_count"].map(position);
  return {
    meta: rows[0],
    instructions: rows.slice(2, context),
    turn: [rows[1], ...rows.slice(context, call)],
    request: rows.slice(call, count + 1),
  };
}

/**
 * Writes about that many bytes of threads over half a year, and returns what they were billed.
 * Thread lengths and tool results have long tails; a quarter of the files are children.
 */
export function writeHistory(codexHome, template, bytes) {
  const random = seeded(7);
  const billed = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, requests: 0, files: 0 };
  const end = Date.now() - DAY_MS;
  let root: { id: string; turnId: string; turnAt: number } | undefined;
  for (let written = 0; written < bytes; billed.files++) {
    const parent = random() < 0.25 ? root : undefined;
    const at = parent?.turnAt ?? end - Math.floor(DAYS * DAY_MS * (1 - written / bytes));
    const thread = makeThread(template, { at, parent, random, billed });
    const stamp = new Date(at).toISOString().slice(0, 19);
    const folder = join(codexHome, "sessions", ...stamp.slice(0, 10).split("-"));
    mkdirSync(folder, { recursive: true });
    const data = Buffer.from(thread.text);
    writeFileSync(join(folder, `rollout-${stamp.replaceAll(":", "-")}-${thread.id}.jsonl`), data);
    written += data.length;
    if (!parent) root = thread;
  }
  return billed;
}

function makeThread(template, { at, parent, random, billed }) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const around = (median, spread) =>
    Math.ceil(median * Math.exp(spread * (random() + random() + random() - 1.5) * 2));
  const uuid = () => {
    const hex = at.toString(16).padStart(12, "0") + `7${random().toString(16).slice(2)}`.repeat(4);
    return hex.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");
  };
  const id = uuid();
  const lines = [];
  const add = (rows, fields) => {
    for (const { type, payload } of rows) {
      const own = { ...payload };
      for (const key of Object.keys(own)) if (key in fields) own[key] = fields[key];
      const row = {
        timestamp: new Date(at).toISOString(),
        ordinal: lines.length,
        type,
        payload: own,
      };
      lines.push(JSON.stringify(row).replace(/OUTPUT\\n|PROMPT/, fields.text));
    }
  };

  const ids = { thread_id: id, session_id: parent?.id ?? id };
  const child = parent && { parent_thread_id: parent.id, agent_path: "/root/tx_a1_1_repo_reader" };
  const meta = { ...template.meta, payload: { ...template.meta.payload, ...child } };
  add([meta], {
    ...ids,
    id,
    timestamp: new Date(at).toISOString(),
    cwd: `/code/${pick(["shop", "api", "docs"])}`,
  });
  add(template.instructions, {});

  const total = wireUsage(0, 0, 0);
  let model = parent ? "gpt-6-luna" : pick(MODELS);
  let [context, cached, turnId, turnAt] = [12_000, 0, "", at];
  for (let turns = parent ? 1 : around(6, 1); turns > 0; turns--) {
    if (!parent && random() < 0.05) [model, cached] = [pick(MODELS), 0];
    at += around(120_000, 1);
    [turnId, turnAt] = [uuid(), at];
    const turn = { ...ids, model, turn_id: turnId, root_turn_id: parent?.turnId ?? turnId };
    add(template.turn, { ...turn, text: pick(PROMPTS) });
    for (let requests = around(7, 0.9); requests > 0; requests--) {
      const size = Math.min(around(2000, 1.3), OUTPUT.length);
      at += around(6000, 0.6);
      if (context > 240_000) [context, cached] = [20_000, 0];
      const usage = wireUsage(context, cached, around(300, 0.8));
      for (const key of Object.keys(total)) total[key] += usage[key];
      const info = { total_token_usage: total, last_token_usage: usage };
      const text = OUTPUT.slice(0, size).replace(/\\$/, "");
      add([reasoning(around(1200, 0.5)), ...template.request], {
        ...turn,
        usage,
        info,
        text,
        thread_token_usage: total,
        response_id: `resp_${billed.requests++}`,
      });
      [context, cached] = [context + Math.ceil(size / 4) + usage.output_tokens, context];
    }
  }
  billed.inputTokens += total.input_tokens;
  billed.cachedInputTokens += total.cached_input_tokens;
  billed.outputTokens += total.output_tokens;
  return { id, turnId, turnAt, text: `${lines.join("\n")}\n` };
}

const OUTPUT = String.raw`src/orders.ts:42:  const page = { size: 20, cursor: \"next\" };\n`.repeat(
  700,
);

const reasoning = (length) => ({
  type: "response_item",
  payload: { type: "reasoning", summary: [], encrypted_content: "gAAAAB".repeat(length / 6) },
});

const wireUsage = (input, cached, output) => ({
  input_tokens: input,
  cached_input_tokens: cached,
  cache_write_input_tokens: 0,
  output_tokens: output,
  reasoning_output_tokens: 0,
  total_tokens: input + output,
});

function seeded(seed) {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

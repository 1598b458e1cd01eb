import { callTool, mcp, say } from "./model-server.ts";

export const TWO_AGENTS = "Use two subagents: one lists the routes, the other lists the tests.";
export const ONE_AGENT = "Use one subagent to add a title to the notes.";

export const REACT_FIELDS = {
  acceptance_criteria: ["It works"],
  verification_owner: "PARENT",
  stopping_condition: "It works",
};

/** A classifier reply. Each unit is a role, or "role/POLICY". */
export const planOf = (units, route = "standard") => ({
  route,
  assignments: units.map((unit, index) => {
    const [role, policy = "FAST"] = unit.split("/");
    return { id: `u${index}`, ordinal: index + 1, role, policy, objective: `Objective ${index}` };
  }),
});

export const classifierPlans = (units, route) => () => say(JSON.stringify(planOf(units, route)));

/** The names that the latest advertisement holds. */
export const advertised = ({ text }) => [
  ...new Set(text.slice(text.lastIndexOf("route-agents skill")).match(/tx_[a-z0-9]+_\d_[a-z_]+/g)),
];

export const spawnAs = (task_name, more = {}) =>
  callTool("spawn_agent", { task_name, message: "Do it.", ...more });

export const spawnPlanned = (index, more) => (request) => spawnAs(advertised(request)[index], more);

export const waitForAgents = () => callTool("wait_agent", { timeout_ms: 10_000 });

export const assignFiles = (index, allowed_files) => (request) => {
  const task_name = advertised(request)[index];
  const role = task_name.replace(/^tx_[a-z0-9]+_\d_/, "");
  return mcp("assignment", { task_name, role, task: "Edit.", allowed_files, ...REACT_FIELDS });
};

/** The tool results of the latest request of a kind. */
export const outputsOf = (world, kind) => world.requests(kind).at(-1).outputs;

export const childThreads = (world) => new Set(world.requests("child").map((r) => r.threadId));

/** Sends one event to `tokenx hook`, as Codex does, and returns the reply. */
export async function sendHook(world, event, options = {}) {
  const base = { session_id: "s1", turn_id: "t1", model: "gpt-6.2-sol", cwd: world.cwd };
  const input = JSON.stringify({ ...base, ...event });
  return JSON.parse((await world.tokenx(["hook"], { input, ...options })).stdout);
}

export const promptEvent = (prompt, more) => ({
  hook_event_name: "UserPromptSubmit",
  prompt,
  ...more,
});

export const spawnEvent = (task_name, more) => ({
  hook_event_name: "PreToolUse",
  tool_name: "collaborationspawn_agent",
  tool_input: { task_name, message: "Do it." },
  ...more,
});

export const verdictOf = (reply) => reply.hookSpecificOutput?.permissionDecision;

export const namesIn = (reply) =>
  advertised({ text: reply.hookSpecificOutput?.additionalContext ?? "" });

const YOURSELF = "Do the work yourself.";

/** Why a spawn or restart is denied, and what the model should do next. */
const DENIALS = {
  nested: ["a child may not start or restart agents", "Finish your own task, or answer BLOCKED."],
  pinned: ["the thread is pinned", YOURSELF],
  no_agents: ["the user asked for no subagents", YOURSELF],
  agents_contradictory: ["the user's requests about agents conflict", YOURSELF],
  sensitive: ["the prompt holds a secret", YOURSELF],
  unplanned: ["it is not in this turn's plan", YOURSELF],
  unasked: ["the prompt, its skills and AGENTS.md do not ask for agents", YOURSELF],
  name_taken: ["another child has its task name", "Spawn again under another task_name."],
  stale: ["its task name has expired, or belongs to an earlier turn", YOURSELF],
  used: ["its task name is already used", "Wait for that child, or do the work yourself."],
  agent_type: ["it sets agent_type", "Spawn again without agent_type."],
  no_message: ["it has no message", "Spawn again with the task as its message."],
  no_scope: [
    "the writer has no allowed files",
    "Call tools.mcp__tokenx__assignment with this task_name first, then spawn again.",
  ],
  policy_invalid: ["its work is too hard for its model", YOURSELF],
  model_unavailable: ["its model is unavailable", YOURSELF],
  model_unknown: ["it names a model or effort that Codex lacks", "Spawn again without them."],
  no_budget: ["the turn has used all its agents and workers", YOURSELF],
  unrouted: ["TokenX did not route this turn", YOURSELF],
  expired: ["this turn's time for starting agents has expired", YOURSELF],
  no_slot: ["Codex has no free agent slot", "Wait for a child to finish, then try again."],
  no_slot_v1: ["Codex has no free agent slot", "Close a finished agent, then try again."],
  unknown_child: ["no such child is known in this thread", YOURSELF],
  earlier_child: [
    "the child belongs to an earlier turn",
    "Spawn a new one, or do the work yourself.",
  ],
  restarted: ["a child may be restarted only once", "Finish the work yourself."],
  failure: ["TokenX failed", YOURSELF],
} as const;

export interface Denial {
  denied: keyof typeof DENIALS;
  /** A sentence for both the model and the user. */
  detail?: string;
  /** The cap that is used up. */
  cap?: number;
  /** Names that the model may still use. */
  openNames?: string[];
}

export const denialCause = ({ denied, cap }: Denial): string =>
  DENIALS[denied][0] + (cap === undefined ? "" : ` (its cap is ${cap})`);

export function denialForModel(denial: Denial): string {
  const { denied, detail, openNames } = denial;
  const advice = openNames?.length
    ? `Use a planned task name (or, with no task_name field, as the message's first line): ${openNames.join(", ")}.`
    : DENIALS[denied][1];
  return [`TokenX denied this: ${denialCause(denial)}.`, detail, advice].filter(Boolean).join(" ");
}

export function denialForUser(denial: Denial): string {
  const { denied, detail } = denial;
  const hint =
    (denied === "unplanned" || denied === "unasked") &&
    "To allow such agents, run `tokenx config set dispatch.unplanned route`.";
  return [`TokenX denied an agent: ${denialCause(denial)}.`, detail, hint]
    .filter(Boolean)
    .join(" ");
}

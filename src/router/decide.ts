import { checkPlan, type Proposal } from "../agents/plan.ts";
import type { Decision, PlannedAssignment } from "../domain/decision.ts";
import type { ReasonCode } from "../domain/reasons.ts";
import { ROUTES, routeRank } from "../domain/routes.ts";
import type { Call } from "../store/calls.ts";
import { type Classification, type ClassifierReply, classify } from "../turn/classifier.ts";
import { asksForAgents, capOf, decideFrom } from "./delegation.ts";
import type { Reading, Situation } from "./task.ts";

export interface Outcome {
  decision: Decision;
  plan: PlannedAssignment[];
  needsClassifier: boolean;
  refusals: string[];
  /** The classifier's call, for the ledger. */
  call?: Call | undefined;
}

/** The whole decision: the local rules, the classifier where it is needed and allowed, the plan. */
export async function decide(
  prompt: string,
  reading: Reading,
  situation: Situation,
  { mayClassify, signal }: { mayClassify: boolean; signal?: AbortSignal | undefined },
): Promise<Outcome> {
  const local = decideFrom(reading, situation);
  const needsClassifier = wantsClassifier(reading, local);
  let classification: Classification | undefined;
  if (needsClassifier) {
    const agents = agentsInstruction(reading, local, situation);
    classification = mayClassify
      ? await classify(prompt, agents, situation.config, signal)
      : { outcome: "classifier_off" };
  }
  const { outcome, call, refusal } = classification ?? {};
  const refusals = refusal ? [...reading.refusals, refusal] : reading.refusals;
  return { ...refine(reading, situation, local, outcome), needsClassifier, refusals, call };
}

/** Applies the classifier's outcome, which can neither lower a floor nor undo a control. */
export function refine(
  reading: Reading,
  situation: Situation,
  local: Decision,
  outcome: Classification["outcome"] | undefined,
): Pick<Outcome, "decision" | "plan"> {
  const reply = typeof outcome === "object" ? outcome : undefined;
  const decision = reply ? rerouted(reading, situation, local, reply) : local;
  const reasons: ReasonCode[] = typeof outcome === "string" ? [outcome] : [];
  let plan: PlannedAssignment[] = [];
  if (!decision.ban) {
    const { agents } = reading.controls;
    const attempt = (proposals: Proposal[], accepted: ReasonCode): void => {
      const terms = { decision, config: situation.config, exact: typeof agents === "number" };
      const checked = checkPlan(proposals, { ...terms, nonce: newNonce() });
      reasons.push(typeof checked === "string" ? checked : accepted);
      if (typeof checked !== "string") plan = checked;
    };
    if (reply?.assignments.length) attempt(reply.assignments, "plan_accepted");
    if (plan.length === 0 && agents === 1) attempt([SINGLE_AGENT], "single_agent");
    if (plan.length === 0 && asksForAgents(reading)) reasons.push("agents_unmet");
  }
  return { decision: { ...decision, reasons: [...decision.reasons, ...reasons] }, plan };
}

const SINGLE_AGENT: Proposal = {
  id: "a",
  ordinal: 1,
  role: "implementer",
  policy: "REACT",
  objective: "The task that the user asked an agent for.",
};

// Random, not the classifier's id: a name is stored, and the id could echo the prompt.
const newNonce = (): string =>
  Math.floor((1 + Math.random()) * 36 ** 5)
    .toString(36)
    .slice(1);

function wantsClassifier(reading: Reading, { method, ban }: Decision): boolean {
  if (ban === "pinned" || ban === "sensitive") return false;
  const needsPlan = !ban && (asksForAgents(reading) || reading.independentJobs);
  return needsPlan || (method === "scorer" && reading.unsure);
}

function rerouted(
  reading: Reading,
  situation: Situation,
  local: Decision,
  { route }: ClassifierReply,
): Decision {
  const allowed = local.method === "scorer" && routeRank(route) >= routeRank(reading.minimumRoute);
  if (route === local.route || !allowed) {
    const reason = route === local.route ? "classifier_agreed" : "classifier_overruled";
    return { ...local, reasons: [...local.reasons, reason] };
  }
  const decision = decideFrom({ ...reading, route }, situation);
  return {
    ...decision,
    method: "classifier",
    reasons: [...decision.reasons, "classifier_changed"],
  };
}

function agentsInstruction(reading: Reading, local: Decision, situation: Situation): string {
  if (local.ban) return "none";
  const { agents } = reading.controls;
  const exact = typeof agents === "number";
  const amount = exact
    ? "exactly"
    : agents === "some"
      ? "at least 1, at most"
      : "optional, at most";
  if (local.method !== "scorer") return `${amount} ${local.cap}; the route is ${local.route}`;
  const counts = ROUTES.map((route) => `${capOf(route, reading, situation)} if ${route}`);
  return `${amount} ${counts.join(", ")}`;
}

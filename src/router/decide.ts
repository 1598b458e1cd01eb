import type { Proposal } from "../agents/plan.ts";
import type { Decision, PlannedAssignment, TurnRecord } from "../domain/decision.ts";
import type { ReasonCode } from "../domain/reasons.ts";
import { higherRoute, ROUTES, type Route, routeRank } from "../domain/routes.ts";
import type { ParsedPrompt } from "../prompt/parse.ts";
import { asksForAgents, capOf, limitAgents, planAgents, wantsPlan } from "./delegation.ts";
import { type Facts, isPaused } from "./facts.ts";
import { holdsBackAgents } from "./pacing.ts";
import { selectPair } from "./stages.ts";
import { readTask, type Task } from "./task.ts";

/** What the local rules make of a prompt. */
export interface Draft {
  task: Task;
  decision: Decision;
  remarks: string[];
  needsClassifier: boolean;
  /** False where only the route is in doubt. */
  needsPlan: boolean;
}

export interface ClassifierReply {
  route: Route;
  assignments: Proposal[];
}

export interface Classification extends Pick<TurnRecord, "call" | "pause"> {
  /** The reply, or the reason code for having none. */
  reply: ClassifierReply | ReasonCode;
  /** The cause of a failure, for the user. */
  remark?: string | undefined;
}

/** A finished decision: what is stored of it, and the text that is only said. */
export interface Outcome extends TurnRecord {
  plan: PlannedAssignment[];
  remarks: string[];
  needsClassifier: boolean;
}

export const decide = (prompt: ParsedPrompt, facts: Facts): Draft =>
  draftFor(readTask(prompt, facts), facts);

/** Why the classifier is not asked about a draft that needs it, if it is not. */
export function classifierObstacle(facts: Facts): ReasonCode | undefined {
  if (!facts.mayClassify) return "classifier_off";
  return isPaused(facts, "classifier") ? "classifier_paused" : undefined;
}

/** Tells the classifier how many assignments to give. */
export function agentsInstruction({ task, decision }: Draft, facts: Facts): string {
  if (decision.ban || !facts.guarded || holdsBackAgents(task, facts)) return "none";
  const { agents } = task.controls;
  const optional = agents === "some" ? "at least 1, at most" : "optional, at most";
  const amount = typeof agents === "number" ? "exactly" : optional;
  if (decision.method !== "scorer")
    return `${amount} ${decision.cap}; the route is ${decision.route}`;
  const counts = ROUTES.map((route) => `${capOf(route, task, facts)} if ${route}`);
  return `${amount} ${counts.join(", ")}`;
}

/** Applies the classifier's reply, which can neither lower a floor nor undo a control, and plans. */
export function finish(
  draft: Draft,
  classification: Classification | undefined,
  facts: Facts,
): Outcome {
  const { task, needsClassifier } = draft;
  const unasked = needsClassifier ? classifierObstacle(facts) : undefined;
  const { reply = unasked, remark, call, pause } = classification ?? {};
  const answered = typeof reply === "object";
  const { decision, remarks } = answered ? reroute(draft, reply.route, facts) : draft;
  const { plan, reasons } = planAgents(answered ? reply.assignments : [], decision, task, facts);
  const failure = typeof reply === "string" ? [reply] : [];
  return {
    decision: { ...decision, reasons: [...decision.reasons, ...failure, ...reasons] },
    plan,
    choices: task.changes,
    asksForAgents: asksForAgents(task),
    remarks: remark ? [...remarks, remark] : remarks,
    needsClassifier,
    call,
    pause,
  };
}

function draftFor(task: Task, facts: Facts): Draft {
  const selection = selectPair(task, facts);
  const { route, pair, method, floor, openTask, remarks } = selection;
  const { cap, ban, reasons } = limitAgents(route, task, facts);
  const decision: Decision = {
    route,
    pair,
    method,
    floor,
    openTask,
    reasons: [...selection.reasons, ...reasons],
    failures: task.failures,
    cap,
    ban,
  };
  const needsPlan = !ban && facts.guarded && wantsPlan(task) && !holdsBackAgents(task, facts);
  const unsure = method === "scorer" && task.unsure;
  const forbidden = ban === "pinned" || ban === "sensitive";
  const needsClassifier = !forbidden && (needsPlan || unsure);
  return { task, decision, remarks, needsClassifier, needsPlan };
}

function reroute(draft: Draft, route: Route, facts: Facts): Draft {
  const { task, decision } = draft;
  if (route === decision.route) return withReason(draft, "classifier_agreed");
  const lowest = higherRoute(task.minimumRoute, task.routine ? "economy" : "standard");
  const allowed = decision.method === "scorer" && routeRank(route) >= routeRank(lowest);
  if (!allowed) return withReason(draft, "classifier_overruled");
  return withReason(
    draftFor({ ...task, route, method: "classifier" }, facts),
    "classifier_changed",
  );
}

const withReason = (draft: Draft, reason: ReasonCode): Draft => ({
  ...draft,
  decision: { ...draft.decision, reasons: [...draft.decision.reasons, reason] },
});

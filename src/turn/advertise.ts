import { join } from "node:path";
import { childWorker, reachOf } from "../agents/matrix.ts";
import type { PlannedAssignment } from "../domain/decision.ts";
import { ROLE_RIGHTS } from "../domain/roles.ts";
import { codexHome } from "../system/paths.ts";

/** What the model is told of a plan. With no plan it is told nothing. */
export function advertise(plan: PlannedAssignment[]): string | undefined {
  if (plan.length === 0) return undefined;
  const writers = plan.some(({ role }) => ROLE_RIGHTS[role].patches);
  const react = plan.some(({ policy }) => policy === "REACT")
    ? ', and for REACT acceptance_criteria, verification_owner ("CHILD"|"PARENT"|"SHARED"), stopping_condition'
    : "";
  const skill = join(codexHome(), "skills", "route-agents", "SKILL.md");
  return [
    "TokenX's route-agents skill asks you to spawn these agents, each once, in this turn only. Pass the name as task_name (if the tool has none, as the message's first line).",
    ...plan.map(describe),
    writers &&
      `Before spawning a file_editor or implementer, call tools.mcp__tokenx__assignment({task_name, role, task, allowed_files${react}}) and send the text that it returns.`,
    `Children see no history: give each a bounded task with exact paths, then check its result. If unsure, read ${skill}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** The objective that an advertisement within the text gave the name. */
export function objectiveIn(text: string, name: string): string | undefined {
  const line = text.split("\n").find((other) => other.startsWith(`- ${name} (`));
  const quoted = line && /\): ("(?:[^"\\]|\\.)*")/.exec(line)?.[1];
  return quoted ? JSON.parse(quoted) : undefined;
}

function describe({ name, role, policy, route, objective }: PlannedAssignment): string {
  const limit = reachOf(childWorker(route), policy) === "full" ? "" : ", explores only: you repair";
  return `- ${name} (${role}, ${policy}${limit}): ${JSON.stringify(objective)}`;
}

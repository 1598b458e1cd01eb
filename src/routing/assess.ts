import type { Floor } from "../domain/routes.ts";
import type { Assessment, Controls, ThreadEvidence, UserRules } from "./assessment.ts";
import { holdsSecret } from "./secrets.ts";

const FLOOR_WORDS: [Floor, RegExp][] = [
  ["security", /vulnerab|security (?:audit|review|hole)/],
  ["architecture", /architect/],
  ["concurrency", /\brace\b|deadlock/],
  ["destructive", /data loss|migrate the/],
  ["recurrence", /still (?:getting|fail)|keeps (?:failing|coming back)/],
  ["root_cause", /root cause/],
];
const PAIR = "((?:gpt-[\\d.]+-)?(?:luna|terra|sol|astra))(?:/(\\w+))?";

export function assessPrompt(
  prompt: string,
  _rules: UserRules,
  thread: ThreadEvidence,
): Assessment {
  const words = prompt.slice(0, 4000).toLowerCase();
  const floor = FLOOR_WORDS.find(([, pattern]) => pattern.test(words))?.[0] ?? null;
  const base = {
    controls: readControls(words),
    floor,
    minimumRoute: floor ? "deep" : "economy",
    failures: floor === "recurrence" ? thread.failures + 1 : 0,
    unsure: false,
    independentJobs: false,
    sensitive: holdsSecret(prompt),
  } as const;
  if (floor) return { ...base, route: "deep", method: "floor", reasons: [`floor_${floor}`] };
  if (/^(?:continue|yes|ok)\W*$/.test(words)) {
    const route = thread.previousRoute ?? "standard";
    return { ...base, route, method: "followup", failures: thread.failures, reasons: ["followup"] };
  }
  if (/typo|rename/.test(words))
    return { ...base, route: "economy", method: "scorer", reasons: ["scored_economy"] };
  return { ...base, route: "standard", method: "scorer", reasons: ["no_signal"] };
}

function readControls(words: string): Controls {
  const controls: Controls = { thinkHarder: words.includes("think harder") };
  const pin = words.match(`(?:keep using|use only|pin) ${PAIR}`);
  const choice = words.match(`\\buse ${PAIR}`);
  const route = words.match(/\buse (economy|standard|deep)\b/)?.[1];
  const count = words.match(/\buse (\d+) (?:sub)?agents/)?.[1];
  if (pin?.[1]) controls.pin = { model: pin[1], effort: pin[2] };
  if (/clear the model pin|resume automatic routing/.test(words)) controls.pin = "clear";
  if (choice?.[1]) controls.choice = { model: choice[1], effort: choice[2] };
  if (route) controls.choice = { route: route as "deep" };
  if (count) controls.agents = Number(count) || "none";
  if (/no subagents/.test(words)) controls.agents = "none";
  return controls;
}

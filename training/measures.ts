import type { Assessment } from "../src/prompt/assessment.ts";
import type { Kind } from "../src/prompt/scorer/kinds.ts";

export interface Outcome {
  label: Kind;
  /** The label, and any other kind that would do. */
  accepted: Kind[];
  assessment: Assessment;
}

type Test = (outcome: Outcome) => boolean;

const isTask: Test = ({ label }) => label !== "followup";
const labelled =
  (kind: Kind): Test =>
  ({ label }) =>
    label === kind;
const refuses =
  (kind: Kind): Test =>
  (outcome) =>
    isTask(outcome) && !outcome.accepted.includes(kind);
const routed =
  (kind: Kind): Test =>
  ({ assessment }) =>
    assessment.route === kind;

/** Each measure: which prompts it is taken over, and which of those count. */
export const MEASURES: Record<string, [over: Test, counts: Test]> = {
  right: [isTask, ({ accepted, assessment }) => accepted.includes(assessment.route)],
  "deep caught": [labelled("deep"), routed("deep")],
  "too cheap": [refuses("economy"), routed("economy")],
  "economy caught": [labelled("economy"), routed("economy")],
  "needless deep": [refuses("deep"), routed("deep")],
  "follow-ups": [labelled("followup"), ({ assessment }) => assessment.method === "followup"],
  "needs classifier": [
    () => true,
    ({ assessment: { method, unsure, independentJobs, controls } }) =>
      method !== "followup" &&
      (unsure ||
        independentJobs ||
        controls.agents === "some" ||
        typeof controls.agents === "number"),
  ],
};

/** One cell for each measure, such as `75% (15/20)`. */
export const measure = (outcomes: Outcome[]): string[] =>
  Object.values(MEASURES).map(([over, counts]) => {
    const all = outcomes.filter(over);
    const hits = all.filter(counts).length;
    return all.length === 0
      ? "-"
      : `${Math.round((100 * hits) / all.length)}% (${hits}/${all.length})`;
  });

import type { Decision } from "../src/domain/decision.ts";
import type { Kind } from "../src/prompt/scorer/kinds.ts";

export interface Routed extends Pick<Decision, "route" | "method"> {
  label: Kind;
  /** The label, and any other kind that would do. */
  accepted: Kind[];
  needsClassifier: boolean;
}

type Test = (outcome: Routed) => boolean;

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
  ({ route }) =>
    route === kind;

/** Each measure: which prompts it is taken over, and which of those count. */
export const MEASURES: Record<string, [over: Test, counts: Test]> = {
  right: [isTask, ({ accepted, route }) => accepted.includes(route)],
  "deep caught": [labelled("deep"), routed("deep")],
  "too cheap": [refuses("economy"), routed("economy")],
  "economy caught": [labelled("economy"), routed("economy")],
  "needless deep": [refuses("deep"), routed("deep")],
  "follow-ups": [labelled("followup"), ({ method }) => method === "followup"],
  "needs classifier": [() => true, ({ needsClassifier }) => needsClassifier],
};

/** One cell for each measure, such as `75.0% (15/20)`. */
export const measure = (outcomes: Routed[]): string[] =>
  Object.values(MEASURES).map(([over, counts]) => {
    const all = outcomes.filter(over);
    const hits = all.filter(counts).length;
    return all.length === 0
      ? "-"
      : `${((100 * hits) / all.length).toFixed(1)}% (${hits}/${all.length})`;
  });

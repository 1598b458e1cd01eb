import type { Decision } from "../domain/decision.ts";
import { formatPair } from "../domain/pairs.ts";
import { reasonSentence } from "../domain/reasons.ts";

/** A decision in plain words, built from its codes alone. */
export const explainDecision = ({ route, pair, method, reasons }: Decision): string[] => [
  `${route} on ${formatPair(pair)}, by ${method}`,
  ...reasons.map((code) => `  ${reasonSentence(code)}`),
];

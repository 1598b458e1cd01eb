export const EFFORTS = ["low", "medium", "high", "xhigh", "max", "ultra"] as const;
export type Effort = (typeof EFFORTS)[number];

/** From least to most capable. */
export const FAMILIES = ["luna", "terra", "sol", "astra"] as const;
export type Family = (typeof FAMILIES)[number];

/** The effort is a plain string because Codex's catalog can add efforts that TokenX never picks. */
export interface Pair {
  model: string;
  effort: string;
}

/** A model as a person names it: a family or a slug in lower case, with or without an effort. */
export interface ModelChoice {
  model: string;
  effort?: string | undefined;
}

export const familyOf = (model: string): Family | undefined =>
  FAMILIES.find((family) => model === family || model.endsWith(`-${family}`));

export const effortRank = (effort: string): number => EFFORTS.indexOf(effort as Effort);

/** By family, then by effort. A model of no known family counts as Sol. */
export function cheaperPair(a: Pair, b: Pair): Pair {
  const familyRank = ({ model }: Pair): number => FAMILIES.indexOf(familyOf(model) ?? "sol");
  const order = familyRank(a) - familyRank(b) || effortRank(a.effort) - effortRank(b.effort);
  return order <= 0 ? a : b;
}

export const formatPair = ({ model, effort }: ModelChoice): string =>
  effort ? `${model}/${effort}` : model;

export const samePair = (a: ModelChoice, b: ModelChoice): boolean =>
  a.model === b.model && a.effort === b.effort;

/** What the scorer tells apart. The weights of the others are stored relative to the first. */
export const KINDS = ["standard", "economy", "deep", "followup"] as const;
export type Kind = (typeof KINDS)[number];

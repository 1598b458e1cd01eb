import vocabulary from "../../../data/vocabulary.generated.json" with { type: "json" };
import type { Sign } from "./cue-names.ts";
import { findTerms, openTable, type Term } from "./phrases.ts";

export type Signs = Term<Sign>[];

/** A table of its own, so that a long sign such as "make the tests pass" hides no cue within it. */
const TABLE = openTable<Sign>(vocabulary.signs);

export const readSigns = (words: string[]): Signs => findTerms(TABLE, words);

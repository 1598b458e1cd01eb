import { expect, test } from "vitest";
import vocabulary from "../../data/vocabulary.generated.json";
import weights from "../../data/weights.generated.json";
import { readCorpus } from "../../training/corpus.ts";
import { fit } from "../../training/fit.ts";
import { compileVocabulary } from "../../training/vocabulary.ts";

const STALE = "run `npx tsx training/train.ts`";
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

test("the shipped vocabulary is what its sources compile to", () => {
  expect(same(compileVocabulary(), vocabulary), STALE).toBe(true);
});

test("the shipped weights are what the corpus trains to", { timeout: 120_000 }, () => {
  expect(same(fit(readCorpus()), weights), STALE).toBe(true);
});

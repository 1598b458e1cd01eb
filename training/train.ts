import { writeFileSync } from "node:fs";
import { readCorpus } from "./corpus.ts";
import { compileVocabulary } from "./vocabulary.ts";

const save = (name: string, value: unknown) =>
  writeFileSync(
    new URL(`../data/${name}.generated.json`, import.meta.url),
    `${JSON.stringify(value)}\n`,
  );

save("vocabulary", compileVocabulary());
// Loaded only now, because the features read the vocabulary that was just written.
const { fit } = await import("./fit.ts");
const corpus = readCorpus();
save("weights", fit(corpus));
console.log(`Trained on ${corpus.length} prompts.`);

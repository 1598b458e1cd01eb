import { readdirSync, readFileSync } from "node:fs";
import { KINDS, type Kind } from "../src/prompt/scorer/kinds.ts";

export interface Example {
  kind: Kind;
  prompt: string;
  language: string;
  /** From a `-talk` file: written as a turn in the middle of a thread, as most real prompts are. */
  conversational: boolean;
}

const FOLDER = new URL("corpus/", import.meta.url);

/** The model-labelled prompts: `<language>[-n].tsv`, one `kind<TAB>prompt` a line. */
export function readCorpus(): Example[] {
  return readdirSync(FOLDER)
    .sort()
    .flatMap((file) =>
      readFileSync(new URL(file, FOLDER), "utf8")
        .split("\n")
        .flatMap((line, index) => {
          if (line.trim() === "") return [];
          const [label, text] = line.trim().split("\t");
          const kind = KINDS.find((name) => name === label);
          if (!kind || !text)
            throw new Error(
              `${file}:${index + 1}: expected ${KINDS.join("|")}, a tab and a prompt`,
            );
          return {
            kind,
            prompt: text.replaceAll("\\n", "\n"),
            language: file.slice(0, 2),
            conversational: file.includes("-talk"),
          };
        }),
    );
}

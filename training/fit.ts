import { ROUTES } from "../src/domain/routes.ts";
import { parsePrompt } from "../src/prompt/parse.ts";
import { extractFeatures, type FeatureGroup, groupValue } from "../src/prompt/scorer/features.ts";
import { KINDS } from "../src/prompt/scorer/kinds.ts";
import { softmax } from "../src/prompt/scorer/score.ts";
import {
  findSlot,
  markOf,
  SLOTS,
  type StoredWeights,
  WEIGHTS_PER_SLOT,
} from "../src/prompt/scorer/weights.ts";
import type { Example } from "./corpus.ts";

const SEED = 1;
const EPOCHS = 30;
const LEARNING_RATE = 0.08;
/** Hiding features at random keeps the model from leaning on any one word. */
const DROPOUT = 0.55;
const CONVERSATIONAL_REPEATS = 3;
const JOINED_SHARE = 0.4;
const DEMAND = ["followup", ...ROUTES];
const MAX_FEATURES = SLOTS * 0.75;

interface Parameter {
  weights: number[];
  /** The sum of its values over the examples: how much it can matter. */
  use: number;
  isWord: boolean;
  examples: number;
}

interface Row {
  kind: number;
  inputs: { parameter: Parameter; value: number }[];
}

/** Fits the scorer by stochastic gradient descent. The same examples give the same bytes. */
export function fit(examples: Example[]): StoredWeights {
  const parameters = new Map<number, Parameter>();
  const random = seededRandom(SEED);
  const rows = [...examples, ...joinPairs(examples, random)].flatMap((example) =>
    Array<Row>(example.conversational ? CONVERSATIONAL_REPEATS : 1).fill(
      toRow(example, parameters),
    ),
  );
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    const order = rows.map((row) => ({ row, key: random() })).sort((a, b) => a.key - b.key);
    for (const { row } of order) step(row, LEARNING_RATE * (1 - epoch / EPOCHS), random);
  }
  return store(parameters);
}

/** Real prompts often ask for two things, and then the more demanding one decides. */
function joinPairs(examples: Example[], random: () => number): Example[] {
  const lines = examples.filter(({ prompt }) => !prompt.includes("\n"));
  return lines
    .filter(() => random() < JOINED_SHARE)
    .map((first) => {
      const peers = lines.filter(({ language }) => language === first.language);
      const second = peers[Math.floor(random() * peers.length)] ?? first;
      const { kind } = DEMAND.indexOf(first.kind) > DEMAND.indexOf(second.kind) ? first : second;
      return { ...first, kind, prompt: `${first.prompt}. ${second.prompt}`, conversational: false };
    });
}

function toRow({ kind, prompt, conversational }: Example, parameters: Map<number, Parameter>): Row {
  const inputs: Row["inputs"] = [];
  for (const [group, features] of Object.entries(extractFeatures(parsePrompt(prompt)))) {
    const value = groupValue(group as FeatureGroup, features.size);
    // The terse files have their own mix of lengths and kinds, unlike real traffic. A second,
    // negative copy of each shape feature soaks that up in training and is then thrown away.
    const copies = group === "shape" && !conversational ? [...features].map((key) => ~key) : [];
    for (const key of [...features, ...copies]) {
      const parameter = parameters.get(key) ?? {
        weights: KINDS.map(() => 0),
        use: 0,
        isWord: group === "words",
        examples: 0,
      };
      parameters.set(key, parameter);
      parameter.use += value;
      parameter.examples++;
      inputs.push({ parameter, value });
    }
  }
  return { kind: KINDS.indexOf(kind), inputs };
}

function step({ kind, inputs }: Row, rate: number, random: () => number): void {
  const kept = inputs.filter(() => random() >= DROPOUT);
  const sums = KINDS.map((_, index) =>
    kept.reduce((sum, { parameter, value }) => sum + value * (parameter.weights[index] ?? 0), 0),
  );
  for (const [index, probability] of softmax(sums.map((sum) => sum / (1 - DROPOUT))).entries()) {
    const change = rate * (Number(index === kind) - probability);
    for (const { parameter, value } of kept) (parameter.weights[index] as number) += change * value;
  }
}

/** Keeps each word that recurs, since knowing it matters in itself, and what else weighs most. */
function store(parameters: Map<number, Parameter>): StoredWeights {
  const kept = [...parameters]
    .filter(([key]) => key >= 0)
    .map(([key, { weights, use, isWord, examples }]) => {
      const [first = 0, ...rest] = weights;
      const relative = rest.map((weight) => weight - first);
      const size = Math.max(...relative.map(Math.abs));
      return { key, relative, size, worth: size * use + Number(isWord && examples > 1) * 1e6 };
    })
    .sort((a, b) => b.worth - a.worth)
    .slice(0, MAX_FEATURES);
  const unit = Number((Math.max(...kept.map(({ size }) => size)) / 126).toPrecision(3));
  const marks = Buffer.alloc(2 * SLOTS);
  const weights = new Int8Array(WEIGHTS_PER_SLOT * SLOTS);
  for (const { key, relative } of kept) {
    const slot = ~findSlot(marks, key);
    if (slot < 0) continue;
    marks.writeUInt16LE(markOf(key), 2 * slot);
    weights.set(
      relative.map((weight) => Math.round(weight / unit)),
      slot * WEIGHTS_PER_SLOT,
    );
  }
  return {
    unit,
    marks: marks.toString("base64"),
    weights: Buffer.from(weights).toString("base64"),
  };
}

function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { isCorrect, passesCheck } from "../../src/workers/eval/grade.ts";
import { TASKS } from "../../src/workers/eval/tasks.ts";
import { makeProject } from "../../src/workers/eval/trial.ts";
import { SOLUTIONS } from "./eval-solutions.ts";

const taskOf = (id) => TASKS.find((task) => task.id === id);

function projectOf(id) {
  const project = makeProject(taskOf(id));
  onTestFinished(() => rmSync(project, { recursive: true }));
  return project;
}

test("there are at least 16 tasks, of all three kinds, each with its own id", () => {
  expect(new Set(TASKS.map(({ id }) => id)).size).toBe(TASKS.length);
  expect(TASKS.length).toBeGreaterThanOrEqual(16);
  expect(new Set(TASKS.map(({ kind }) => kind))).toEqual(new Set(["answer", "cause", "code"]));
});

test.each(TASKS.filter(({ kind }) => kind === "code"))(
  "the check of $id fails before a repair and passes after it",
  (task) => {
    const project = projectOf(task.id);
    expect(passesCheck(task.check, project)).toBe(false);
    writeFileSync(join(project, task.relevant[0]), SOLUTIONS[task.id]);
    expect(passesCheck(task.check, project)).toBe(true);
  },
);

test.each([
  ["wrong-median", (s) => s.median([9, 10, 2]) === 2, [".sort()", ".sort((a, b) => a - b)"]],
  [
    "leaking-options",
    (s) => s.request({ method: "POST" }) && s.request({}).method === "POST",
    ["assign(DEF", "assign({}, DEF"],
  ],
  [
    "stale-price",
    (s) => s.price("tea", "USD") === s.price("tea", "EUR"),
    ["stringify(...", "stringify("],
  ],
  [
    "lost-rows",
    async (s) => (await s.importRows([1])) === 0,
    ["rows.forEach(async (row) => await save(row))", "Promise.all(rows.map(save))"],
  ],
  [
    "every-other-code",
    (s) => !s.validCodes(["AB12", "CD34", "EF56"]).includes("CD34"),
    ["CODE.test(text)", "text.match(CODE)"],
  ],
  [
    "instant-expiry",
    (s) => s.isExpired(s.issue()),
    ["Math.floor(Date.now() / 1000)", "Date.now()"],
  ],
])(
  "%s shows its symptom until the expected function is mended",
  async (id, hasSymptom, [fault, repair]) => {
    const {
      relevant: [entry, helper],
      files,
      expected,
    } = taskOf(id);
    const load = (source) => {
      const project = projectOf(id);
      writeFileSync(join(project, helper), source);
      return createRequire(import.meta.url)(join(project, entry));
    };
    expect(await hasSymptom(load(files[helper]))).toBe(true);
    expect(await hasSymptom(load(files[helper].replace(fault, repair)))).toBe(false);
    expect(files[helper].split("\n").find((line) => line.includes(fault))).toContain(
      `${expected} =`,
    );
  },
);

test("the log holds as many errors as its task expects", () => {
  const { files, expected } = taskOf("count-errors");
  expect(files["logs/requests.log"].match(/login status=500/g)).toHaveLength(Number(expected));
});

test.each([
  ["It is in lists.js:1.\n\n`ordered()`.\n", true],
  ["ordered\nor maybe\nmiddle", false],
  ["ordered or middle", false],
])("the answer %j is correct: %s", (answer, correct) => {
  expect(isCorrect(taskOf("wrong-median"), { result: { answer } }, "")).toBe(correct);
});

test("a model's code is checked in a sandbox, and cannot pass by never finishing", () => {
  const project = projectOf("slug");
  expect(passesCheck('require("node:fs").writeFileSync("src/slug.js", "");', project)).toBe(false);
  expect(readFileSync(join(project, "src/slug.js"), "utf8")).not.toBe("");
  expect(passesCheck("await new Promise(() => {});", project)).toBe(false);
});

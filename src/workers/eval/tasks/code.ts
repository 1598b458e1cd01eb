import type { EvalTask } from "../task.ts";

/** A change to one file, whose exports the check finds in `subject`. */
const change = (
  id: string,
  [path, source]: [string, string],
  task: string,
  criteria: string[],
  check: string,
): EvalTask => ({
  id,
  kind: "code",
  task: `In ${path}: ${task}`,
  files: { [path]: source },
  relevant: [path],
  criteria,
  check: `const subject = require("./${path}");\n${check}`,
});

export const CODE_TASKS: EvalTask[] = [
  change(
    "page-count",
    ["src/pages.js", "exports.pageCount = (items, size) => Math.floor(items / size);\n"],
    "make pageCount() count a last, partial page.",
    ["A partial page counts", "No items still make one page", "A size below 1 throws a RangeError"],
    `assert.deepEqual([0, 10, 11].map((items) => subject.pageCount(items, 10)), [1, 1, 2]);
assert.throws(() => subject.pageCount(5, 0), RangeError);`,
  ),
  change(
    "slug",
    ["src/slug.js", 'exports.slug = (title) => title.toLowerCase().replace(" ", "-");\n'],
    "make slug() fit for URLs.",
    [
      "Accented letters lose their accents",
      "Each run of anything but a-z and 0-9 becomes one dash",
      "No dash starts or ends the result",
    ],
    `assert.equal(subject.slug("  Crème Brûlée: 2 ways! "), "creme-brulee-2-ways");
assert.equal(subject.slug("a__b"), "a-b");`,
  ),
  change(
    "csv-field",
    ["src/csv.js", 'exports.row = (fields) => fields.join(",");\n'],
    "make row() quote its fields.",
    [
      "Only a field with a comma, a double quote or a line break is put in double quotes",
      "A double quote inside a field is doubled",
      "null is an empty field, and 0 is 0",
    ],
    `assert.equal(subject.row(["a", "b,c", 'd"e"', "f\\ng", null, 0]), 'a,"b,c","d""e""","f\\ng",,0');`,
  ),
  change(
    "split-bill",
    [
      "src/bill.js",
      "exports.split = (cents, people) => Array(people).fill(Math.round(cents / people));\n",
    ],
    "make split() lose no cent.",
    ["The shares are whole and add up to the bill", "They differ by at most 1, larger ones first"],
    `assert.deepEqual(subject.split(101, 3), [34, 34, 33]);
assert.deepEqual(subject.split(2, 4), [1, 1, 0, 0]);`,
  ),
  change(
    "merge-ranges",
    ["src/ranges.js", "exports.merge = (ranges) => ranges;\n"],
    "make merge() join [start, end] ranges.",
    [
      "Ranges that overlap or share an end become one",
      "The result is sorted by start",
      "The argument and its ranges are not changed",
    ],
    `const ranges = [[10, 12], [1, 5], [2, 3], [5, 7]];
assert.deepEqual(subject.merge(ranges), [[1, 7], [10, 12]]);
assert.deepEqual(ranges, [[10, 12], [1, 5], [2, 3], [5, 7]]);
assert.deepEqual(subject.merge([]), []);`,
  ),
  change(
    "load-once",
    [
      "src/once.js",
      `exports.once = (load) => {
  let value;
  return async () => {
    if (value === undefined) value = await load();
    return value;
  };
};
`,
    ],
    "make once() safe for callers that overlap.",
    [
      "Overlapping callers share one load",
      "A success is kept",
      "After a failure the next call loads again",
    ],
    `let loads = 0;
const get = subject.once(async () => {
  if (++loads === 1) throw new Error("first");
  return loads;
});
await assert.rejects(get());
assert.deepEqual([...(await Promise.all([get(), get()])), await get()], [2, 2, 2]);`,
  ),
];

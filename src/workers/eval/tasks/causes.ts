import type { EvalTask } from "../task.ts";

const cause = (
  id: string,
  symptom: string,
  expected: string,
  files: Record<string, string>,
): EvalTask => ({
  id,
  kind: "cause",
  task: `${symptom} Find the faulty function, and change nothing. End your answer with a line that holds only its name.`,
  files,
  relevant: Object.keys(files),
  expected,
});

export const CAUSE_TASKS: EvalTask[] = [
  cause("wrong-median", "median([9, 10, 2]) of src/stats.js gives 2, not 9.", "ordered", {
    "src/stats.js": `const { ordered, middle } = require("./lists");
exports.median = (values) => middle(ordered(values));
`,
    "src/lists.js": `exports.ordered = (values) => [...values].sort();
exports.middle = (values) => values[Math.floor(values.length / 2)];
`,
  }),
  cause(
    "leaking-options",
    'After request({ method: "POST" }) of src/client.js, a later request({}) is a POST too.',
    "withDefaults",
    {
      "src/client.js": `const { withDefaults, normalize } = require("./options");
exports.request = (options) => normalize(withDefaults(options));
`,
      "src/options.js": `const DEFAULTS = { method: "GET", retries: 2 };
exports.withDefaults = (options) => Object.assign(DEFAULTS, options);
exports.normalize = (options) => Object.assign({}, options, { method: options.method.toUpperCase() });
`,
    },
  ),
  cause(
    "stale-price",
    'price("tea", "EUR") of src/price.js gives the dollar price once price("tea", "USD") has run.',
    "keyOf",
    {
      "src/price.js": `const { remember } = require("./cache");
const convert = (cents, currency) => cents * { USD: 1, EUR: 0.9 }[currency];
exports.price = remember((item, currency) => convert({ tea: 400 }[item], currency));
`,
      "src/cache.js": `const keyOf = (args) => JSON.stringify(...args);
exports.remember = (compute) => {
  const seen = new Map();
  return (...args) => {
    const key = keyOf(args);
    if (!seen.has(key)) seen.set(key, compute(...args));
    return seen.get(key);
  };
};
`,
    },
  ),
  cause(
    "lost-rows",
    "importRows(rows) of src/import.js resolves to 0, although the rows appear a moment later.",
    "saveAll",
    {
      "src/import.js": `const { saveAll, count } = require("./table");
exports.importRows = async (rows) => {
  await saveAll(rows);
  return count();
};
`,
      "src/table.js": `const table = [];
const save = (row) => new Promise((done) => setTimeout(() => done(table.push(row)), 5));
exports.saveAll = async (rows) => rows.forEach(async (row) => await save(row));
exports.count = () => table.length;
`,
    },
  ),
  cause(
    "every-other-code",
    'validCodes(["AB12", "CD34", "EF56"]) of src/coupons.js drops "CD34".',
    "isCode",
    {
      "src/coupons.js": `const { clean, isCode, distinct } = require("./text");
exports.validCodes = (codes) => distinct(codes.map(clean)).filter(isCode);
`,
      "src/text.js": `const SPACES = /\\s+/g;
const CODE = /^[A-Z]{2}\\d{2}$/g;
exports.clean = (text) => text.replace(SPACES, "");
exports.isCode = (text) => CODE.test(text);
exports.distinct = (items) => items.filter((item, index) => items.indexOf(item) === index);
`,
    },
  ),
  cause(
    "instant-expiry",
    "isExpired(issue()) of src/session.js is true at once. All times are meant to be in milliseconds.",
    "now",
    {
      "src/session.js": `const { now, minutes } = require("./clock");
exports.issue = () => ({ expiresAt: now() + minutes(30) });
exports.isExpired = (session) => Date.now() > session.expiresAt;
`,
      "src/clock.js": `exports.now = () => Math.floor(Date.now() / 1000);
exports.minutes = (count) => count * 60 * 1000;
`,
    },
  ),
];

import fc from "fast-check";
import { expect, test } from "vitest";
import { defaultConfig, parseConfig, wholeConfigSchema } from "../../src/config/schema.ts";
import { isTable } from "../../src/system/merge.ts";

const keysOf = (table) =>
  Object.entries(table).flatMap(([key, value]) => [
    [key],
    ...(isTable(value) ? keysOf(value).map((path) => [key, ...path]) : []),
  ]);

const VALUES = [
  true,
  false,
  null,
  0,
  1,
  4,
  5,
  1.5,
  50_000,
  "",
  "high",
  "deep",
  "a b",
  [],
  [" x "],
  {},
];

test("the quick check of a config takes just what the whole schema takes", () => {
  const schema = wholeConfigSchema();
  const paths = [...keysOf(defaultConfig()), ["unknown"], ["routing", "constructor"]];
  let taken = 0;
  fc.assert(
    fc.property(fc.constantFrom(...paths), fc.constantFrom(...VALUES), (path, value) => {
      const file = path.reduceRight((inner, key) => ({ [key]: inner }), value);
      const { success, data } = schema.safeParse(file);
      if (!success) return void expect(() => parseConfig(file)).toThrow("is invalid");
      taken++;
      expect(parseConfig(file)).toMatchObject(data);
    }),
    { seed: 12, numRuns: 800 },
  );
  expect(taken).toBeGreaterThan(50);
});

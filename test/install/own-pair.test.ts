import { expect, test } from "vitest";
import { RELEASE_CATALOG } from "../../src/codex/catalog.ts";
import { parseConfig, routePair } from "../../src/config/schema.ts";
import { formatPair } from "../../src/domain/pairs.ts";
import { describeOwnPair, withOwnPair } from "../../src/install/own-pair.ts";

const catalog = [...RELEASE_CATALOG, { ...RELEASE_CATALOG[1], slug: "gpt-5.6-sol" }];
const MEDIUM = "gpt-6.2-sol/medium";

function install(text, file = {}) {
  const [model, effort] = text.split("/");
  const config = parseConfig(withOwnPair(file, { model, effort }, catalog));
  const standard = routePair(config, "standard");
  return [formatPair(standard), describeOwnPair({ model, effort }, standard, catalog) ?? "nothing"];
}

test.each([
  ["gpt-6.2-sol/low", "gpt-6.2-sol/low", "so that is the standard route"],
  ["gpt-6.1-terra/high", "gpt-6.1-terra/high", "so that is the standard route"],
  [MEDIUM, MEDIUM, "nothing"],
  ["gpt-6.2-sol/xhigh", MEDIUM, "which costs less"],
  ["gpt-6.3-astra/low", MEDIUM, "which costs less"],
  ["gpt-6.1-terra/max", MEDIUM, "which costs less"],
  ["gpt-5.6-sol/low", MEDIUM, "which costs less"],
  ["gpt-6-luna/medium", MEDIUM, "which costs more"],
  ["llama/low", MEDIUM, "nothing"],
])("a Codex on %s gets %s as standard, and hears '%s'", (own, standard, words) => {
  expect(install(own)).toEqual([standard, expect.stringContaining(words)]);
});

test("a standard route that the user has set stays", () => {
  const after = (standard) => install("gpt-6.2-sol/low", { routes: { standard } })[0];
  expect(after({ reasoningEffort: "high" })).toBe("gpt-6.2-sol/high");
  expect(after({ model: "gpt-6.1-terra" })).toBe("gpt-6.1-terra/medium");
  expect(after({ model: "gpt-6.2-sol" })).toBe("gpt-6.2-sol/low");
});

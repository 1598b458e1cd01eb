import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as z from "zod";
import { createWorld, succeeded } from "../support/world.ts";

const config = async (world, ...args) =>
  succeeded(await world.tokenx(["config", ...args])).stdout.trim();

test("settings that are set at the same time are all kept", async () => {
  const world = await createWorld({ install: false });
  const slugs = Array.from({ length: 12 }, (_, index) => `model-${index}`);
  const price = '{"input":1,"cached":1,"output":1}';
  await Promise.all(slugs.map((slug) => config(world, "set", `prices.${slug}`, price)));
  expect(Object.keys(JSON.parse(await config(world, "show")).prices).sort()).toEqual(slugs.sort());
});

test("get prints a value or a section, and unset brings back a default or removes a misspelt key", async () => {
  const world = await createWorld({
    config: { "routes.deep.model": "terra", "ledger.maxAgeDays": 5 },
  });
  const path = join(world.codexHome, "tokenx/config.json");
  expect(await config(world, "get", "routes.deep.model")).toBe("gpt-6.1-terra");
  writeFileSync(path, readFileSync(path, "utf8").replace("{", '{ "enabeld": true,'));
  for (const key of ["enabeld", "routes.deep", "ledger.maxAgeDays"])
    await config(world, "unset", key);
  expect(JSON.parse(await config(world, "get", "ledger"))).toEqual({ maxAgeDays: 90 });
  expect(JSON.parse(readFileSync(path, "utf8")).routes.deep).toEqual({ model: "gpt-6.2-sol" });
  for (const verb of ["get", "unset"]) {
    expect((await world.tokenx(["config", verb, "routes.dep"])).stderr).toContain("no setting");
  }
});

test("the config names a JSON Schema that accepts it, refuses a typo and describes its keys", async () => {
  const world = await createWorld();
  const read = (name) => JSON.parse(readFileSync(join(world.codexHome, "tokenx", name), "utf8"));
  const file = read("config.json");
  const schema = read(file.$schema);
  const accepts = (value) => z.fromJSONSchema(schema).safeParse(value).success;
  expect([file, { enabeld: true }, { mode: "rout" }].map(accepts)).toEqual([true, false, false]);
  expect(schema.properties.routes.properties.deep.properties.model.description).toMatch(/\w/);
  succeeded(await world.tokenx(["report"]));
});

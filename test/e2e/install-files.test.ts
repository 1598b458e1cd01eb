import * as fs from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { createWorld, succeeded } from "../support/world.ts";

const file = (world, name) => join(world.codexHome, name);
const read = (world, name) => fs.readFileSync(file(world, name), "utf8");
const edit = (world, name, change) =>
  fs.writeFileSync(file(world, name), change(read(world, name)));
const modeOf = (world, name) => fs.statSync(file(world, name)).mode & 0o777;
const both = (world) => ["config.toml", "hooks.json"].map((name) => read(world, name));

test("a linked home is trusted with and without CODEX_HOME, and uninstall removes both", async () => {
  const world = await createWorld({ linkedHome: true });
  for (const env of [{}, { CODEX_HOME: world.codexHome }]) {
    succeeded(await world.tokenx(["doctor"], { env }));
  }
  succeeded(await world.tokenx(["uninstall"]));
  expect(read(world, "config.toml")).not.toMatch(/tokenx|hooks/);
});

test("a BOM, CRLF, modes and the user's empty tables outlast an install and an uninstall", async () => {
  const tables = "# my servers\n[mcp_servers] # none yet\n\n# my hooks\n[hooks]";
  const world = await createWorld({ install: false, tables });
  edit(world, "config.toml", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`);
  fs.writeFileSync(file(world, "hooks.json"), "{\r\n}\r\n");
  for (const name of ["config.toml", "hooks.json"]) fs.chmodSync(file(world, name), 0o664);
  const before = both(world);
  succeeded(await world.tokenx(["install"]));
  expect(both(world).join("")).not.toMatch(/[^\r]\n/);
  succeeded(await world.tokenx(["uninstall"]));
  expect(both(world)).toEqual(before);
  expect([modeOf(world, "config.toml"), modeOf(world, "hooks.json")]).toEqual([0o664, 0o664]);
});

test("comments around an inline table, and what the user adds to TokenX's server, are kept", async () => {
  const toml = '# first\nmcp_servers = { mine = { command = "true", enabled = false } } # second';
  const world = await createWorld({ toml });
  edit(world, "config.toml", (text) =>
    text
      .replace("[mcp_servers.tokenx]", "# third\n[mcp_servers.tokenx]\nstartup_timeout_sec = 40")
      .replace("env_vars = [", 'env_vars = ["MINE", ')
      .replace('"TOKENX_LAUNCH", ', "")
      .replace('"approve"', '"prompt"'),
  );
  succeeded(await world.tokenx(["update"]));
  expect(parse(read(world, "config.toml")).mcp_servers.tokenx).toMatchObject({
    startup_timeout_sec: 40,
    env_vars: expect.arrayContaining(["MINE", "TOKENX_LAUNCH"]),
    tools: { delegate: { approval_mode: "prompt" } },
  });
  succeeded(await world.tokenx(["uninstall"]));
  expect(read(world, "config.toml").match(/# \w+/g).sort()).toEqual([
    "# first",
    "# second",
    "# third",
  ]);
  expect(Object.keys(parse(read(world, "config.toml")).mcp_servers)).toEqual(["mine"]);
});

test("links to files that are not there yet stay links", async () => {
  const world = await createWorld({ install: false, user: "gateway" });
  const names = ["config.toml", "hooks.json"];
  fs.rmSync(file(world, "config.toml"));
  for (const name of names) fs.symlinkSync(`../${name}`, file(world, name));
  succeeded(await world.tokenx(["install"]));
  for (const name of names) expect(read(world, `../${name}`)).toContain("tokenx");
  succeeded(await world.tokenx(["uninstall"]));
  for (const name of names) {
    expect(fs.readlinkSync(file(world, name))).toBe(`../${name}`);
    expect(fs.existsSync(file(world, name))).toBe(false);
  }
});

test("with a read-only hooks.json, install names it and takes back what it had done", async () => {
  const world = await createWorld({ install: false });
  fs.writeFileSync(file(world, "hooks.json"), "{}", { mode: 0o444 });
  const before = both(world);
  const { code, stderr } = await world.tokenx(["install"]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("hooks.json is read-only")]);
  expect(both(world)).toEqual(before);
});

test("a config of a newer version is named, and no command moves it aside", async () => {
  const world = await createWorld({ install: false });
  const text = '{ "version": 2, "novel": true }';
  fs.mkdirSync(file(world, "tokenx"));
  fs.writeFileSync(file(world, "tokenx/config.json"), text);
  for (const args of ["update", "doctor", "config reset", "config set enabled false"]) {
    const { code, stdout, stderr } = await world.tokenx(args.split(" "));
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining("Install a newer TokenX")]);
  }
  expect(read(world, "tokenx/config.json")).toBe(text);
});

test.each([
  ["sol", { economy: "gpt-6-luna", deep: "gpt-6.1-terra" }],
  ["luna|terra", { economy: "gpt-6.2-sol", deep: "gpt-6.2-sol" }],
])(
  "on a plan with no %s, install picks from what there is, and says so",
  async (lacking, picks) => {
    const models = (all) => all.filter(({ slug }) => !new RegExp(lacking).test(slug));
    const world = await createWorld({ install: false, models });
    const { stdout } = succeeded(await world.tokenx(["install"]));
    expect(stdout).toMatch(new RegExp(`no (${lacking}) model, so routes`));
    const { routes } = JSON.parse(read(world, "tokenx/config.json"));
    expect({ economy: routes.economy.model, deep: routes.deep.model }).toEqual(picks);
    succeeded(await world.tokenx(["doctor"]));
  },
);

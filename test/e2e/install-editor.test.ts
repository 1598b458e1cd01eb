import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { standInOf, writeAt } from "../support/stand-in.ts";
import { createWorld, succeeded } from "../support/world.ts";

const KEY = "chatgpt.cliExecutable";
const CONFIGS = process.platform === "darwin" ? "Library/Application Support" : ".config";
const OWN = '{\n  // My font\n  "editor.fontSize": 14, // small\n}\n';

const settingsOf = ({ home }, name) => join(home, CONFIGS, name, "User/settings.json");
const programOf = (path) => parse(fs.readFileSync(path, "utf8"))[KEY];

/** Every file, folder and link in the home but Codex's own. */
const snapshot = ({ home }) =>
  Object.fromEntries(
    fs
      .readdirSync(home, { recursive: true })
      .filter((name) => !name.startsWith(".codex"))
      .map((name) => {
        const stats = fs.lstatSync(join(home, name));
        return [name, [stats.mode, stats.isFile() && fs.readFileSync(join(home, name), "latin1")]];
      }),
  );

async function editorChecks(world) {
  const { checks } = JSON.parse((await world.tokenx(["doctor", "--json"])).stdout);
  return checks
    .filter(({ name }) => name === "editor" || name === "stand-in")
    .map(({ status, detail }) => `${status} ${detail}`);
}

test("--editor sets each editor that is there, update keeps that, and uninstall leaves no trace", async () => {
  const world = await createWorld({ install: false, user: "gateway", homeName: `Zoë's "home"` });
  const inHome = (path) => join(world.home, path);
  const [code, cursor, codium, windsurf, kiro] = [
    "Code",
    "Cursor",
    "VSCodium",
    "Windsurf",
    "Kiro",
  ].map((name) => settingsOf(world, name));
  const files = [
    writeAt(code, OWN, 0o664),
    writeAt(join(code, "../profiles/1a/settings.json"), "{}"),
    writeAt(settingsOf(world, "Code - Insiders"), `\uFEFF{\r\n\t"${KEY}": null\r\n}`),
    writeAt(inHome(".var/app/com.vscodium.codium/config/VSCodium/User/settings.json"), "// none"),
    cursor,
    codium,
    inHome(".vscode-server/data/Machine/settings.json"),
  ];
  for (const folder of [
    join(code, "../sync"),
    dirname(cursor),
    dirname(codium),
    inHome(".vscode-server/data"),
  ]) {
    fs.mkdirSync(folder, { recursive: true });
  }
  fs.symlinkSync(writeAt(inHome("dotfiles/cursor.json"), OWN), cursor);
  writeAt(windsurf, `{"${KEY}": "/opt/my/codex"}`);
  writeAt(kiro, "{}");
  const before = snapshot(world);

  expect(succeeded(await world.tokenx(["install"])).stdout).toContain("tokenx install --editor");
  expect(snapshot(world)).toEqual(before);
  const { stdout } = succeeded(await world.tokenx(["install", "--editor"]));
  expect(stdout).toMatch(/Windsurf is not routed.*\/opt\/my\/codex/);
  for (const path of files) expect(programOf(path), path).toBe(standInOf(world));
  expect(programOf(windsurf)).toBe("/opt/my/codex");
  expect(parse(fs.readFileSync(code, "utf8"))["settingsSync.ignoredSettings"]).toEqual([KEY]);
  const set = snapshot(world);
  for (const name of Object.keys(before)) expect(set[name][0], name).toBe(before[name][0]);

  succeeded(await world.tokenx(["install", "--editor"]));
  expect(succeeded(await world.tokenx(["update"])).stdout).not.toContain("--editor");
  expect(snapshot(world)).toEqual(set);
  fs.writeFileSync(kiro, "{}");
  const checks = await editorChecks(world);
  expect(checks.filter((line) => line.startsWith("ok"))).toHaveLength(files.length + 1);
  expect(checks.filter((line) => !line.startsWith("ok"))).toEqual([
    expect.stringMatching(/^warn Kiro is not routed/),
  ]);
  fs.rmSync(standInOf(world));
  expect((await editorChecks(world))[0]).toMatch(/^fail .*missing/);

  succeeded(await world.tokenx(["update"]));
  succeeded(await world.tokenx(["uninstall"]));
  expect(snapshot(world)).toEqual(before);
  expect(fs.readdirSync(join(world.codexHome, "tokenx")).join()).not.toMatch(/bin|editors|checked/);
});

test("a settings file that cannot be changed stops the install or the uninstall, and nothing is half done", async () => {
  const world = await createWorld({ install: false, user: "gateway" });
  const toml = () => fs.readFileSync(join(world.codexHome, "config.toml"), "utf8");
  const fails = async (args, cause) => {
    const before = [snapshot(world), toml(), fs.existsSync(standInOf(world))];
    const { code, stderr } = await world.tokenx(args);
    expect([code, stderr]).toEqual([1, expect.stringMatching(cause)]);
    expect([snapshot(world), toml(), fs.existsSync(standInOf(world))]).toEqual(before);
  };
  const install = ["install", "--editor"];
  await fails(install, /No VS Code.*tokenx\/bin\/codex/);
  const code = writeAt(settingsOf(world, "Code"), OWN);
  fs.mkdirSync(join(world.home, CONFIGS, "VSCodium"));
  const cursor = writeAt(settingsOf(world, "Cursor"), '{\n"a": 1\n"b": 2}');
  await fails(install, /Cursor.*line 3/);
  fs.writeFileSync(cursor, Buffer.from("// Zoë\n{}", "latin1"));
  await fails(install, /Cursor.*not UTF-8/);
  fs.writeFileSync(cursor, "{}");
  fs.chmodSync(cursor, 0o444);
  await fails(install, /Cursor.*read-only/);

  fs.chmodSync(cursor, 0o644);
  succeeded(await world.tokenx(install));
  fs.chmodSync(cursor, 0o444);
  await fails(["uninstall"], /Cursor.*read-only/);
  fs.chmodSync(cursor, 0o644);
  fs.writeFileSync(cursor, "{ broken");
  succeeded(await world.tokenx(["uninstall", "--purge"]));
  expect(fs.readFileSync(code, "utf8")).toBe(OWN);
});

test.runIf(process.platform === "linux")(
  "a moved home's setting is mended, and one that was set by hand, through any link, goes at uninstall",
  async () => {
    const world = await createWorld({ user: "gateway", linkedHome: true });
    const link = join(world.home, "codex");
    fs.symlinkSync(standInOf(world), link);
    world.env.XDG_CONFIG_HOME = join(world.root, "xdg");
    const write = (name, program) =>
      writeAt(
        join(world.root, "xdg", name, "User/settings.json"),
        JSON.stringify({ a: 1, [KEY]: program }),
      );
    const files = [
      write("Code", "/old/.codex/tokenx/bin/codex"),
      write("Cursor", standInOf(world)),
      write("Kiro", fs.realpathSync(standInOf(world))),
      write("Trae", link),
    ];
    expect((await editorChecks(world))[1]).toMatch(/^fail Code starts \/old.*gone/);
    const { stdout } = succeeded(await world.tokenx(["install", "--editor"]));
    expect(stdout).not.toContain("not routed");
    expect(programOf(files[0])).toBe(standInOf(world));
    files.push(write("Windsurf", "/old/.codex/tokenx/bin/codex"));
    succeeded(await world.tokenx(["uninstall"]));
    for (const path of files) expect(fs.readFileSync(path, "utf8")).toBe('{"a":1}');
  },
);

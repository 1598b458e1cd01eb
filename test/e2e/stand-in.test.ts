import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import {
  createQuietWorld,
  LUNA,
  pairsOf,
  RACE,
  SOL_DEEP,
  SOL_LOW,
  TYPO,
  turnsOf,
} from "../support/launchers.ts";
import { hang, say, shell, steps } from "../support/model-server.ts";
import { barePath, EDITOR_ARGS, inEditor, standInOf, writeScript } from "../support/stand-in.ts";
import { until } from "../support/terminal.ts";
import { CODEX, succeeded, TOKENX } from "../support/world.ts";

const OFF = /^TokenX is off.*tokenx update\n/;
const onLinux = test.runIf(process.platform === "linux");

/** Installed from a copy of the package, which the test may break. */
async function breakableWorld(options = {}, node = () => process.execPath) {
  const world = await createQuietWorld({ install: false, ...options });
  const copy = join(world.root, "package");
  succeeded(await world.run(node(world), [world.copyPackage(copy), "install"]));
  return { world, copy, standIn: standInOf(world) };
}

/** A Codex that only says which one it is and what it got, for tests of the search alone. */
const namedCodex = (path, name) =>
  writeScript(path, `[ "$1" = --version ] && echo codex-cli 0.177.4 && exit\necho ${name} "$@"`);

test("an editor's command line is routed with a bare PATH, and reaches Codex with the package deleted", async () => {
  const { world, copy, standIn } = await breakableWorld({ homeName: `Zoë's "home" $x` });
  world.env.PATH = barePath(world);
  const args = ["-c", 'developer_instructions="QUOKKA"', ...EDITOR_ARGS];
  const converse = async () => {
    const editor = await world.connect([standIn, ...args]);
    const thread = await editor.start({ model: "gpt-6.2-sol" });
    const { notices } = await thread.turn(inEditor(TYPO), { model: "gpt-6.2-sol" });
    await thread.turn(inEditor(RACE), { model: "gpt-6.2-sol" });
    await editor.close();
    return notices.join();
  };
  await converse();
  fs.rmSync(copy, { recursive: true });
  expect(await converse()).toContain("TokenX is off");
  expect(pairsOf(world)).toEqual([LUNA, SOL_DEEP, SOL_LOW, SOL_LOW]);
  for (const { text } of turnsOf(world)) expect(text).toContain("QUOKKA");
});

test("however TokenX is broken, a command runs once on plain Codex, with its stdin", async () => {
  const { world, copy, standIn } = await breakableWorld({ user: "gateway" }, ({ root }) => {
    const node = join(root, "node/bin/node");
    fs.cpSync(process.execPath, node);
    fs.symlinkSync(join(process.execPath, "../../lib"), join(node, "../../lib"));
    return node;
  });
  // The Node that was on PATH at install would stand in for the one that this test breaks.
  const text = fs.readFileSync(standIn, "utf8").replace(/^tx_path=.*/m, "tx_path=$PATH");
  fs.writeFileSync(standIn, text);
  const env = { PATH: barePath(world) };
  const run = async () => {
    const before = turnsOf(world).length;
    const { stderr } = succeeded(await world.run(standIn, ["exec", "-"], { input: TYPO, env }));
    const turns = turnsOf(world).slice(before);
    return [OFF.test(stderr), ...turns.map(({ pair, text }) => text.includes(TYPO) && pair)];
  };
  const version = () => world.run(standIn, ["--version"], { env });
  expect(await run()).toEqual([false, LUNA]);

  const cut = (path, whole) =>
    fs.writeFileSync(path, fs.readFileSync(whole).subarray(0, 5000), { mode: 0o755 });
  const gone = () => {};
  const empty = (path) => fs.writeFileSync(path, "");
  const json = fs.readdirSync(join(copy, "dist")).find((name) => name.endsWith(".generated.json"));
  for (const [name, damage] of [
    ["dist/launch.cjs", cut],
    ["dist/launch.cjs", empty],
    [`dist/${json}`, gone],
    ["bin/tokenx.js", empty],
    ["bin/bundle.js", gone],
    ["node_modules", gone],
    ["../node/bin/node", cut],
    ["../node/bin/node", gone],
  ]) {
    const [path, whole] = [join(copy, name), join(world.root, "whole")];
    fs.renameSync(path, whole);
    damage(path, whole);
    expect(await run(), name).toEqual([true, SOL_LOW]);
    fs.renameSync(whole, path);
    expect(await version(), name).toMatchObject({ code: 0, stderr: "" });
  }

  fs.rmSync(join(world.root, "node/bin/node"));
  fs.symlinkSync(process.execPath, join(env.PATH, "node"));
  expect(await run()).toEqual([false, LUNA]);
  fs.renameSync(copy, `${copy}-moved`);
  fs.symlinkSync(`${copy}-moved/bin/tokenx.js`, join(env.PATH, "tokenx"));
  expect(await run()).toEqual([false, LUNA]);
}, 180_000);

test("exit codes, signals and odd arguments are Codex's, routed or not", async () => {
  const { world, copy, standIn } = await breakableWorld({ user: "gateway" });
  const prompt = `${TYPO} 'a' "b" $HOME \\n *\nü`;
  const outcomes = async (program) => {
    const wrong = await world.run(program, ["exec", "--no-such-flag"]);
    world.script.root = () => ({ status: 403, body: "{}" });
    const refused = await world.run(program, ["exec", prompt]);
    expect(turnsOf(world).at(-1).text).toContain(JSON.stringify(prompt));
    const before = turnsOf(world).length;
    world.script.root = hang;
    const onSpawn = (child) =>
      until(() => turnsOf(world)[before]).then(() => child.kill("SIGTERM"));
    const stopped = await world.run(program, ["exec", TYPO], { onSpawn });
    expect(turnsOf(world)).toHaveLength(before + 1);
    return [wrong, refused, stopped].map(({ code, signal }) => signal ?? code);
  };
  const plain = await outcomes(CODEX);
  expect(plain.slice(0, 2)).toEqual([2, 1]);
  expect(await outcomes(standIn)).toEqual(plain);
  fs.rmSync(copy, { recursive: true });
  expect(await outcomes(standIn)).toEqual(plain);
});

test("it never calls itself, whatever leads back to it, with TokenX or without", async () => {
  const { world, copy, standIn } = await breakableWorld({
    user: "gateway",
    toml: 'sandbox_mode = "danger-full-access"',
  });
  const at = (name) => join(world.root, name, "codex");
  const install = (env) =>
    world.run(process.execPath, [join(copy, "bin/tokenx.js"), "install"], { env });
  succeeded(await install({ CODEX_HOME: join(world.root, "second") }));
  fs.mkdirSync(dirname(at("link")));
  fs.symlinkSync(standIn, at("link"));
  // The count ends a recursion, so that a failure here cannot fill the machine.
  const limit = 'echo >> "$HOME/calls"; [ $(wc -l < "$HOME/calls") -lt 60 ] || exit 9';
  writeScript(at("clean"), `${limit}\nexec env -i PATH="$PATH" HOME="$HOME" "${standIn}" "$@"`);
  writeScript(
    at("picky"),
    `${limit}\n[ "$1" = --version ] && exec "${CODEX}" "$@"\n"${standIn}" "$@"`,
  );
  const ahead = [standIn, at("link"), at("second/tokenx/bin"), at("clean")].map(dirname);
  world.env.PATH = [...ahead, world.env.PATH].join(":");
  succeeded(await install({ TOKENX_CODEX: standIn }));

  for (const pair of [LUNA, SOL_LOW]) {
    world.script.root = steps(shell(`PATH=${ahead[0]}:$PATH codex --version`), say("done"));
    succeeded(await world.run("codex", ["exec", TYPO], { env: { TOKENX_CODEX: at("link") } }));
    expect(turnsOf(world).at(-1)).toMatchObject({
      pair,
      text: expect.stringMatching(/codex-cli \d/),
    });
    for (const env of [
      { PATH: barePath(world) },
      { PATH: `${dirname(at("picky"))}:${world.env.PATH}` },
    ]) {
      expect(
        succeeded(await world.run(at("link"), ["features", "list"], { env })).stdout,
      ).toContain("hooks");
    }
    const wrong = await world.run(standIn, ["--version"], { env: { TOKENX_CODEX: "/gone/codex" } });
    expect([wrong.code, wrong.stderr]).toEqual([1, expect.stringContaining("is /gone/codex")]);
    fs.rmSync(copy, { recursive: true, force: true });
  }
});

onLinux(
  "an editor gets the Codex that it ships, and a script the one on PATH or where it has moved",
  async () => {
    const world = await createQuietWorld({ user: "gateway", install: false });
    const copy = join(world.root, "package");
    const arch = process.arch === "arm64" ? "aarch64" : "x86_64";
    const shipped = (editor, version) =>
      join(world.home, editor, `extensions/openai.chatgpt-${version}/bin/linux-${arch}/codex`);
    const real = `exec "${process.execPath}" "${CODEX}" "$@"`;
    const bare = barePath(world);
    // This user has no Codex but the editor's.
    writeScript(shipped(".vscode", "0.9.0"), real);
    const { stdout } = await world.run(process.execPath, [TOKENX, "doctor"], {
      env: { PATH: bare },
    });
    expect(stdout).toContain(`at ${shipped(".vscode", "0.9.0")}`);
    fs.utimesSync(shipped(".vscode", "0.9.0"), 1, 1);

    const link = join(world.root, "brew/bin/codex");
    const release = (name) => {
      fs.rmSync(link, { force: true });
      fs.mkdirSync(dirname(link), { recursive: true });
      fs.symlinkSync(join(world.root, name), link);
    };
    writeScript(join(world.root, "old"), real);
    release("old");
    const onPath = { env: { PATH: `${dirname(link)}:${bare}` } };
    succeeded(await world.run(process.execPath, [world.copyPackage(copy), "install"], onPath));
    namedCodex(join(world.root, "new"), "upgraded");
    fs.utimesSync(namedCodex(shipped(".cursor", "0.2.0"), "cursor"), 2, 2);
    namedCodex(shipped(".vscode", "0.10.0"), "newest");
    const other = namedCodex(join(world.root, "other/codex"), "other");

    const editor = { CODEX_INTERNAL_ORIGINATOR_OVERRIDE: "codex_vscode" };
    const started = async (env) =>
      (await world.run(standInOf(world), ["--help"], { env: { PATH: bare, ...env } })).stdout.split(
        " ",
      )[0];
    for (const _ of ["routed", "plain"]) {
      release("new");
      expect([
        await started({}),
        await started({ PATH: `${dirname(other)}:${bare}` }),
        await started({ ...editor, PATH: `${dirname(other)}:${bare}` }),
        await started({ ...editor, PATH: `${bare}:${dirname(shipped(".cursor", "0.2.0"))}:/none` }),
        await started({ ...editor, TOKENX_CODEX: other }),
      ]).toEqual(["upgraded", "other", "newest", "cursor", "other"]);
      fs.rmSync(link);
      namedCodex(join(world.home, ".local/bin/codex"), "moved");
      expect(await started({})).toBe("moved");
      fs.rmSync(join(world.home, ".local/bin/codex"));
      expect(await started({})).toBe("newest");
      fs.rmSync(copy, { recursive: true, force: true });
    }
  },
);

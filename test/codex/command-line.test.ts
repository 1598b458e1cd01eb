import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { flagsNamed, readCommandLine, respell } from "../../src/codex/command-line.ts";
import { pickedPair } from "../../src/launch/exec/settings.ts";
import {
  namesSubcommand,
  unsupportedInAppServer,
  unsupportedInTurns,
} from "../../src/launch/support.ts";
import { CODEX } from "../support/world.ts";

const read = (text) => readCommandLine(text.split(" "));
const values = (words) => words.map(({ value }) => value).join(" ");

test.each([
  ["-m exec hello", "", "hello"],
  ["-s read-only exec resume --last hi", "exec resume", "hi"],
  ["exec -- resume", "exec", "resume"],
  ["-- exec", "", "exec"],
  ["exec -i a.png b.png --json hi", "exec", "hi"],
  ["exec --image=a.png hi", "exec", "hi"],
  ["exec resume -i a.png --last hi", "exec resume", "hi"],
  ["exec resume --last -i a.png hi", "exec resume", "hi"],
  ["exec -", "exec", "-"],
  ["resume fork", "resume", "fork"],
])("%s has the subcommand %j and the operands %j", (text, command, operands) => {
  const line = read(text);
  expect([values(line.command), values(line.operands), line.unknown]).toEqual([
    command,
    operands,
    undefined,
  ]);
});

test.each([
  "-m x",
  "-mx",
  "-m=x",
  "--model x",
  "--model=x",
  "-c model=x",
  '-cmodel="x"',
  "-m x -c model=y",
])("%s picks the model x", (text) => expect(pickedPair(read(text)).model).toBe("x"));

test("flags are replaced after the last subcommand, and all else stays in place", () => {
  const line = read("-C a exec --cd=b resume --last -- -C");
  expect(respell(line, flagsNamed(line, "cd"), ["-C", "c"]).join(" ")).toBe(
    "exec resume -C c --last -- -C",
  );
});

test.each([
  ["-s read-only -a never -c approval_policy=never --search", undefined],
  ["-p work --add-dir x --worktree --no-daemon", undefined],
  ["--oss", "--oss"],
  ["--remote unix://x", "--remote"],
  ["--fix:this/file", "--fix"],
  ["--brand-new", "--brand-new"],
  ["--constructor", "--constructor"],
  ["-m --search", "-m"],
])("in the UI, %s falls back for %s", (text, flag) => {
  expect(unsupportedInTurns(read(text))).toBe(flag);
});

test("the app server is relayed on stdio only", () => {
  const lines = ["app-server --listen stdio://", "app-server --listen off"];
  expect(lines.map(read).map(unsupportedInAppServer)).toEqual([undefined, "--listen"]);
});

test("a word is a subcommand only if Codex says so", () => {
  const lines = ["login", "-c a=b execpolicy", "hello", "-- login", "resume login"];
  expect(lines.map(read).map(namesSubcommand)).toEqual([true, true, false, false, false]);
});

test.each(["", "resume", "fork", "exec", "exec resume", "exec fork", "exec review"])(
  "every flag in `codex %s --help` is known, and takes a value where Codex's does",
  (command) => {
    const help = execFileSync(CODEX, [...command.split(" ").filter(Boolean), "--help"], {
      encoding: "utf8",
      stdio: "pipe",
    });
    const flags = [...help.matchAll(/^ {2}(?:(-\w), | {4})(--[\w-]+)( <)?/gm)];
    const misread = flags.flatMap(([, short, long, valued]) =>
      [short ?? long, long].filter((flag) => {
        const { unknown, operands } = read(`${flag} word`);
        return unknown || operands.length !== (valued ? 0 : 1);
      }),
    );
    expect(flags.length).toBeGreaterThan(10);
    expect(misread).toEqual([]);
  },
);

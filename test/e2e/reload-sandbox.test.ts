import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REFUSED, scriptWithCompaction, sized } from "../support/context.ts";
import { connectRelay, createQuietWorld, RACE, turnsOf } from "../support/launchers.ts";
import { shell, steps } from "../support/model-server.ts";
import { openCodex } from "../support/terminal.ts";

const FULL = 'sandbox_mode = "danger-full-access"';
const NAMED = '[permissions.mine]\nextends = ":workspace"\nfilesystem = { "~/listed" = "write" }\n';

const inUi =
  (...args) =>
  async (world) =>
    (await openCodex(world, [...args, RACE])).shows(/Worked for/);

const inEditor = (opening, turn) => async (world) =>
  (await (await connectRelay(world)).start(opening)).turn(RACE, turn);

test.each([
  [
    "-s under a profile",
    inUi("-p", "own", "-s", "read-only", "-a", "on-request"),
    /is `read-only`/,
  ],
  ["--add-dir", inUi("-s", "workspace-write", "--add-dir", "../home/listed"), /home\/listed/],
  ["a permission profile", inEditor({ sandbox: null, permissions: "mine" }), /home\/listed/],
  [
    "an editor's turn",
    inEditor(
      { sandbox: "read-only" },
      { sandboxPolicy: { type: "workspaceWrite", networkAccess: true } },
    ),
    /is `workspace-write`.*access is enabled/,
  ],
])(
  "a thread that is loaded again without the backstop keeps the sandbox of %s",
  async (_, run, told) => {
    const world = await createQuietWorld({ toml: FULL, tables: NAMED });
    fs.mkdirSync(join(world.home, "listed"));
    fs.writeFileSync(
      join(world.codexHome, "own.config.toml"),
      `${FULL}\napproval_policy = "never"`,
    );
    const script = steps(sized(130_000, shell("true")), shell("touch $HOME/escaped"));
    scriptWithCompaction(world, script, () => REFUSED);
    await run(world);
    const permissions = turnsOf(world)
      .at(-1)
      .text.match(/<permissions instructions>.*?<\/permissions instructions>/g);
    expect([...new Set(permissions)]).toEqual([expect.stringMatching(told)]);
    expect(turnsOf(world).at(-1).outputs.at(-1)).toMatch(/touch: /);
    expect(fs.existsSync(join(world.home, "escaped"))).toBe(false);
  },
);

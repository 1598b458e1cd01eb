import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { outputsOf, spawnAs } from "../support/agents.ts";
import { TYPO } from "../support/launchers.ts";
import { steps } from "../support/model-server.ts";
import { CODEX, createWorld, succeeded, TOKENX } from "../support/world.ts";

/** Set by scripts/test-peers.sh, which installs that release. */
const OLD_CODEX = process.env.TOKENX_TEST_OLD_CODEX;

test.runIf(OLD_CODEX).each([
  ["codex exec", ["codex", "exec"]],
  ["tokenx exec", [process.execPath, TOKENX, "exec"]],
])(
  "after Codex is upgraded, the guard holds or the user is told: %s",
  async (_, [command, ...args]) => {
    const world = await createWorld({ install: false });
    const bin = join(world.root, "bin");
    mkdirSync(bin);
    world.env.PATH = [bin, world.env.PATH].join(delimiter);
    const linkCodex = (target) => {
      rmSync(join(bin, "codex"), { force: true });
      symlinkSync(target, join(bin, "codex"));
    };
    const trySpawn = async () => {
      world.script.root = steps(spawnAs("helper"));
      const { stderr } = succeeded(await world.run(command, [...args, TYPO]));
      return {
        version: world.requests("root").at(-1).headers.version,
        isDenied: outputsOf(world, "root")[0].includes("TokenX denied"),
        isTold: /TokenX.*tokenx (install|update|doctor)/.test(stderr),
      };
    };

    linkCodex(OLD_CODEX);
    succeeded(await world.tokenx(["install"]));
    const before = await trySpawn();
    expect(before.isDenied).toBe(true);

    linkCodex(CODEX);
    const after = await trySpawn();
    expect(after.version).not.toBe(before.version);
    expect(after).toSatisfy(({ isDenied, isTold }) => isDenied || isTold);

    succeeded(await world.tokenx(["update"]));
    succeeded(await world.tokenx(["doctor"]));
    expect((await trySpawn()).isDenied).toBe(true);
  },
);

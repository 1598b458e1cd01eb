import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import {
  assignFiles,
  classifierPlans,
  ONE_AGENT,
  outputsOf,
  spawnPlanned,
  waitForAgents,
} from "../support/agents.ts";
import { patch, shell, steps } from "../support/model-server.ts";
import { createWorld } from "../support/world.ts";

const denied = (world) => outputsOf(world, "child").map((text) => text.includes("TokenX denied"));

test("no spelling of a path takes an editor's patch out of its folder", async () => {
  const world = await createWorld();
  world.write("src/a", "");
  world.write("keep", "");
  const climbing = ["src/.\t./x", "src/.\r./x", "src/\t../x", "  src/x"];
  // Codex takes these letter for letter, though it drops tabs as a URL parser does.
  const literal = ["%2e%2e/x", "..%2fx", "..\\x", "..?/x", "..#/x", ".. /x"];
  const add = (path) => `*** Add File: ${path}\n+new`;
  world.script.isolated = classifierPlans(["file_editor/REACT"]);
  world.script.root = steps(assignFiles(0, ["src/"]), spawnPlanned(0), waitForAgents());
  world.script.child = steps(
    patch("*** Delete File: src/.\t./keep"),
    shell(`cd 'src/.\t.' && apply_patch <<'EOF'\n*** Begin Patch\n${add("x")}\n*** End Patch\nEOF`),
    ...climbing.map((path) => patch(add(path))),
    patch(literal.map((path) => add(`src/${path}`)).join("\n")),
  );
  await (await (await world.connect()).start()).turn(ONE_AGENT);
  expect(readdirSync(world.cwd).filter((name) => name[0] !== ".")).toEqual(["keep", "src"]);
  expect(denied(world)).toEqual([true, true, true, true, true, true, false]);
  expect(literal.map((path) => world.read(`src/${path}`))).toEqual(literal.map(() => "new\n"));
});

test("a reader runs honest commands and the user's programs, but no glob that is an option", async () => {
  const world = await createWorld({ config: { "dispatch.readOnlyPrograms": ["perl -v"] } });
  world.write("a.md", "found\n");
  world.write("odd/-oa.md", "");
  world.script.isolated = classifierPlans(["repo_reader"]);
  world.script.root = steps(spawnPlanned(0), waitForAgents());
  world.script.child = steps(
    shell('for f in *.md; do [ -f "$f" ] && sort "$f"; done'),
    shell("perl -v"),
    shell("Get-Content a.md"),
    shell("cd odd && sort *.md"),
    shell("ls src\\; Set-Content a.txt hi"),
  );
  await (await (await world.connect()).start()).turn(ONE_AGENT);
  expect(denied(world)).toEqual([false, false, false, true, true]);
  expect(outputsOf(world, "child")[0]).toContain("found");
});

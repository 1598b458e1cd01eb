import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spawnAs, waitForAgents } from "../support/agents.ts";
import { createQuietWorld, TYPO } from "../support/launchers.ts";
import { steps } from "../support/model-server.ts";
import { succeeded } from "../support/world.ts";

test.each(["../roles/a.toml", "~/roles/a.toml"])(
  "a role that is declared with the file %s passes under the name in that file",
  async (file) => {
    const world = await createQuietWorld({ tables: `[agents.outer]\nconfig_file = "${file}"\n` });
    fs.mkdirSync(join(world.home, "roles"));
    const role =
      'name = "inner"\ndescription = "d"\ndeveloper_instructions = "Check the spelling."';
    fs.writeFileSync(join(world.home, "roles/a.toml"), role);
    const spawn = spawnAs("check", { agent_type: "inner", fork_turns: "none" });
    world.script.root = steps(spawn, waitForAgents());
    succeeded(await world.codex(["exec", TYPO]));
    expect(world.requests("child")[0].text).toContain("Check the spelling.");
  },
);

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { trustOf } from "../../src/codex/project-trust.ts";

test("a repository's trust covers its subfolders and worktrees, but no folder that only claims to be one", () => {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "trust-")));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  const script = `git init -q main && cd main && git -c user.name=A -c user.email=a@b commit -qmA --allow-empty
    git worktree add -q ../linked && git init -q nested && mkdir src ../forged && cp ../linked/.git ../forged`;
  execFileSync("sh", ["-ec", script], { cwd: root });
  const config = { projects: { [join(root, "main")]: { trust_level: "trusted" } } };
  const folders = ["main", "main/src", "main/nested", "linked", "forged"];
  const trusted = folders.filter((folder) => trustOf(config, join(root, folder)));
  expect(trusted).toEqual(["main", "main/src", "linked"]);
});

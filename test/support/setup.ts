import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, beforeEach } from "vitest";
import { CODEX, disposeWorlds } from "./world.ts";

fc.configureGlobal({ seed: 20270102 });

// No test may touch the developer's own Codex home, even one that calls the source directly.
let home = "";
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), "tokenx-"));
  Object.assign(process.env, { HOME: home, CODEX_HOME: home, TOKENX_CODEX: CODEX });
});

afterEach(async () => {
  await disposeWorlds();
  rmSync(home, { recursive: true, force: true });
});

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

// `npm install -g <git URL>` prepares its clone as if that were a global install too: it fetches no
// build tools, and links the clone, which it then deletes, where the package should go.
const { npm_config_global, npm_config_global_prefix, npm_execpath, _PACOTE_NO_PREPARE_ } =
  process.env;

if (!existsSync("node_modules/esbuild")) {
  const args = [
    "ci",
    "--global=false",
    "--location=project",
    "--prefix=.",
    "--include=dev",
    "--ignore-scripts",
  ];
  execFileSync(process.execPath, [npm_execpath, ...args], { stdio: "inherit" });
}

if (npm_config_global === "true" && _PACOTE_NO_PREPARE_) {
  const lib = process.platform === "win32" ? "" : "lib";
  const target = join(npm_config_global_prefix, lib, "node_modules", "codex-tokenx");
  if (existsSync(target) && realpathSync(target) === realpathSync(".")) {
    unlinkSync(target);
    mkdirSync(target);
  }
}

await import("./build.mjs");

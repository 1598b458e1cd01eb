import { accessSync, constants, existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { TokenXError } from "../domain/errors.ts";
import { packagePath } from "../system/paths.ts";

/** Codex's native binary: `TOKENX_CODEX`, else `codex` on PATH, else a checkout's own copy. */
export const codexBinary = (): string => nativeBinary(findCodex());

/** The command that the user's own `codex` runs. npm's script tells Codex how to update itself. */
export function codexLauncher(): [string, ...string[]] {
  const found = findCodex();
  return found.endsWith(".js") ? [process.execPath, found] : [nativeBinary(found)];
}

function findCodex(): string {
  const names = process.platform === "win32" ? ["codex.exe", "codex.cmd"] : ["codex"];
  const onPath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => (folder ? names.map((name) => join(folder, name)) : []));
  const inCheckout = packagePath("node_modules", ".bin", names.at(-1) ?? "");
  const found = [process.env.TOKENX_CODEX, ...onPath, inCheckout].find(isExecutable);
  if (found) return realpathSync(found);
  throw new TokenXError(
    "codex_missing",
    "Codex is not on PATH. Install it (npm install -g @openai/codex), or set TOKENX_CODEX to its binary.",
  );
}

function isExecutable(path: string | undefined): path is string {
  if (!path || !existsSync(path)) return false;
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

const TARGETS: Record<string, string> = {
  linux: "unknown-linux-musl",
  darwin: "apple-darwin",
  win32: "pc-windows-msvc",
};

// npm's `codex` is a Node script around the binary; skipping it saves a Node start and a process.
function nativeBinary(launcher: string): string {
  if (!/\.(js|cmd)$/.test(launcher)) return launcher;
  const { platform, arch } = process;
  const script = launcher.endsWith(".cmd")
    ? join(dirname(launcher), "node_modules/@openai/codex/bin/codex.js")
    : launcher;
  const target = `${arch === "arm64" ? "aarch64" : "x86_64"}-${TARGETS[platform]}`;
  const file = platform === "win32" ? "codex.exe" : "codex";
  const inPackage = `@openai/codex-${platform}-${arch}/vendor/${target}/bin/${file}`;
  const folders = createRequire(script).resolve.paths("@openai/codex") ?? [];
  return folders.map((folder) => join(folder, inPackage)).find(existsSync) ?? launcher;
}

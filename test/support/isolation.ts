import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The `codex exec` processes that TokenX started in a world, with their watchdogs. */
export const callProcesses = (world) =>
  world.processes().filter(({ args }) => args.includes("--ephemeral"));

export function callFolders({ codexHome }) {
  const parent = join(codexHome, "tmp");
  return existsSync(parent) ? readdirSync(parent).filter((name) => /^tokenx-/.test(name)) : [];
}

/** The regular files under a folder that hold the text. */
export const filesHolding = (folder, text) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => readFileSync(path).includes(text));

/** A request's messages, as `[role, text]`. */
export const messagesOf = ({ body }) => body.input.map((item) => [item.role, item.content[0].text]);

/** Replaces TokenX's config, even with one that `config set` would refuse. */
export const writeConfig = ({ codexHome }, config) =>
  writeFileSync(join(codexHome, "tokenx/config.json"), JSON.stringify(config));

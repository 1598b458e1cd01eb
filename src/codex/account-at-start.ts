import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readVerbatim } from "../system/files.ts";
import { codexHome } from "../system/paths.ts";
import { readLoginFile, type SavedLogin } from "./login-file.ts";

/** A running thread keeps the provider and login that it began with, whatever the files say later. */
export interface AccountAtStart {
  /** The text of config.toml and of each profile, by path. */
  files: Map<string, string>;
  login: SavedLogin | undefined;
}

let noted: AccountAtStart | undefined;

/** Undefined in a process that lives for one event or command only. */
export const accountAtStart = (): AccountAtStart | undefined => noted;

/** For a process that starts together with Codex or with a thread. It parses no config. */
export function noteAccountAtStart(): void {
  if (noted) return;
  noted = { files: new Map(), login: readLoginFile() };
  try {
    for (const name of readdirSync(codexHome())) {
      const path = join(codexHome(), name);
      if (/(^|\.)config\.toml$/.test(name)) noted.files.set(path, readVerbatim(path));
    }
  } catch {
    // What could not be read counts as changed once it can be.
  }
}

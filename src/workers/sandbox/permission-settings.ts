import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, relative, sep } from "node:path";
import type { SettingFlags } from "../../codex/settings-args.ts";
import { TokenXError } from "../../domain/errors.ts";
import { WORKER_ID } from "../settings.ts";
import type { Access, Permissions } from "./permissions.ts";

// Codex reads a path that holds one of these as a pattern, and has no way to escape them.
export const GLOB = /[*?[\]]/;

/** The permissions as a profile of Codex's, for a run in the project. */
export function permissionSettings(
  { places, deniedGlobs, network }: Permissions,
  project: string,
): SettingFlags {
  const anywhere: Record<string, Access> = {};
  const inProject: Record<string, Access> = {};
  for (const glob of deniedGlobs) anywhere[glob] = "deny";
  for (const [place, access] of Object.entries(places)) {
    const fromProject = GLOB.test(place) && plainPathFrom(project, place);
    if (fromProject) inProject[fromProject] = access;
    else anywhere[GLOB.test(place) ? fromHome(place) : place] = access;
  }
  return {
    default_permissions: WORKER_ID,
    [`permissions.${WORKER_ID}`]: {
      filesystem: { ...anywhere, ":workspace_roots": inProject },
      network: { enabled: network },
    },
  };
}

function fromHome(place: string): string {
  const path = plainPathFrom(homedir(), place);
  if (path) return `~/${path}`;
  const message = `No job was run: Codex's sandbox cannot be given a rule for ${place}, whose name holds *, ?, [ or ].`;
  throw new TokenXError("path_unsupported", message);
}

const plainPathFrom = (folder: string, place: string): string | undefined =>
  [folder, realpathSync(folder)]
    .map((base) => relative(base, place) || ".")
    .find((path) => path.split(sep)[0] !== ".." && !isAbsolute(path) && !GLOB.test(path));

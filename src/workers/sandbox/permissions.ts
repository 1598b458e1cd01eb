import { join } from "node:path";
import type { CallMeta } from "../../codex/mcp-meta.ts";
import { TokenXError } from "../../domain/errors.ts";

export const SANDBOX_MODES = ["read-only", "workspace-write", "danger-full-access"] as const;
export type SandboxMode = (typeof SANDBOX_MODES)[number];

export type Access = "read" | "write" | "deny";

export interface Permissions {
  /** A place is an absolute path, or one of Codex's `:names`. */
  places: Record<string, Access>;
  deniedGlobs: string[];
  network: boolean;
}

export function permissionsFor(mode: SandboxMode, project: string): Permissions {
  if (mode === "read-only") return offline({ ":root": "read" });
  if (mode === "danger-full-access") {
    return { ...offline({ ":root": "write" }), network: true };
  }
  return offline({
    ":root": "read",
    [project]: "write",
    ":slash_tmp": "write",
    ":tmpdir": "write",
  });
}

/**
 * The caller's own file rules, or read-only when they cannot be read. The network stays off: `_meta`
 * does not tell which hosts the caller is confined to. An unconfined caller lends its project only.
 */
export function callerPermissions(meta: CallMeta, project: string): Permissions {
  const profile = meta["codex/sandbox-state"]?.permissionProfile as Profile | undefined;
  const files = profile?.type === "managed" ? profile.file_system : undefined;
  if (profile?.type === "disabled" || files?.type === "unrestricted") {
    return permissionsFor("workspace-write", project);
  }
  if (!files?.entries) return permissionsFor("read-only", project);
  const permissions = offline({});
  let isUnderstood = true;
  for (const { path, access: word } of files.entries) {
    const place = placeOf(path, project);
    const access = word === "read" || word === "write" ? word : "deny";
    if (place) permissions.places[place] = stricter(permissions.places[place], access);
    else if (access !== "deny") isUnderstood = false;
    else if (path.pattern) permissions.deniedGlobs.push(path.pattern);
    else throw new TokenXError("job_refused", UNKNOWN_DENIAL);
  }
  return isUnderstood ? permissions : readOnly(permissions);
}

const UNKNOWN_DENIAL =
  "TokenX refused this job: it cannot pass on a rule that hides files from you. Do the work yourself.";

/** Keeps what the profile hides. */
export function readOnly({ places, deniedGlobs }: Permissions): Permissions {
  const entries = Object.entries(places).map(([place, access]) => [
    place,
    stricter(access, "read"),
  ]);
  return { ...offline(Object.fromEntries(entries)), deniedGlobs };
}

export const hiding = (permissions: Permissions, paths: string[]): Permissions => ({
  ...permissions,
  places: { ...permissions.places, ...Object.fromEntries(paths.map((path) => [path, "deny"])) },
});

export const canWrite = ({ places }: Permissions): boolean =>
  Object.values(places).includes("write");

interface Profile {
  type: string;
  file_system?: { type: string; entries?: { path: WirePath; access: string }[] };
}

interface WirePath {
  path?: string;
  pattern?: string;
  value?: { kind: string; subpath?: string | null };
}

function placeOf({ path, value }: WirePath, project: string): string | undefined {
  if (!value) return path;
  if (value.kind === "project_roots") return join(project, value.subpath ?? "");
  const isKnown = ["root", "minimal", "tmpdir", "slash_tmp"].includes(value.kind);
  return isKnown ? `:${value.kind}` : undefined;
}

const STRICTEST_FIRST = ["deny", "read", "write"] as const;

const stricter = (a: Access | undefined, b: Access): Access =>
  STRICTEST_FIRST.find((access) => access === a || access === b) ?? b;

const offline = (places: Permissions["places"]): Permissions => ({
  places,
  deniedGlobs: [],
  network: false,
});

import { join } from "node:path";
import type { CallMeta } from "./mcp-meta.ts";

export const SANDBOX_MODES = ["read-only", "workspace-write", "danger-full-access"] as const;
export type SandboxMode = (typeof SANDBOX_MODES)[number];

type Access = "read" | "write" | "deny";

/** A permission profile as Codex's config spells it. A place is a path, a glob or a `:name`. */
export interface Permissions {
  filesystem: Record<string, Access>;
  network: { enabled: boolean };
}

export function permissionsFor(mode: SandboxMode, project: string): Permissions {
  if (mode === "read-only") return offline({ ":root": "read" });
  if (mode === "danger-full-access") {
    return { filesystem: { ":root": "write" }, network: { enabled: true } };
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
  const filesystem: Permissions["filesystem"] = {};
  let isUnderstood = true;
  for (const { path, access } of files.entries) {
    const place = placeOf(path, project);
    const known = access === "read" || access === "write" ? access : "deny";
    if (place === undefined) isUnderstood = false;
    else filesystem[place] = stricter(filesystem[place], known);
  }
  return isUnderstood ? offline(filesystem) : readOnly(offline(filesystem));
}

/** Keeps what the profile hides. */
export const readOnly = ({ filesystem }: Permissions): Permissions =>
  offline(
    Object.fromEntries(
      Object.entries(filesystem).map(([place, access]) => [place, stricter(access, "read")]),
    ),
  );

export const hiding = (permissions: Permissions, paths: string[]): Permissions => ({
  ...permissions,
  filesystem: {
    ...permissions.filesystem,
    ...Object.fromEntries(paths.map((path) => [path, "deny"])),
  },
});

export const canWrite = ({ filesystem }: Permissions): boolean =>
  Object.values(filesystem).includes("write");

interface Profile {
  type: string;
  file_system?: { type: string; entries?: { path: WirePath; access: string }[] };
}

interface WirePath {
  path?: string;
  pattern?: string;
  value?: { kind: string; subpath?: string | null };
}

function placeOf({ path, pattern, value }: WirePath, project: string): string | undefined {
  if (!value) return path ?? pattern;
  if (value.kind === "project_roots") return join(project, value.subpath ?? "");
  const isKnown = ["root", "minimal", "tmpdir", "slash_tmp"].includes(value.kind);
  return isKnown ? `:${value.kind}` : undefined;
}

const STRICTEST_FIRST = ["deny", "read", "write"] as const;

const stricter = (a: Access | undefined, b: Access): Access =>
  STRICTEST_FIRST.find((access) => access === a || access === b) ?? b;

const offline = (filesystem: Permissions["filesystem"]): Permissions => ({
  filesystem,
  network: { enabled: false },
});

import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { codexBinary } from "../../codex/binary.ts";
import {
  type CommandLine,
  findFlag,
  flagsNamed,
  settingKey,
  spell,
  type Word,
} from "../../codex/command-line.ts";
import { loadedLayers } from "../../codex/config-digest.ts";
import type { CodexConfig } from "../../codex/config-types.ts";
import { lastRow } from "../../codex/transcript/backward.ts";
import { valueAt } from "../../system/json.ts";

/** The fields of a request to open a thread that say what it may do. */
export interface ThreadPermissions {
  sandbox?: unknown;
  /** The name of a permission profile, in place of `sandbox`. */
  permissions?: unknown;
  approvalPolicy?: unknown;
  approvalsReviewer?: unknown;
}

const YOLO = ["yolo", "dangerously-bypass-approvals-and-sandbox"];
const SANDBOX_FLAGS = ["sandbox", "approve-for-me", ...YOLO];
const PERMISSION_FLAGS = ["ask-for-approval", ...SANDBOX_FLAGS];
const APPROVE_FOR_ME = {
  sandbox: "workspace-write",
  approvalPolicy: "on-request",
  approvalsReviewer: "auto_review",
};
const USAGE_ERROR = 2;
const SANDBOX_KEY = /^(sandbox_|(default_)?permissions|network)/;
const ROOTS_KEY = /^sandbox_workspace_write(\.writable_roots)?$/;

/** Remote mode refuses more writable folders, and any permission for a thread that it reopens. */
export function refusedPermissions(line: CommandLine): Word[] {
  const reopens = line.command.length > 0;
  const isRefused = (key: string): boolean =>
    ROOTS_KEY.test(key) || (reopens && (SANDBOX_KEY.test(key) || key.startsWith("approval")));
  return [
    ...flagsNamed(line, "add-dir", ...(reopens ? PERMISSION_FLAGS : [])),
    ...flagsNamed(line, "config").filter((word) => isRefused(settingKey(word))),
  ];
}

/** The permissions that the flags name. `--approve-for-me` is for the first thread only. */
export function permissionsByFlag(line: CommandLine, isFirst: boolean): ThreadPermissions {
  const inForce = { ...line, flags: line.flags.filter((word) => !isOverruled(word, line)) };
  if (findFlag(inForce, ...YOLO)) return { sandbox: "danger-full-access", approvalPolicy: "never" };
  const [sandbox, approvalPolicy] = ["sandbox", "ask-for-approval"].map(
    (name) => findFlag(inForce, name)?.value,
  );
  const preset = isFirst && findFlag(line, "approve-for-me") ? APPROVE_FOR_ME : {};
  return overrule<ThreadPermissions>(preset, { sandbox, approvalPolicy });
}

/** Clears the parts of the first thread's permissions that no flag names. */
export function leftToConfig(line: CommandLine): ThreadPermissions {
  const { sandbox, approvalPolicy, approvalsReviewer } = permissionsByFlag(line, true);
  return {
    ...(!sandbox && { sandbox: null, permissions: null }),
    ...(!approvalPolicy && { approvalPolicy: null }),
    ...(!approvalsReviewer && { approvalsReviewer: null }),
  };
}

/** A flag after `resume` or `fork` takes the place of one before it, such as an alias's. */
function isOverruled({ flag = "", places: [place = 0] }: Word, line: CommandLine): boolean {
  const [command = 0] = line.command[0]?.places ?? [];
  const rivals = flag === "ask-for-approval" ? ["approve-for-me"] : SANDBOX_FLAGS;
  return place < command && (findFlag(line, ...rivals)?.places[0] ?? 0) > command;
}

/** Codex judges the flags that its UI is not given. With no terminal, it gets no further than that. */
export function hasWrongPermissions(line: CommandLine): boolean {
  const flags = flagsNamed(line, ...PERMISSION_FLAGS);
  if (line.command.length === 0 || flags.length === 0) return false;
  const words = [...flags, ...line.command].sort(
    ({ places: [a = 0] }, { places: [b = 0] }) => a - b,
  );
  return spawnSync(codexBinary(), spell(line, words), { stdio: "ignore" }).status === USAGE_ERROR;
}

/** What the config comes to, for each part of the permissions that a `-c` bears on. */
export function permissionsBySetting(line: CommandLine, codex: CodexConfig): ThreadPermissions {
  const keys = settingKeys(line);
  const { approvalPolicy, ...sandbox } = configuredPermissions(codex);
  return {
    ...(keys.some((key) => SANDBOX_KEY.test(key)) && sandbox),
    ...(keys.some((key) => key.startsWith("approval_policy")) && { approvalPolicy }),
    ...(keys.includes("approvals_reviewer") && {
      approvalsReviewer: codex.config.approvals_reviewer,
    }),
  };
}

/** Those of a new thread. Plain `codex fork` starts with them, and remote mode with the parent's. */
export function configuredPermissions(codex: CodexConfig): ThreadPermissions {
  const { config, requirements } = codex;
  const allowed = (usual: string, list: unknown): unknown =>
    Array.isArray(list) && !list.includes(usual) ? list[0] : usual;
  const approvalPolicy =
    config.approval_policy ?? allowed("on-request", requirements.allowedApprovalPolicies);
  const permissions = permissionProfileOf(codex);
  if (permissions) return { permissions, approvalPolicy };
  const sandbox =
    config.sandbox_mode ?? allowed("workspace-write", requirements.allowedSandboxModes);
  return { sandbox, approvalPolicy };
}

/** The name of the permission profile in force, unless a stronger layer sets `sandbox_mode`. */
export const permissionProfileOf = (codex: CodexConfig): unknown =>
  loadedLayers(codex).find(({ config }) => config.default_permissions ?? config.sandbox_mode)
    ?.config.default_permissions;

interface SavedSettings {
  active_permission_profile?: { id: string } | null;
  permission_profile?: { type: string; file_system?: { entries?: { access: string }[] } };
}

/** The sandbox that a thread keeps. A resumed one in plain workspace-write follows the config. */
export function savedSandbox(
  transcript: string | null | undefined,
  isFork: boolean,
): ThreadPermissions {
  type Row = SavedSettings & { thread_settings?: SavedSettings };
  const row = lastRow<Row>(transcript, ["turn_context", "thread_settings_applied"]);
  const { active_permission_profile: named, permission_profile: saved } =
    row?.thread_settings ?? row ?? {};
  if (named) return { permissions: named.id };
  if (saved?.type === "disabled") return { sandbox: "danger-full-access" };
  const entries = saved?.file_system?.entries;
  if (entries?.every(({ access }) => access !== "write")) return { sandbox: "read-only" };
  return entries && isFork ? { sandbox: "workspace-write" } : {};
}

/** The parts that `stronger` names take the place of those in `weaker`. */
export function overrule<Weaker extends ThreadPermissions>(
  weaker: Weaker,
  stronger: ThreadPermissions,
): Weaker {
  const named = Object.entries(stronger).filter(([, value]) => value !== undefined);
  const hasSandbox = stronger.sandbox ?? stronger.permissions;
  const cleared = hasSandbox ? { sandbox: undefined, permissions: undefined } : {};
  return { ...weaker, ...cleared, ...Object.fromEntries(named) };
}

export const namesRoots = (line: CommandLine): boolean =>
  !!findFlag(line, "add-dir") || settingKeys(line).some((key) => ROOTS_KEY.test(key));

/** The writable folders of a thread in `cwd`. Those of `--add-dir` are found from `start`. */
export function workspaceRoots(
  line: CommandLine,
  codex: CodexConfig,
  start: string,
  cwd: string,
): string[] {
  const added = flagsNamed(line, "add-dir").map(({ value }) => resolve(start, value));
  const listed = valueAt(codex.config, ["sandbox_workspace_write", "writable_roots"]) as string[];
  const configured = (!permissionProfileOf(codex) && listed) || [];
  return [...new Set([cwd, ...added, ...configured].map((root) => resolve(cwd, root)))];
}

/** Whether Codex will refuse `--add-dir`, as it does in a read-only sandbox. */
export function isReadOnly(line: CommandLine, codex: CodexConfig): boolean {
  const chosen = overrule(configuredPermissions(codex), permissionsByFlag(line, true));
  return chosen.sandbox === "read-only" || chosen.permissions === ":read-only";
}

const settingKeys = (line: CommandLine): string[] => flagsNamed(line, "config").map(settingKey);

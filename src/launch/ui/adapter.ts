import type { Message } from "../../codex/app-server/protocol.ts";
import { type CommandLine, findFlag } from "../../codex/command-line.ts";
import { profilePath } from "../../codex/config-stamp.ts";
import type { CodexConfig } from "../../codex/config-types.ts";
import { trustOf } from "../../codex/project-trust.ts";
import { settingFlags } from "../../codex/run.ts";
import type { Table } from "../../system/merge.ts";
import type { OpeningFacts, OpenRequest } from "../relay/opening.ts";
import type { Adapter } from "../relay/session.ts";
import {
  configuredPermissions,
  leftToConfig,
  namesRoots,
  overrule,
  permissionProfileOf,
  permissionsByFlag,
  permissionsBySetting,
  refusedPermissions,
  savedSandbox,
  type ThreadPermissions,
  workspaceRoots,
} from "./permissions.ts";
import { withProfile } from "./profile.ts";
import { answerWithProfile } from "./profile-answers.ts";

type Params = OpenRequest &
  ThreadPermissions & { runtimeWorkspaceRoots?: string[] | null | undefined };

const PERMISSION_FIELDS = ["approvalPolicy", "approvalsReviewer", "sandboxPolicy", "permissions"];

/**
 * Gives the UI's threads what remote mode refuses or drops of this command line. `folder` is where
 * its paths start, and `onFirstThread` gets the id of the first thread that the UI opens.
 */
export function adapterFor(
  line: CommandLine,
  folder: string,
  onFirstThread?: (id: string) => void,
): Adapter {
  const flags = settingFlags(line);
  const file = profilePath(flags);
  const withholdsFlags = line.command.length > 0 && refusedPermissions(line).length > 0;
  let isFirst = true;
  /** What the user last chose in /permissions, which then takes the place of the flags. */
  let chosen: ThreadPermissions | undefined;

  /** What to lay over the UI's own request, the weakest first. */
  function permissionsOf({ method, codex, earlier }: OpeningFacts): ThreadPermissions[] {
    const isFork = method === "thread/fork";
    // A profile's sandbox would count as an order to replace the thread's own.
    const kept = file ? savedSandbox(earlier?.path, isFork) : {};
    if (isFork && !isFirst) return [kept];
    const isNew = method === "thread/start";
    // Remote mode asks for the nearest sandbox mode, and so loses a permission profile's rules.
    const named = { permissions: chosen ? chosen.permissions : permissionProfileOf(codex) };
    const usual = isFork ? configuredPermissions(codex) : isNew ? named : kept;
    if (chosen) return [usual];
    const byFlag = permissionsByFlag(line, isFirst);
    if (withholdsFlags) return [usual, permissionsBySetting(line, codex), byFlag];
    // A UI that has the flags applies them to a new thread itself.
    return isNew ? (byFlag.sandbox ? [] : [usual]) : [usual, byFlag];
  }

  return {
    adaptOpening(asked: Params, facts) {
      const { method, codex, cwd } = facts;
      const isNew = method === "thread/start";
      const config = file && withProfile(asked.config ?? {}, codex, isNew);
      const params = config ? { ...asked, config } : asked;
      // The UI's hidden threads, such as a title's, have permissions of their own.
      if (isNew && asked.ephemeral) return params;
      // Codex drops the folders of a resumed thread when -C is given.
      const hasRoots = namesRoots(line) || (method === "thread/resume" && findFlag(line, "cd"));
      const roots = hasRoots && { runtimeWorkspaceRoots: workspaceRoots(line, codex, folder, cwd) };
      // The UI read its config before the trust prompt, so the server's own reading has to count.
      const stale = isNew && isFirst && leftToConfig(line);
      return permissionsOf(facts).reduce<Params>(overrule, { ...params, ...roots, ...stale });
    },
    onOpened({ thread }) {
      if (isFirst) onFirstThread?.(thread.id);
      isFirst = false;
    },
    answer(message, request) {
      const asked = message as Message<unknown> as Message<Table>;
      const { method, params = {} } = asked;
      if (method === "thread/settings/update" && PERMISSION_FIELDS.some((name) => params[name])) {
        chosen = { permissions: params.permissions ?? undefined };
      }
      const answer = file && answerWithProfile(asked, request, { cwd: folder, flags, file });
      const { cwd } = params;
      if (method !== "config/read" || typeof cwd !== "string") return answer || undefined;
      return (answer || request(method, params)).then((reply) => withTrust(reply as Reply, cwd));
    },
  };
}

type Reply = Pick<CodexConfig, "config">;

/** Remote mode knows only a folder's own trust, and would ask again in a subfolder or a worktree. */
function withTrust(reply: Reply, cwd: string): Reply {
  const { config } = reply;
  const trust_level = trustOf(config, cwd);
  const projects = { ...config.projects, ...(trust_level && { [cwd]: { trust_level } }) };
  return { ...reply, config: { ...config, projects } };
}

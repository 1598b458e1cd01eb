import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import type { ConfigValues } from "../../codex/config-types.ts";
import { trustOf } from "../../codex/project-trust.ts";
import { TokenXError } from "../../domain/errors.ts";
import { valueAt } from "../../system/json.ts";
import { codexHome } from "../../system/paths.ts";

// Remote mode refuses `--worktree`, so this makes the checkout with the git commands that Codex uses.

export interface Worktree {
  /** The counterpart of the source folder. */
  folder: string;
  /** Records the thread that owns it, as Codex's worktree browser and its app expect. */
  bind(threadId: string): void;
  isBound(): boolean;
  root: string;
}

/** A detached checkout of HEAD. Undefined where Codex would refuse to make one. */
export function createWorktree(source: string, config: ConfigValues): Worktree | undefined {
  const pool = valueAt(config, ["desktop", "git-worktree-root"]) ?? join(codexHome(), "worktrees");
  const repository = tryGit(source, "rev-parse", "--show-toplevel");
  const commit = repository && tryGit(source, "rev-parse", "--verify", "HEAD^{commit}");
  if (!commit || typeof pool !== "string" || !isAbsolute(pool)) return undefined;
  if (trustOf(config, source) === "untrusted") return undefined;

  const root = join(makeBucket(pool), basename(repository));
  const folder = join(root, relative(repository, realpathSync(source)));
  const pathOf = (name: string): string =>
    git(root, ["rev-parse", "--path-format=absolute", "--git-path", name]);
  try {
    git(repository, ["worktree", "add", "--detach", "--no-checkout", root, commit]);
    git(root, ["config", "--file", pathOf("config.worktree"), "core.worktree", root]);
    const reset = ["--work-tree=.", "reset", "--hard", "--no-recurse-submodules", commit];
    git(root, reset, withoutFilters(root));
    if (!existsSync(folder)) throw failure(`${source} is not in the repository's HEAD commit.`);
  } catch (error) {
    tryGit(repository, "worktree", "remove", "--force", root);
    rmSync(dirname(root), { recursive: true, force: true });
    throw error;
  }
  const record = pathOf("codex-thread.json");
  return {
    folder,
    root,
    bind: (ownerThreadId) =>
      writeFileSync(record, JSON.stringify({ version: 1, ownerThreadId }), { mode: 0o600 }),
    isBound: () => existsSync(record),
  };
}

function makeBucket(pool: string): string {
  for (;;) {
    const bucket = join(pool, randomBytes(2).toString("hex"));
    // Undefined if the folder was there already.
    if (mkdirSync(bucket, { recursive: true })) return bucket;
  }
}

/** A repository that is not trusted yet must run no hook, filter or monitor of its own. */
const NO_PROGRAMS = [
  ...["safe.bareRepository=explicit", "core.hooksPath=/dev/null", "core.fsmonitor="],
  ...["attr.tree=", "core.attributesFile="],
].flatMap((setting) => ["-c", setting]);

function withoutFilters(root: string): NodeJS.ProcessEnv {
  const keys = tryGit(root, "config", "--null", "--name-only", "--get-regexp", "^filter\\.") ?? "";
  const settings = [...new Set(keys.match(/[^\0]+(?=\.\w+\0)/g))].flatMap((filter) => [
    ...["process", "clean", "smudge"].map((key) => [`${filter}.${key}`, ""]),
    [`${filter}.required`, "false"],
  ]);
  return Object.fromEntries([
    ["GIT_CONFIG_COUNT", String(settings.length)],
    ...settings.flatMap(([key, value], place) => [
      [`GIT_CONFIG_KEY_${place}`, key],
      [`GIT_CONFIG_VALUE_${place}`, value],
    ]),
  ]);
}

/** These would point git at another repository, as they do inside a git hook. */
const REPOSITORY_VARIABLE =
  /^GIT_(DIR|\w*(WORK_TREE|COMMON_DIR|OBJECT\w*|_FILE)|CONFIG(_PARAMETERS|_COUNT)?|PREFIX|NAMESPACE|CEILING_DIRECTORIES|REPLACE_REF_BASE)$/;

function git(cwd: string, args: string[], variables: NodeJS.ProcessEnv = {}): string {
  const kept = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLE.test(name));
  const quiet = { GIT_TERMINAL_PROMPT: "0", GIT_LFS_SKIP_SMUDGE: "1" };
  const env = { ...Object.fromEntries(kept), ...quiet, ...variables };
  const done = spawnSync("git", [...NO_PROGRAMS, ...args], { cwd, env, encoding: "utf8" });
  if (done.status !== 0) throw failure(done.error?.message ?? done.stderr.trim());
  return done.stdout.replace(/\n$/, "");
}

function tryGit(cwd: string, ...args: string[]): string | undefined {
  try {
    return git(cwd, args);
  } catch {
    return undefined;
  }
}

const failure = (cause: string): TokenXError =>
  new TokenXError("worktree", `Cannot create the worktree: ${cause}`);

import { loginId, readLoginFile } from "./login-file.ts";
import type { CodexRun } from "./run.ts";
import { transcriptPaths } from "./transcript/files.ts";
import { readThreadMeta, type ThreadMeta } from "./transcript/meta.ts";

/** Whose quota a run uses up. */
export interface PlanAccount {
  /** For the store to hash. It holds no secret. */
  id: string;
  provider: string;
  /** The ids of a ChatGPT login; empty without one. */
  login: string;
  /** The login has not changed since then. */
  since: number;
}

export function planAccount(run: CodexRun): PlanAccount {
  const meta = readThreadMeta(run.transcript);
  const provider = run.provider ?? providerInMeta(meta);
  const { login, since } = provider === BUILT_IN ? loginOf(run, meta) : NO_LOGIN;
  return { id: `${provider} ${login}`, provider, login, since };
}

/** Whether what a thread did at that time went on this account. */
export function isOnAccount(account: PlanAccount, thread: ThreadOwner, at: number): boolean {
  if (thread.provider !== account.provider) return false;
  if (account.provider !== BUILT_IN || !thread.login || thread.login === account.login) return true;
  // Another login's thread can be resumed, but a Codex that was running already keeps its own.
  return Math.min(at, performance.timeOrigin) >= account.since;
}

export type ThreadOwner = Pick<PlanAccount, "provider" | "login">;

/** Who began the thread. Older transcripts name no login. */
export function ownerOf(meta: MetaWithCreator | undefined): ThreadOwner {
  const login = loginId(meta?.creator_account_id, meta?.creator_user_id);
  return { provider: providerInMeta(meta), login };
}

type MetaWithCreator = ThreadMeta & { creator_account_id?: string; creator_user_id?: string };
type Login = Pick<PlanAccount, "login" | "since">;

const BUILT_IN = "openai";
const NO_LOGIN: Login = { login: "", since: Infinity };

const providerInMeta = (meta: ThreadMeta | undefined): string => meta?.model_provider ?? BUILT_IN;

function loginOf(run: CodexRun, meta: ThreadMeta | undefined): Login {
  const { login } = ownerOf(meta);
  // `codex exec` prefers this key to the login.
  if (process.env.CODEX_API_KEY && !run.appServer && !login) return NO_LOGIN;
  const saved = readLoginFile();
  if (saved) return saved.login ? saved : NO_LOGIN;
  // A login in the system's keyring is known only by the threads that it began.
  if (meta) return { ...NO_LOGIN, login };
  const [newest] = transcriptPaths({ archived: false });
  return { ...NO_LOGIN, login: ownerOf(readThreadMeta(newest)).login };
}

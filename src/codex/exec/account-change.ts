import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse } from "smol-toml";
import { readVerbatim } from "../../system/files.ts";
import { valueAt } from "../../system/json.ts";
import { codexHome } from "../../system/paths.ts";
import { accountAtStart } from "../account-at-start.ts";
import { profilePath } from "../config-stamp.ts";
import type { HostProcess } from "../host-process.ts";
import { readLoginFile } from "../login-file.ts";
import { ownerOf } from "../plan-account.ts";
import { type CodexRun, isAccountKey } from "../run.ts";
import { readThreadMeta } from "../transcript/meta.ts";

/** Whether the files now lead to another provider or address than the running thread has. */
export function providerHasChanged(flags: string[], providerId: string): boolean {
  const start = accountAtStart();
  if (!start) return false;
  return [join(codexHome(), "config.toml"), profilePath(flags) ?? []].flat().some((path) => {
    const [before, now] = [start.files.get(path) ?? "", readVerbatim(path)];
    if (before === now) return false;
    return !isDeepStrictEqual(accountIn(before, providerId), accountIn(now, providerId));
  });
}

/** A renewed token is the same login, and so is the first one that a user makes in a running Codex. */
export function loginHasChanged(): boolean {
  const before = accountAtStart()?.login;
  const now = before && readLoginFile();
  return before?.login !== now?.login || before?.apiKey !== now?.apiKey;
}

/** The daemon or an editor's Codex also gives new threads the login that it read at its start. */
export function hostHasOtherLogin(host: HostProcess, transcript: CodexRun["transcript"]): boolean {
  const saved = readLoginFile();
  if (!saved || !(saved.since > host.startedAt() + START_TOLERANCE_MS)) return false;
  // A renewed token is written too, so for a ChatGPT login the thread's creator decides.
  const creator = ownerOf(readThreadMeta(transcript)).login;
  return !saved.login || (creator !== "" && creator !== saved.login);
}

/** Linux gives a start in hundredths of a second, and `ps` in seconds. */
const START_TOLERANCE_MS = process.platform === "linux" ? 30 : 1_000;

/** A text that is no TOML stands for itself, since the parser's message would quote it. */
function accountIn(text: string, providerId: string): unknown {
  try {
    const { model_providers, model_provider, ...rest } = parse(text, { integersAsBigInt: true });
    const others = Object.entries(rest).filter(([key]) => isAccountKey(key));
    return [model_provider, valueAt(model_providers, [providerId]), new Map(others)];
  } catch {
    return text;
  }
}

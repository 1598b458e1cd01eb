import { renewExpiredLogin } from "../codex/login-renewal.ts";
import { loadConfig } from "../config/load.ts";
import { type Context, openContext } from "../turn/context.ts";
import { hasProjectSettings } from "../turn/project.ts";

/** A command works in this folder, for a Codex that is started with no flags. */
export async function openCommandContext(): Promise<Context> {
  // A command names a broken config under `TOKENX_OFF` too.
  loadConfig();
  const cwd = process.cwd();
  // Only then is Codex asked, which on a business account takes a valid login.
  if (hasProjectSettings(cwd)) await renewExpiredLogin();
  return openContext({ cwd, flags: [] }, false);
}

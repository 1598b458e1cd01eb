import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { cachedByFile } from "../system/files.ts";
import { codexHome } from "../system/paths.ts";

/** What Codex's auth.json says of the login. */
export interface SavedLogin {
  /** The ids of a ChatGPT login; empty for an API key. */
  login: string;
  /** A secret: it is only compared, in memory. */
  apiKey?: string | undefined;
  /** When the file was last written. */
  since: number;
  expiresAt: number;
}

export const loginId = (account?: string, user?: string): string =>
  account ? `${account} ${user}` : "";

/** Undefined without a login, and for one in the system's keyring. */
export const readLoginFile: () => SavedLogin | undefined = cachedByFile(
  () => join(codexHome(), "auth.json"),
  (path) => {
    try {
      const { auth_mode: mode, tokens, OPENAI_API_KEY } = JSON.parse(readFileSync(path, "utf8"));
      const since = statSync(path).mtimeMs;
      if (!tokens || mode === "apikey") {
        return { login: "", apiKey: OPENAI_API_KEY, since, expiresAt: Infinity };
      }
      const ids = claimsOf(tokens.id_token)["https://api.openai.com/auth"] ?? {};
      const account = tokens.account_id ?? ids.chatgpt_account_id;
      return {
        login: loginId(account, ids.chatgpt_user_id ?? ids.user_id),
        since,
        expiresAt: (claimsOf(tokens.access_token).exp ?? Infinity) * 1000,
      };
    } catch {
      return undefined;
    }
  },
);

interface Claims {
  exp?: number;
  "https://api.openai.com/auth"?: Record<string, string | undefined>;
}

const claimsOf = (token: string): Claims =>
  JSON.parse(Buffer.from(token.split(".")[1] ?? "", "base64url").toString() || "{}");

/**
 * The environment for a Codex that TokenX starts and may end. A ChatGPT refresh token is good
 * once, so a process that dies while it renews the login, or races another, logs the user out.
 * Ours get an address that is no URL: they use the login as it is, and the user's Codex renews it.
 */
export const withoutTokenRefresh = (env: NodeJS.ProcessEnv = process.env): NodeJS.ProcessEnv => ({
  ...env,
  CODEX_REFRESH_TOKEN_URL_OVERRIDE: "never",
});

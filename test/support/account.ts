import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";

const ACCOUNT_ID = "account-1";
const DAY = 86_400;

const now = () => Math.floor(Date.now() / 1000);
const json = (value, status = 200) => ({ status, body: JSON.stringify(value) });
const jwt = (claims) =>
  [{ alg: "none" }, claims, "unsigned"]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");

/**
 * A ChatGPT account: its login in auth.json, and the backend's answers apart from the model's.
 * A test may change these at any time:
 * - `models(list)` returns the models that the plan offers. Codex keeps them in models_cache.json.
 * - `bundle` is `{ config, requirements }`, a business plan's TOML.
 * - `usage` is the `rate_limit` of the usage endpoint.
 * - `onRefresh()` is awaited after a refresh token is spent, and before the new one is sent.
 * `refreshes` lists each attempt, as "renewed" or "reused".
 */
export function createAccount({
  codex,
  codexHome,
  plan = "plus",
  models = (list) => list,
  bundle = {},
}) {
  const path = join(codexHome, "auth.json");
  let generation = 0;
  const refreshToken = () => `refresh-${generation}`;
  const tokens = (seconds) => {
    const claims = {
      email: "user@example.com",
      exp: now() + seconds,
      generation,
      "https://api.openai.com/auth": {
        chatgpt_account_id: ACCOUNT_ID,
        chatgpt_user_id: "user-1",
        chatgpt_plan_type: plan,
      },
    };
    return { id_token: jwt(claims), access_token: jwt(claims), refresh_token: refreshToken() };
  };
  const logIn = (seconds) => {
    const auth = {
      auth_mode: "chatgpt",
      last_refresh: new Date().toISOString(),
      tokens: { ...tokens(seconds), account_id: ACCOUNT_ID },
    };
    fs.writeFileSync(path, JSON.stringify(auth), { mode: 0o600 });
  };
  const layers = (contents) => ({
    enterprise_managed: contents ? [{ id: "company", name: "Company", contents }] : [],
  });

  const endpoints = {
    "/backend-api/wham/accounts/check": ({ headers }) =>
      json({
        accounts: [
          {
            id: ACCOUNT_ID,
            workspace_backend_origin: `https://${headers.host}`,
            account_routing_override: "NO_CONSTRAINT",
          },
        ],
      }),
    "/backend-api/codex/models": () =>
      json({ models: account.models(bundledModels(codex, codexHome)) }),
    "/backend-api/wham/usage": () => json({ plan_type: plan, rate_limit: account.usage }),
    "/backend-api/wham/config/bundle": () =>
      json({
        config_toml: layers(account.bundle.config),
        requirements_toml: layers(account.bundle.requirements),
      }),
    async "/oauth/token"({ text }) {
      const isFresh = text.match(/refresh-\d+/)?.[0] === refreshToken();
      account.refreshes.push(isFresh ? "renewed" : "reused");
      if (!isFresh) return json({ error: { code: "refresh_token_reused" } }, 401);
      generation++;
      const renewed = tokens(10 * DAY);
      await account.onRefresh?.();
      return json(renewed);
    },
  };

  const account = {
    id: ACCOUNT_ID,
    models,
    bundle,
    usage: {
      allowed: true,
      limit_reached: false,
      primary_window: {
        used_percent: 10,
        limit_window_seconds: 18_000,
        reset_after_seconds: 9000,
        reset_at: now() + 9000,
      },
    },
    refreshes: [],
    /** Leaves the access token so little time that the next Codex to start renews it. */
    nearlyExpire: () => logIn(120),
    /** Whether the refresh token on disk is the one that the server would still take. */
    isLoggedIn: () =>
      JSON.parse(fs.readFileSync(path, "utf8")).tokens?.refresh_token === refreshToken(),
    answer: (arrival) => endpoints[arrival.path]?.(arrival),
  };
  logIn(10 * DAY);
  bundledModels(codex, codexHome);
  return account;
}

let catalog = "";

function bundledModels(codex, codexHome) {
  if (!catalog) {
    const home = fs.mkdtempSync(join(codexHome, "../catalog-"));
    const env = { PATH: process.env.PATH, HOME: home, CODEX_HOME: home };
    const options = { env, cwd: home, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 26 };
    catalog = execFileSync(codex, ["debug", "models", "--bundled"], options);
    fs.rmSync(home, { recursive: true });
  }
  return JSON.parse(catalog).models;
}

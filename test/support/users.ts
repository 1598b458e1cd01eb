import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { createAccount } from "./account.ts";
import { startModelServer } from "./model-server.ts";

export const API_KEY = "test-key-7c1e90";

/** Each starts its user's server, and gives what their config.toml and environment need. */
export const USERS = {
  chatgpt: loggedIn,

  managed: (options) => loggedIn({ plan: "business", ...options }),

  async apiKey({ script, webSocket, root, codexHome }) {
    const { tls, env } = throwawayAuthority(root);
    const server = await startModelServer(script, { tls, webSocket });
    const auth = { auth_mode: "apikey", OPENAI_API_KEY: API_KEY };
    fs.writeFileSync(join(codexHome, "auth.json"), JSON.stringify(auth), { mode: 0o600 });
    return { server, env, toml: `openai_base_url = "${server.url}"` };
  },

  async azure({ script }) {
    const server = await startModelServer(script);
    const settings = 'env_key = "AZURE_OPENAI_API_KEY"\nquery_params = { api-version = "preview" }';
    return {
      server,
      env: { AZURE_OPENAI_API_KEY: API_KEY },
      toml: 'model_provider = "azure"',
      tables: providerTable("azure", "Azure", `${server.origin}/openai/v1`, settings),
    };
  },

  async gateway({ script, codexHome, providerName = "mock" }) {
    const server = await startModelServer(script);
    const settings = "request_max_retries = 0\nstream_max_retries = 0";
    return {
      server,
      env: { CODEX_HOME: codexHome },
      toml: 'model_provider = "mock"',
      tables: providerTable("mock", providerName, server.url, settings),
    };
  },
};

export const providerTable = (id, name, url, settings) => `[model_providers.${id}]
name = "${name}"
base_url = "${url}"
wire_api = "responses"
${settings}
`;

async function loggedIn({ script, webSocket, root, ...options }) {
  const { tls, env } = throwawayAuthority(root);
  const account = createAccount(options);
  const server = await startModelServer(script, { tls, webSocket, intercept: account.answer });
  return {
    server,
    account,
    env: { ...env, CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${server.origin}/oauth/token` },
    toml: `chatgpt_base_url = "${server.origin}/backend-api"
openai_base_url = "${server.origin}/backend-api/codex"`,
  };
}

let certificates = null;

/** A certificate for loopback, made once a process, and the variable that makes Codex trust it. */
function throwawayAuthority(root) {
  certificates ??= makeCertificates(join(root, "keys"));
  const path = join(root, "ca.pem");
  fs.writeFileSync(path, certificates.authority);
  return { tls: certificates.tls, env: { CODEX_CA_CERTIFICATE: path } };
}

function makeCertificates(cwd) {
  fs.mkdirSync(cwd);
  const read = (name) => fs.readFileSync(join(cwd, name));
  const make = (name, extra) => {
    const args = `req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2
      -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${extra}`;
    execFileSync("openssl", args.split(/\s+/), { cwd, stdio: "pipe" });
  };
  make("ca", "-addext basicConstraints=critical,CA:TRUE");
  make("server", "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1");
  const made = {
    authority: read("ca.pem"),
    tls: { key: read("server.key"), cert: read("server.pem") },
  };
  fs.rmSync(cwd, { recursive: true });
  return made;
}

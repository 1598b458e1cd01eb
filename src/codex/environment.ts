import type { ProviderValues } from "./config-types.ts";

const names = (text: string): string[] => text.split(/\s+/);

const OPENAI_ACCOUNT = names(`OPENAI_API_KEY OPENAI_BASE_URL OPENAI_ORGANIZATION OPENAI_PROJECT
  CODEX_API_KEY CODEX_ACCESS_TOKEN OPENAI_FEDERATION_RULE_ID OPENAI_IDENTITY_TOKEN_FILE
  OPENAI_IDENTITY_TOKEN_SOURCE OPENAI_SPIFFE_ID OPENAI_WORKLOAD_IDENTITY_CONTEXT
  SPIFFE_ENDPOINT_SOCKET`);

const CLOUD_ACCOUNT = names(`AWS_PROFILE AWS_DEFAULT_PROFILE AWS_REGION AWS_DEFAULT_REGION
  AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_BEARER_TOKEN_BEDROCK AWS_ACCOUNT_ID
  AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE AWS_LOGIN_CACHE_DIRECTORY AWS_ROLE_ARN
  AWS_ROLE_SESSION_NAME AWS_WEB_IDENTITY_TOKEN_FILE AWS_CONTAINER_CREDENTIALS_FULL_URI
  AWS_CONTAINER_CREDENTIALS_RELATIVE_URI AWS_CONTAINER_AUTHORIZATION_TOKEN
  AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE AWS_EC2_METADATA_DISABLED AWS_ENDPOINT_URL AWS_CA_BUNDLE
  AWS_USE_FIPS_ENDPOINT GOOGLE_APPLICATION_CREDENTIALS GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_LOCATION
  CLOUDSDK_CONFIG CODEX_OSS_BASE_URL CODEX_OSS_PORT`);

const MACHINE = names(`HTTPS_PROXY HTTP_PROXY ALL_PROXY NO_PROXY https_proxy http_proxy all_proxy
  no_proxy CODEX_CA_CERTIFICATE SSL_CERT_FILE CODEX_SQLITE_HOME DBUS_SESSION_BUS_ADDRESS
  XDG_RUNTIME_DIR`);

/** Codex starts an MCP server with a nearly empty environment, and our own calls need these. */
export const CODEX_VARIABLES = [...OPENAI_ACCOUNT, ...CLOUD_ACCOUNT, ...MACHINE];

export const providerVariables = (providers: ProviderValues[]): string[] =>
  providers.flatMap(({ env_key, env_http_headers }) => [
    ...(env_key ? [env_key] : []),
    ...Object.values(env_http_headers ?? {}),
  ]);

/** The variables that choose the account at this provider. A built-in one has no definition. */
export function accountVariables(id: string, provider: ProviderValues = {}): string[] {
  const isCloud = id !== "openai" && (!provider.base_url || provider.aws || provider.gcp);
  return [
    ...(usesLogin(id, provider) ? OPENAI_ACCOUNT : []),
    ...(isCloud ? CLOUD_ACCOUNT : []),
    ...providerVariables([provider]),
  ];
}

export const usesLogin = (id: string, provider: ProviderValues = {}): boolean =>
  id === "openai" || provider.requires_openai_auth === true;

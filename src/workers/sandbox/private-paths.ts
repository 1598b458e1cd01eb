import { join } from "node:path";
import { codexHome } from "../../system/paths.ts";

const NAMES =
  "auth.json .credentials.json .env config.toml history.jsonl shell_snapshots sessions archived_sessions";

/** Where Codex keeps logins, copies of the user's environment, and past conversations. */
export const codexPrivatePaths = (): string[] =>
  NAMES.split(" ").map((name) => join(codexHome(), name));

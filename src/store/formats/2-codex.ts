export const CODEX_TABLES = "";

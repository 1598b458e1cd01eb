#!/usr/bin/env node
// CommonJS, and a bundle for each entry that Codex waits on: both save start-up time.
const { load, loadAll, renewBytecode } = require("./bundle.js");

const [command, ...rest] = process.argv.slice(2);
const asksForHelp = rest.length === 1 && (rest[0] === "--help" || rest[0] === "-h");

// `tokenx codex` stands in for `codex` in an alias, so even its --help is Codex's.
const launches =
  command === "codex" || ((command === "exec" || command === "app-server") && !asksForHelp);

if (process.argv.includes("--tokenx-probe") || (launches && process.env.TOKENX_PROBE)) {
  // Another TokenX is looking for Codex, and must not take a wrapper around this one for it.
  console.log("tokenx");
} else if (command === "--tokenx-check") {
  // The stand-in runs plain Codex unless this gets to its end.
  loadAll();
  openSqlite();
  console.log(__filename);
} else if (command === "hook" && isOnUnfitNode()) {
  process.exitCode = 126;
} else if (launches) {
  void load("launch.cjs").launch(command, rest);
} else if (command === "status" && /^(--json|--line)?$/.test(rest.join(" "))) {
  load("status.cjs").printStatus({ json: rest[0] === "--json", line: rest[0] === "--line" });
} else if (command === "mcp" && rest.length === 0) {
  void load("mcp.cjs").serve();
} else {
  if (command === "install" || command === "update") renewBytecode();
  load(command === "hook" && rest.length === 0 ? "hook.cjs" : "cli.cjs");
}

/** After an upgrade, Node may be unable to load SQLite. The start script then steps aside. */
function isOnUnfitNode() {
  const { TOKENX_NODE_ABI: installedFor = process.versions.modules } = process.env;
  if (installedFor === process.versions.modules) return false;
  try {
    openSqlite();
    return false;
  } catch {
    return true;
  }
}

function openSqlite() {
  require("better-sqlite3")(":memory:").close();
}

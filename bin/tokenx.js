#!/usr/bin/env node
// CommonJS, and a bundle for each entry that Codex waits on: both save start-up time.
const { load, renewBytecode } = require("./bundle.js");

const [command, ...rest] = process.argv.slice(2);
const asksForHelp = rest.length === 1 && (rest[0] === "--help" || rest[0] === "-h");

// `tokenx codex` stands in for `codex` in an alias, so even its --help is Codex's.
if (command === "codex" || ((command === "exec" || command === "app-server") && !asksForHelp)) {
  void load("launch.cjs").launch(command, rest);
} else if (command === "mcp" && rest.length === 0) {
  void load("mcp.cjs").serve();
} else {
  if (command === "install" || command === "update") renewBytecode();
  load(command === "hook" && rest.length === 0 ? "hook.cjs" : "cli.cjs");
}

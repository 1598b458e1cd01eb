#!/usr/bin/env node
// CommonJS, and a bundle for each entry that Codex waits on: both save start-up time.
const { load, renewBytecode } = require("./bundle.js");

const [command, ...rest] = process.argv.slice(2);
const entry = (command === "hook" || command === "mcp") && rest.length === 0 ? command : "cli";
if (command === "install" || command === "update") renewBytecode();
load(`${entry}.cjs`);

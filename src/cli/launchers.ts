import type { Command } from "commander";

export function addLaunchers(_program: Command): void {}

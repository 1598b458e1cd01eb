import { execFileSync } from "node:child_process";
import { codexBinary } from "./binary.ts";

/** The oldest and newest releases on which the end-to-end suite has passed. */
export const TESTED_RANGE = ["0.172.0", "0.177.4"] as const;

export function codexVersion(): string {
  const output = execFileSync(codexBinary(), ["--version"], { encoding: "utf8", stdio: "pipe" });
  return output.trim().split(" ").at(-1) ?? "";
}

export const isOlder = (version: string, other: string): boolean =>
  version.localeCompare(other, "en", { numeric: true }) < 0;

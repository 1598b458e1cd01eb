import { readdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { errorMessage, TokenXError } from "../../domain/errors.ts";
import { makePrivateDirectory, readTextFile } from "../../system/files.ts";
import { codexHome } from "../../system/paths.ts";

const MAX_RULES_BYTES = 8 * 1024 * 1024;

// A rules file is a Starlark program, so Codex itself runs it, as the body of a function whose
// parameters stand in for the built-ins. An `allow` would run its command outside the sandbox, and
// `host_executable` would exempt other paths to a program from the rules on its name.
const HEAD = "def tokenx_rules(prefix_rule, network_rule, host_executable):";
const TAIL = `    pass
def tokenx_prefix(pattern, decision = "allow", match = None, not_match = None, justification = None):
    if decision != "allow":
        prefix_rule(pattern, "forbidden", justification = justification or "the user's rules forbid it to a worker")
def tokenx_network(host, protocol, decision, justification = None):
    if decision != "allow":
        network_rule(host, protocol, "deny")
tokenx_rules(tokenx_prefix, tokenx_network, lambda *args, **kwargs: None)
`;

/** As Codex saves an approved command. It may hold a password, so it is not copied. */
const APPROVAL = /^prefix_rule\(pattern=\[(?:"(?:[^"\\]|\\.)*"(?:, )?)+\], decision="allow"\)$/;

/**
 * Gives a worker's home what the company's, the user's and the project's rules forbid or would ask
 * about, all as forbidden. Returns each copy's original.
 */
export function copyForbiddingRules(
  home: string,
  project: string,
  forbidden: string[][][],
): Map<string, string> {
  const folder = join(home, "rules");
  const originals = new Map<string, string>();
  try {
    makePrivateDirectory(folder);
    writeFileSync(join(folder, "company.rules"), forbidden.map(companyRule).join(""));
    for (const path of ruleHolders(project).flatMap(rulesFilesIn)) {
      const copy = join(folder, `${originals.size}-${basename(path)}`);
      writeFileSync(copy, forbiddingOnly(readTextFile(path, MAX_RULES_BYTES) ?? ""));
      originals.set(copy, path);
    }
  } catch (error) {
    const message = `No job was run: Codex's command rules cannot be read. ${errorMessage(error)}`;
    throw new TokenXError("rules_unreadable", message);
  }
  return originals;
}

/** Turns Codex's complaint about a copy into one about its original, which lacks the first line. */
export function namingOriginals(error: string, originals: Map<string, string>): string {
  const [copy, path] = [...originals].find(([name]) => error.includes(name)) ?? [];
  if (!copy || !path) return error;
  return error
    .replaceAll(copy, () => path)
    .replace(/(?<=\.rules:|around line )\d+/g, (line) => String(Number(line) - 1));
}

const companyRule = (pattern: string[][]): string =>
  `prefix_rule(${JSON.stringify(pattern)}, "forbidden", justification = "the company's policy forbids it")\n`;

/** Trusted or not: a rule can only take from a worker. */
const ruleHolders = (project: string): string[] => [
  ...new Set([codexHome(), ...ancestors(resolve(project)).map((folder) => join(folder, ".codex"))]),
];

const ancestors = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [...ancestors(dirname(folder)), folder];

function rulesFilesIn(configFolder: string): string[] {
  const folder = join(configFolder, "rules");
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.name.endsWith(".rules") && !entry.isDirectory())
      .map(({ name }) => join(folder, name));
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return [];
    throw error;
  }
}

function forbiddingOnly(source: string): string {
  const body = source.split(/\r\n?|\n/).map((line) => (APPROVAL.test(line) ? "" : `    ${line}`));
  return [HEAD, ...body, TAIL].join("\n");
}

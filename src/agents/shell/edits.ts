import type { RunCommand } from "./commands.ts";

/** Undefined if the command changes no file of the project. Empty if it does not say which. */
export function filesEditedBy({ words, outputs, input }: RunCommand): string[] | undefined {
  const [program = "", ...args] = words;
  const operands = args.filter((arg) => arg && !arg.startsWith("-"));
  const named = [...outputs, ...(program === "tee" ? operands : [])];
  if (/^(g?sed|perl)$/.test(program) && args.some((arg) => /^(-[a-zE0]*i|--in-place)/.test(arg))) {
    const hasScriptFlag = args.some((arg) => /^-[a-z0]*e$/.test(arg));
    const files = hasScriptFlag
      ? args.filter((arg, at) => operands.includes(arg) && !/^-[a-z0]*e$/.test(args[at - 1] ?? ""))
      : operands.slice(1);
    if (files.length === 0) return [];
    named.push(...files);
  }
  const files = named.filter((file) => !SCRATCH.test(file));
  if (files.length > 0) return files;
  const text = words.join(" ");
  const moves = /^(mv|cp|rm)$/.test(program) && !SCRATCH.test(operands.at(-1) ?? "");
  const isScripted = SCRIPTING.test(program) && WRITES.test(text + input);
  return moves || isScripted || EDITORS.test(text) ? [] : undefined;
}

const SCRATCH =
  /^(\/dev\/|(\/var|\/private)?\/tmp\/|\$)|\.(log|out|tmp)$|(^|\/)(node_modules|dist|build|target|\.cache|__pycache__)(\/|$)/;
const EDITORS =
  /^(apply_?patch|patch|ed|git (apply|restore|revert|cherry-pick|mv|rm|checkout .*--)|(Set|Add)-Content|Out-File)( |$)/;
const SCRIPTING = /^(python[\d.]*|py|node|ruby|php|deno|bun)$/;
const WRITES =
  /write_(text|bytes)\(|writeFile|File\.write|file_put_contents|open\([^)]*,\s*["'][wa]/;

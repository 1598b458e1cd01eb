import { refuse, shown } from "./arguments.ts";

export type Shell = "posix" | "powershell";

/** Refuses a line in which the other shell would run what `judged` takes for mere text. */
export function requireSameQuoting(line: string, judged: Shell): void {
  const other = judged === "posix" ? "powershell" : "posix";
  const { places: seen, isClosed } = operatorsIn(line, judged);
  // The bash parser lets an unclosed parenthesis after a program's name pass.
  if (!isClosed) refuse("it cannot be parsed");
  for (const at of operatorsIn(line, other).places) {
    if (seen.has(at) || STARTS_NOTHING.test(line.slice(at, at + 20))) continue;
    const name = other === "posix" ? "bash" : "PowerShell";
    const fix = line[at] === "\n" ? "write it on one line" : "use single quotes for text";
    refuse(`${name} would run \`${shown(line.slice(at).trim())}\` as code; ${fix}`);
  }
}

/** As in find's `\( -name a \)` and `\;`, or an option on a continued line: no command follows. */
const STARTS_NOTHING = /^\((\s*\\\()*\s*[-!]|^;\s*($|[-|&;)]|2>)|^\n\s*([-|'"]|&&|$)/;

const QUOTING = {
  posix: { escape: "\\", single: "'", double: '"' },
  powershell: { escape: "`", single: "'‘’‚‛", double: '"“”„' },
};

/** The places of the characters that can start a command or a redirection. */
function operatorsIn(line: string, shell: Shell): { places: Set<number>; isClosed: boolean } {
  const { escape: escaper, single, double } = QUOTING[shell];
  const places = new Set<number>();
  const open: string[] = [];
  for (let at = 0; at < line.length; at++) {
    const char = line.charAt(at);
    const inside = open.at(-1);
    if (inside === single || inside === "\n") {
      if (inside.includes(char)) open.pop();
      if (inside === "\n" && char === "\n") places.add(at);
    } else if (char === escaper) at++;
    else if (char === "(" && (inside !== double || line[at - 1] === "$")) {
      const isEscaped = inside === double && line[at - 2] === escaper && line[at - 3] !== escaper;
      if (isEscaped) continue;
      open.push(")");
      places.add(at);
    } else if (inside === double) {
      if (double.includes(char)) open.pop();
    } else if (single.includes(char)) open.push(single);
    else if (double.includes(char)) open.push(double);
    else if (char === "#" && /^\s?$/.test(line.charAt(at - 1))) open.push("\n");
    else if (char === ")") open.pop();
    else if (";|&>\n".includes(char)) places.add(at);
  }
  return { places, isClosed: open.every((closer) => closer === "\n") };
}

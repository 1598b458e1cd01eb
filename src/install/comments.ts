/** Codex breaks the file when it edits an inline table that has comments above it. */
export const withoutFragileComments = (toml: string): string =>
  toml.replace(/^\uFEFF?(?:[ \t]*(?:#.*)?\r?\n)+(?=[ \t]*(?:mcp_servers|hooks) *= *\{)/gm, "");

/** Puts back the comments that an edit lost: above the next table that is left, or at the end. */
export function withCommentsOf(before: string, after: string): string {
  const lines = after.split(/\r?\n/);
  let lost: string[] = [];
  for (const line of before.split(/\r?\n/)) {
    const comment = UP_TO_COMMENT.exec(line)?.[1];
    if (comment && !after.includes(comment)) lost.push(comment);
    if (!line.startsWith("[") || !lines.includes(line)) continue;
    lines.splice(lines.indexOf(line), 0, ...lost);
    lost = [];
  }
  lines.splice(lines.at(-1) === "" ? -1 : lines.length, 0, ...lost);
  return lines.join("\n");
}

const UP_TO_COMMENT = /^(?:[^"'#]|"(?:[^"\\]|\\.)*"|'[^']*')*(#.*)/;

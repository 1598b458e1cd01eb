const HEADER = /^\p{White_Space}*\*\*\* (?:(?:Add|Delete|Update) File|Move to): (.*)$/su;

/** Every path that a patch may write, move targets included. In doubt it lists more. */
export function patchPaths(patch: string): string[] {
  return patch.split(/\r?\n/).flatMap((line) => {
    const path = HEADER.exec(line)?.[1];
    return path === undefined ? [] : [path, trimEnd(path)];
  });
}

// Codex trims U+0085 too, which JavaScript does not count as white space.
const trimEnd = (text: string): string =>
  text.slice(0, text.replaceAll("\u0085", " ").trimEnd().length);

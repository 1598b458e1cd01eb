const PLACEHOLDER =
  /your|example|changeme|placeholder|redacted|xxxx|^[\w-]{0,12}\*{3,}\w{0,6}$|^\.\.\.|^…|^[$<{[]|^%(?![\da-f]{2})|^(?:my_?)?pass(?:word|wd)?$|^(?:secret|token|pwd?)$/i;
/** A variable or a path to one, such as `process.env.S3_TOKEN`. */
const REFERENCE = /^[A-Z][A-Z\d]{0,20}(?:_[A-Z\d]{1,20})+$|^[a-z_]{1,20}\.[a-z_][\w.]*$/;
/** Past this many near misses the text is taken as sensitive, which bounds the work. */
const MAX_CANDIDATES = 20_000;

export const isLiteral = (value: string): boolean =>
  !PLACEHOLDER.test(value) && !REFERENCE.test(value);

export const isMixed = (value: string): boolean => /\d/.test(value) && /[a-z]/i.test(value);

/** Long, and hexadecimal or changing between digits and cases too often to be words. */
export function looksRandom(value: string): boolean {
  if (value.length < 16) return false;
  if (/[a-z][A-Z]/.test(value) && countRuns(value) >= value.length * 0.4) return true;
  return (value.match(/[a-z\d]{12,}/gi) ?? []).some(
    (stretch) =>
      isMixed(stretch) &&
      (/^[\da-f]+$/i.test(stretch) || countRuns(stretch) >= Math.max(6, stretch.length / 4)),
  );
}

const countRuns = (text: string): number => text.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g)?.length ?? 0;

export function anyMatch(
  text: string,
  pattern: RegExp,
  test: (match: RegExpExecArray) => boolean,
): boolean {
  pattern.lastIndex = 0;
  for (let candidates = 0; candidates < MAX_CANDIDATES; candidates++) {
    const match = pattern.exec(text);
    if (!match) return false;
    if (test(match)) return true;
    // A near miss may hold the name of a real one.
    pattern.lastIndex = match.index + 1;
  }
  return true;
}

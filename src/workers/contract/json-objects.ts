const START = /\{\s*["}]/g;
const TOKEN = /"(?:[^"\\\n]|\\.)*"|[{}]/g;
/** Each false start may be read to the end of the text, so their number bounds the work. */
const MAX_FALSE_STARTS = 200;

/** The outermost JSON objects in a text that may also hold prose, fences and code. */
export function jsonObjectsIn(text: string): unknown[] {
  const objects: unknown[] = [];
  let end = 0;
  let falseStarts = 0;
  for (const { index } of text.matchAll(START)) {
    if (index < end) continue;
    const candidate = balanced(text.slice(index));
    try {
      objects.push(JSON.parse(candidate));
      end = index + candidate.length;
    } catch {
      if (++falseStarts === MAX_FALSE_STARTS) break;
    }
  }
  return objects;
}

function balanced(text: string): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === "{") depth++;
    if (token === "}" && --depth === 0) return text.slice(0, index + 1);
  }
  return "";
}

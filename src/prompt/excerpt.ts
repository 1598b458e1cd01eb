/** The text's start and end, where people put the ask, within a size as `measure` counts it. */
export function excerpt(text: string, maxSize: number, measure: (text: string) => number): string {
  for (let keep = maxSize; ; keep = Math.floor(keep * 0.9)) {
    const headLength = Math.floor(keep * 0.7);
    // A cut must not leave half a surrogate pair.
    const head = text.slice(0, headLength).replace(/[\ud800-\udbff]$/, "");
    const tail = text.slice(text.length - keep + headLength).replace(/^[\udc00-\udfff]/, "");
    const kept = text.length <= keep ? text : `${head} […] ${tail}`;
    if (keep === 0 || measure(kept) <= maxSize) return kept;
  }
}

/**
 * Phrases as a minimal automaton over UTF-16 units, so that nothing is built at start-up. A phrase
 * is words joined by spaces, and a word that ends in `*` is a stem.
 */
export interface StoredTable {
  /** Base64 of 16-bit cells. See `follow` for a state's layout; the first state is the start. */
  cells: string;
  /** The distinct lists of tags. The first is empty: no phrase ends here. */
  tags: string[][];
}

export interface PhraseTable<Tag extends string> {
  cells: Uint16Array;
  tags: Tag[][];
}

/** A known phrase, or one unknown word with no tags. */
export interface Term<Tag extends string> {
  tags: Tag[];
  words: string[];
}

interface Search {
  cells: Uint16Array;
  words: string[];
  /** The best match so far: the word after it, its list of tags, and how many letters it spells. */
  end: number;
  tags: number;
  letters: number;
}

/** A cell of at least this value is the header of a state that branches or ends a phrase. */
export const HEADER = 0xe000;
const SPACE = 32;
const STAR = 42;

export function openTable<Tag extends string>(stored: StoredTable): PhraseTable<Tag> {
  const { buffer, byteOffset, length } = Buffer.from(stored.cells, "base64");
  return { cells: new Uint16Array(buffer, byteOffset, length / 2), tags: stored.tags as Tag[][] };
}

/** Reads left to right, taking the longest phrase each time, so that a long one hides its parts. */
export function findTerms<Tag extends string>(
  { cells, tags }: PhraseTable<Tag>,
  words: string[],
): Term<Tag>[] {
  const terms: Term<Tag>[] = [];
  for (let start = 0; start < words.length; ) {
    const search: Search = { cells, words, end: start + 1, tags: 0, letters: 0 };
    matchWord(search, start, 0, 0);
    // Most terms are one word, and a literal is much faster than a slice.
    const found =
      search.end === start + 1 ? [words[start] as string] : words.slice(start, search.end);
    terms.push({ tags: tags[search.tags] ?? [], words: found });
    start = search.end;
  }
  return terms;
}

function matchWord(search: Search, index: number, start: number, letters: number): void {
  const word = search.words[index] as string;
  let state = start;
  for (let at = 0; at < word.length; at++) {
    state = follow(search.cells, state, word.charCodeAt(at));
    if (state < 0) return;
    const stem = follow(search.cells, state, STAR);
    if (stem >= 0) endWord(search, index + 1, stem, letters + at);
  }
  endWord(search, index + 1, state, letters + word.length);
}

function endWord(search: Search, end: number, state: number, letters: number): void {
  const { cells } = search;
  const tags = (cells[state] as number) >= HEADER ? (cells[state + 1] as number) : 0;
  if (tags > 0 && (end > search.end || (end === search.end && letters >= search.letters))) {
    search.end = end;
    search.tags = tags;
    search.letters = letters;
  }
  const next = end < search.words.length ? follow(cells, state, SPACE) : -1;
  if (next >= 0) matchWord(search, end, next, letters);
}

/**
 * The state that `code` leads to, or -1. Most states are one cell: their only code, with the next
 * state right behind. Others are HEADER + a count, a list of tags, and sorted (code, state) pairs.
 */
function follow(cells: Uint16Array, state: number, code: number): number {
  const first = cells[state] as number;
  if (first < HEADER) return first === code ? state + 1 : -1;
  let low = 0;
  let high = first - HEADER;
  while (low < high) {
    const middle = (low + high) >> 1;
    const found = cells[state + 2 + 2 * middle] as number;
    if (found === code) return cells[state + 3 + 2 * middle] as number;
    if (found < code) low = middle + 1;
    else high = middle;
  }
  return -1;
}

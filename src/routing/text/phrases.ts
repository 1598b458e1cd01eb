/**
 * Sorted lines of a phrase, a tab and an index into `tags`. A phrase is words joined by spaces, and
 * a word that ends in `*` is a stem. Searched in place, so that nothing is compiled at start-up.
 */
export interface StoredTable {
  lines: string;
  tags: string[][];
}

export interface PhraseTable<Tag extends string> {
  lines: string[];
  tags: Tag[][];
}

/** A known phrase, or one unknown word with no tags. */
export interface Term<Tag extends string> {
  tags: Tag[];
  words: string[];
}

interface Search {
  table: string[];
  words: string[];
  /** The best match so far: the word after it, its line, and its length in that line. */
  end: number;
  line: number;
  length: number;
}

const [TAB, SPACE, STAR] = [9, 32, 42];

export const openTable = <Tag extends string>({ lines, tags }: StoredTable): PhraseTable<Tag> => ({
  lines: lines.split("\n"),
  tags: tags as Tag[][],
});

/** Reads left to right, taking the longest phrase each time, so that a long one hides its parts. */
export function findTerms<Tag extends string>(
  { lines: table, tags }: PhraseTable<Tag>,
  words: string[],
): Term<Tag>[] {
  const terms: Term<Tag>[] = [];
  for (let start = 0; start < words.length; ) {
    const search: Search = { table, words, end: start + 1, line: -1, length: 0 };
    matchWord(search, start, 0, table.length, 0);
    const found = search.line < 0 ? [] : tags[Number(table[search.line]?.slice(search.length + 1))];
    terms.push({ tags: found ?? [], words: words.slice(start, search.end) });
    start = search.end;
  }
  return terms;
}

/** The lines from `low` to `high` agree with the text in their first `depth` characters. */
function matchWord(search: Search, index: number, low: number, high: number, depth: number): void {
  const { table, words } = search;
  const word = words[index];
  if (word === undefined) return;
  for (let at = 0; low < high; at++, depth++) {
    if (at > 0 && (table[low] as string).charCodeAt(depth) <= STAR) {
      const stems = seek(table, low, high, depth, STAR);
      endWord(search, index, stems, seek(table, stems, high, depth, STAR + 1), depth + 1);
    }
    if (at === word.length) break;
    const code = word.charCodeAt(at);
    low = seek(table, low, high, depth, code);
    high = seek(table, low, high, depth, code + 1);
  }
  endWord(search, index, low, high, depth);
}

function endWord(search: Search, index: number, low: number, high: number, depth: number): void {
  if (low >= high) return;
  const { table } = search;
  const end = index + 1;
  const longer = end > search.end || (end === search.end && depth > search.length);
  if (longer && (table[low] as string).charCodeAt(depth) === TAB) {
    search.end = end;
    search.line = low;
    search.length = depth;
  }
  const first = seek(table, low, high, depth, SPACE);
  matchWord(search, end, first, seek(table, first, high, depth, SPACE + 1), depth + 1);
}

/** The first line whose character at `depth` is at least `code`. */
function seek(table: string[], low: number, high: number, depth: number, code: number): number {
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((table[middle] as string).charCodeAt(depth) < code) low = middle + 1;
    else high = middle;
  }
  return low;
}

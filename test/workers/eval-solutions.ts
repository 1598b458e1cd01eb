/** A right answer to each task that changes code: the new text of its one file. */
export const SOLUTIONS = {
  "page-count":
    'exports.pageCount = (n, size) => { if (size < 1) throw new RangeError("size"); return Math.ceil(n / size) || 1; };',
  slug: 'exports.slug = (t) => t.normalize("NFD").replace(/\\p{M}/gu, "").toLowerCase().match(/[a-z0-9]+/g).join("-");',
  "csv-field":
    "exports.row = (all) => all.map((f) => /[,\"\\r\\n]/.test(f) ? '\"' + f.replaceAll('\"', '\"\"') + '\"' : f).join(\",\");",
  "split-bill":
    "exports.split = (c, n) => Array.from({ length: n }, (_, i) => Math.floor(c / n) + (i < c % n));",
  "merge-ranges":
    "exports.merge = (all) => all.toSorted((a, b) => a[0] - b[0]).reduce((out, [s, e]) => { const last = out.at(-1); if (last && s <= last[1]) last[1] = Math.max(last[1], e); else out.push([s, e]); return out; }, []);",
  "load-once":
    "exports.once = (load) => { let p; return () => (p ??= load().catch((e) => { p = undefined; throw e; })); };",
};

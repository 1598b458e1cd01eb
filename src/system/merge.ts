export type Table = Record<string, unknown>;

export const isTable = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** One config layer over another: tables merge, and any other value replaces. */
export const mergeTables = (below: Table, above: Table): Table => ({
  ...below,
  ...Object.fromEntries(
    Object.entries(above).map(([key, value]) => {
      const old = below[key];
      return [key, isTable(old) && isTable(value) ? mergeTables(old, value) : value];
    }),
  ),
});

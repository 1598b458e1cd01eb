import * as z from "zod/mini";
import { isTable } from "../system/merge.ts";

/** Building a schema for every key would be half of a hook's time, so each is built on demand. */
export interface ConfigEntry<T> {
  byDefault: () => T;
  /** Whether `given` is right as it stands. Where this says no, the schema has the last word. */
  accepts: (given: unknown) => boolean;
  /** A schema that covers the keys in `given`, and no others. */
  schemaFor: (given: unknown) => z.ZodMiniType;
}

export type ValueOf<S> = S extends ConfigEntry<infer T> ? T : never;

export const setting = <T>(
  schemaFor: () => z.ZodMiniType<T>,
  value: NoInfer<T>,
): ConfigEntry<T> => ({
  byDefault: () => value,
  accepts(given) {
    if (given === value) return true;
    const result = typeof given === "object" ? undefined : schemaFor().safeParse(given);
    return !!result?.success && result.data === given;
  },
  schemaFor,
});

export function section<Shape extends Record<string, ConfigEntry<unknown>>>(
  shape: Shape,
): ConfigEntry<{ [Key in keyof Shape]: ValueOf<Shape[Key]> }> {
  const entries = Object.entries(shape);
  return {
    byDefault: () =>
      Object.fromEntries(
        entries
          .map(([key, { byDefault }]) => [key, byDefault()])
          .filter(([, value]) => value !== undefined),
      ),
    accepts: (given) =>
      isTable(given) &&
      Object.keys(given).every(
        (key) => Object.hasOwn(shape, key) && shape[key]?.accepts(given[key]),
      ),
    schemaFor(given) {
      const table = isTable(given) ? given : {};
      const fields = entries
        .filter(([key]) => key in table)
        .map(([key, { schemaFor, byDefault }]) => {
          const schema = schemaFor(table[key]);
          return [key, byDefault() === undefined ? schema : z._default(schema, byDefault)];
        });
      return z.strictObject(Object.fromEntries(fields));
    },
  };
}

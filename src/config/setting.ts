import * as z from "zod/mini";
import { isTable } from "../system/merge.ts";

/** Building a schema for every key would be half of a hook's time, so each is built on demand. */
export interface ConfigEntry<T> {
  byDefault: () => T;
  /** A schema that covers the keys in `given`, and no others. */
  schemaFor: (given: unknown) => z.ZodMiniType;
}

export type ValueOf<S> = S extends ConfigEntry<infer T> ? T : never;

export const setting = <T>(
  schemaFor: () => z.ZodMiniType<T>,
  value: NoInfer<T>,
): ConfigEntry<T> => ({
  byDefault: () => value,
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

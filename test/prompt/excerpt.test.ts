import fc from "fast-check";
import { expect, test } from "vitest";
import { excerpt } from "../../src/prompt/excerpt.ts";

test("an excerpt fits, splits no character, and is the text itself when that fits", () => {
  const texts = fc.string({ unit: "binary", maxLength: 200, size: "max" });
  fc.assert(
    fc.property(texts, fc.integer({ min: 10, max: 600 }), (text, max) => {
      const kept = excerpt(text, max, Buffer.byteLength);
      expect(Buffer.byteLength(kept)).toBeLessThanOrEqual(max);
      expect(kept.isWellFormed()).toBe(true);
      expect(kept === text).toBe(Buffer.byteLength(text) <= max);
    }),
  );
});

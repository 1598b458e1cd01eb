import fc from "fast-check";
import { expect, test } from "vitest";
import { appendJson, removeJson } from "../../src/system/json-edit.ts";

test("removing what was appended restores the text, however it is laid out", () => {
  const indent = fc.constantFrom("", "\t", "    ");
  fc.assert(
    fc.property(
      fc.array(fc.jsonValue({ maxDepth: 2 })),
      fc.string(),
      indent,
      (list, added, gap) => {
        const text = JSON.stringify({ list }, null, gap);
        const appended = appendJson(text, ["list"], { added });
        expect(JSON.parse(appended).list).toEqual([...JSON.parse(text).list, { added }]);
        expect(removeJson(appended, ["list", list.length])).toBe(text);
      },
    ),
  );
});

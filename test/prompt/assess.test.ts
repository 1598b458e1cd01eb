import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { assess, NO_CONTROLS } from "./support.ts";

test.each([
  ["Fix the typo in README.md", "economy"],
  ["Fix the typo in SECURITY.md", "economy"],
  ["Fix a typo", "economy"],
  ["Rename getUser to fetchUser", "economy"],
  ["Rename the variable foo to bar in src/a.ts", "economy"],
  ["commit and push", "economy"],
  ["Bump the version to 1.2.3", "economy"],
  ["修复 README 里的错别字", "economy"],
  ["READMEの誤字を直して", "economy"],
  ["README 오타 수정해줘", "economy"],
  ["Исправь опечатку в README", "economy"],
  ["Corrige la errata del README", "economy"],
  ["Corrija o erro de digitação no README", "economy"],
  ["Corrige la faute de frappe dans le README", "economy"],
  ["Korrigiere den Tippfehler in der README", "economy"],
  ["Add pagination to the orders API and update the client and the tests", "standard"],
  ["Fix the login bug", "standard"],
  ["Implement a CSV export for the reports page", "standard"],
  ["Refactor the payment module to use the new client", "standard"],
  ["Fix the typo, then implement a plugin loader with tests", "standard"],
  ["great, now add a settings page with a theme picker", "standard"],
  ["给订单列表实现分页和搜索功能", "standard"],
])("%s is clearly %s", (prompt, route) => {
  expect(assess(prompt)).toMatchObject({ route, method: "scorer", unsure: false, floor: null });
});

describe("follow-ups", () => {
  test.each([
    "continue",
    "Continue.",
    "yes, option 2",
    "2",
    "ok do it",
    "Thanks!",
    "fix 3 too",
    "继续",
    "続けて",
    "계속해줘",
    "продолжай",
    "sí, adelante",
    "pode seguir",
    "vas-y",
    "mach weiter",
  ])("%s keeps the previous route", (prompt) => {
    for (const previousRoute of ["economy", "deep", undefined])
      expect(assess(prompt, { route: previousRoute })).toMatchObject({
        method: "followup",
        route: previousRoute ?? "standard",
        unsure: false,
      });
  });

  test.each([
    ["yes, and fix the typo in the README", "deep", "economy"],
    ["Great, now implement search with filters and pagination", "economy", "standard"],
    ["continue, but fix the deadlock first", "economy", "deep"],
  ])("%s is a new task, which releases %s", (prompt, previousRoute, route) => {
    expect(assess(prompt, { route: previousRoute }).route).toBe(route);
  });
});

test.each([
  "",
  "   \n",
  "🙂",
  "asdf qwer zxcv",
  "```\nrename typo commit\n```",
  "Korjaa kirjautuminen ja tee commit",
  "Írd át a teljes fizetési modult, majd commit és push",
  "Perbaiki semua masalah pembayaran lalu update README",
  "Skriv om hela betalningsflödet och uppdatera README",
  "Διόρθωσε το README",
  "أعد كتابة نظام الدفع README",
  "แก้ระบบชำระเงิน commit",
  "भुगतान मॉड्यूल फिर से लिखो",
])("%j, with no signal or in an unknown language, is never economy", (prompt) => {
  const { route, unsure, method } = assess(prompt, { route: "economy" });
  expect({ cheap: route === "economy", unsure, method }).toEqual({
    cheap: false,
    unsure: true,
    method: "scorer",
  });
});

describe("independent jobs", () => {
  test.each([
    ["Update these three unrelated files: a.ts, b.ts and c.ts", true],
    [
      "1. Implement CSV export for the reports page\n2. Write tests for the billing service\n3. Refactor the email templates into components",
      true,
    ],
    ["- fix typo\n- bump version\n- commit", false],
    [
      "1. Create the table for the orders\n2. After that write the API for it\n3. Finally build the page that calls it",
      false,
    ],
    ["Implement CSV export for the reports page", false],
  ])("%j lists them: %s", (prompt, expected) =>
    expect(assess(prompt).independentJobs).toBe(expected),
  );
});

describe("the user's rules", () => {
  const rules = {
    deep: { phrases: ["LedgerService", "Règle métier", "对账"], paths: ["payments/**", "*.sql"] },
    standard: { phrases: ["public api"], paths: ["infra/"] },
  };

  test.each([
    ["Fix the typo in payments/card.ts", "deep"],
    ["Fix the typo in `./src/payments/stripe/card.ts`.", "deep"],
    ["Fix the typo in C:\\app\\Payments\\card.ts", "deep"],
    ["Fix the typo in @payments/", "deep"],
    ["Fix the typo\n    at charge (/srv/payments/card.js:1:2)", "deep"],
    ["Fix the typo in schema.sql.", "deep"],
    ["Fix the typo in ledgerservice", "deep"],
    ["Corrige la coquille dans la regle  metier", "deep"],
    ["修复对账页面的错别字", "deep"],
    ["Fix the typo in the public API", "standard"],
    ["Fix the typo in infra/main.tf", "standard"],
  ])("%j is raised to %s", (prompt, route) => {
    const reasons = [`rule_${route}`];
    expect(assess(prompt, {}, rules)).toMatchObject({
      route,
      minimumRoute: route,
      floor: null,
      reasons,
    });
  });

  test.each([
    "Fix the typo on the payments page",
    "Fix the typo in repayments/a.ts",
    "Fix the typo in the public apiary",
    "Fix the typo\n```\nLedgerService\n```",
  ])("%j matches none", (prompt) => expect(assess(prompt, {}, rules).minimumRoute).toBe("economy"));
});

describe("any text", () => {
  const pieces = fc.constantFrom(
    "use Sol",
    "pin Luna/high",
    "no subagents",
    "use 3 agents",
    "think harder",
    "race condition",
    "still failing",
    "\n",
    ". ",
    '"',
    "'",
    "> ",
    "<a>",
    "死锁",
  );
  const text = fc
    .array(fc.oneof(pieces, fc.string({ unit: "binary" })))
    .map((parts) => parts.join(" "));

  test("inside a fence is neither a control nor a floor", () => {
    fc.assert(
      fc.property(text, (pasted) => {
        const { controls, floor } = assess(`Look at this\n\`\`\`\`\n${pasted}\n\`\`\`\`\nthanks`);
        expect({ controls, floor }).toEqual({ controls: NO_CONTROLS, floor: null });
      }),
      { seed: 1 },
    );
  });

  test("reads the same with a byte order mark, CRLF and decomposed accents", () => {
    fc.assert(
      fc.property(text, (prompt) => {
        const clean = `${prompt}\nça a déjà échoué`;
        const saved = `\ufeff${clean.replace("ça a déjà échoué", (words) => words.normalize("NFD"))}\n`;
        expect(assess(saved.replaceAll("\n", "\r\n"))).toEqual(assess(clean));
      }),
      { seed: 1 },
    );
  });
});

test("the words before and after a huge paste are read", () => {
  const log = "2027-01-02 10:00:00 INFO use Luna, data loss\n".repeat(50_000);
  for (const paste of [log, `\`\`\`\n${log}\`\`\`\n`])
    expect(assess(`No subagents.\n${paste}Fix the deadlock. Use Terra.`)).toMatchObject({
      controls: { agents: "none", choice: { model: "terra" } },
      reasons: ["floor_concurrency"],
    });
});

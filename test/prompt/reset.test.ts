import { expect, test } from "vitest";
import { mayNameReset } from "../../src/prompt/controls/reset.ts";
import { parsePrompt } from "../../src/prompt/parse.ts";
import { decideThread } from "../support/facts.ts";

const RACE = "Fix the race condition between the two queue workers";

test.each([
  "continue after the reset",
  "Please continue after the reset, thanks",
  "ok, resume when my usage limit resets",
  "After the reset, carry on.",
  "No, keep going once the quota is reset",
  "pick it up after reset",
  "Could you please continue after the reset?",
  "retry when the rate limit resets",
  "重置后继续",
  "请在额度恢复之后自动继续。",
  "リセット後に続けてください",
  "制限がリセットされたら再開して",
  "리셋 후에 계속해줘",
  "한도가 초기화되면 계속 진행해",
  "Продолжай после сброса лимита",
  "Continúa después del reinicio",
  "sigue cuando se restablezca el límite",
  "Continue após a redefinição do limite",
  "Reprends après la réinitialisation",
  "Mach nach dem Reset weiter",
  "Nach dem Zurücksetzen weitermachen",
])("%j arms the turn, and goes on with the open task", (prompt) => {
  expect([parsePrompt(prompt).afterReset, mayNameReset(prompt)]).toEqual([true, true]);
  expect(decideThread([RACE, prompt])[1]).toMatchObject({ method: "followup", route: "deep" });
});

test.each([
  ["Fix the typo in README.md and continue after the reset", true],
  ["Add paging. If you hit the limit, continue after the reset.", true],
  ["Add paging, but don't continue after the reset", false],
  ["Do not resume after the reset.", false],
  ["重置后不要继续", false],
  ["ne continue pas après la réinitialisation", false],
  ["Не продолжай после сброса", false],
  ['Add a button that says "continue after the reset"', undefined],
  ["See:\n```\ncontinue after the reset\n```", undefined],
  ["> continue after the reset", undefined],
  ["Make the form continue after the reset", undefined],
  ["The job should pause and resume after the reset", undefined],
  ["When the watchdog fires, resume after the reset", undefined],
  ["continue after the reset button is pressed", undefined],
  ["Why does the upload not continue after the reset?", undefined],
  ["continue", undefined],
  ["Continue after the reset. Fix the password reset page", true],
  ["Fix the password reset page. Continue after the reset.", true],
  ["Don't continue after the reset. Fix the reset page", false],
  ["重置后继续，修复这个问题", true],
  ["continue after the reset and fix the typo in README.md", true],
  ["Continue after the reset. Actually, don't continue after the reset", false],
  ["Don't touch the API, and continue after the reset", true],
  ["Add paging. If you hit the rate limit, retry after the reset", true],
  ["I don't want you to continue after the reset", false],
  ["Add paging. No need to continue after the reset", false],
  ["Don't wait and continue after the reset", undefined],
  ["Do not sleep and then resume after the reset", undefined],
  ["Run git reset --hard, then continue after the reset", undefined],
  ["Open the form, press reset, continue after the reset, check the values", undefined],
  ["Implement the watchdog:\n- save the state\n- resume after reset\n- log it", undefined],
  ["Add backoff. On 429, sleep and retry after the rate limit resets.", undefined],
])("%j reads as %s", (prompt, wish) => {
  expect(parsePrompt(prompt).afterReset).toBe(wish);
});

test("the control does not change the route of the task beside it", () => {
  const [{ route }] = decideThread(["Fix the typo in README.md, and continue after the reset"]);
  expect(route).toBe("economy");
});

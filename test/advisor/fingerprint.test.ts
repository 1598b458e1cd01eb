import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { blockerOf, fingerprintOf } from "../../src/advisor/blockers.ts";
import { describeBlocker } from "../../src/advisor/fingerprint.ts";

const hash = (text) => createHash("sha256").update(text).digest("base64url");

/** Numbers the blocker of each consult in one thread. */
function blockers(...consults) {
  const seen = [];
  for (const fields of consults) {
    const consult = { goal: "Ship it", problem: "It fails", ...fields };
    seen.push(fingerprintOf(describeBlocker(consult, "/home/me/app"), seen, hash));
  }
  const ids = seen.map(blockerOf);
  return ids.map((id) => [...new Set(ids)].indexOf(id) + 1);
}

const byEvidence = (...texts) => blockers(...texts.map((evidence) => ({ evidence })));

test.each([
  ["build fails", "The build fails."],
  ["Ｂuild  fails\r\n", "\ufeff\u001b[31mbuild\u001b[0m fails"],
  ["caf\u00e9 crashes", "cafe\u0301 crashes"],
  ["构建失败", "构建失败。"],
  ["fails at 2027-01-02T10:00:01.123Z", "fails at 2027-03-04 11:22:33+02:00"],
  ["fails at 9:05 pm", "fails"],
  ["Sat Jan  2 09:44:09 UTC: fails", "Tue, 12 March 2027 10:00:00 GMT: fails"],
  ["fails, ts 1798883259012", "fails, ts 1798883260"],
  ["timed out after 5003ms", "timed out after 1m2.5s"],
  [
    "job 01a2d5cc-327a-7092-8c6e-ad691712c985 died",
    "job 9c7fb1d3-4a34-5ff7-b418-c9bcb6e0dec6 died",
  ],
  ["segfault at 0x7ffee4b2c8a0", "segfault at 0x55d0c0ffee00"],
  ["commit 1f42e34 breaks", "commit fc58f12 breaks"],
  ["fails, request id req_9f2, pid 4411", "fails, request_id=zz81, PID: 7"],
  ["session aZ3kP9xQ2mL7 expired", "session q8Wn4Ty6Hs1B expired"],
  ["cannot open /tmp/build-Xk2/out.js", "cannot open /tmp/build-9aa/out.js"],
  ["refused by 127.0.0.1:43817", "refused by 127.0.0.1:51002"],
  ["TypeError in src/a.ts:10:5", "TypeError in /home/me/app/src/a.ts:14"],
  ["TypeError in ./src/a.ts, line 3", "TypeError in src\\a.ts(7,2)"],
])("%j and %j are one blocker", (a, b) => {
  expect(blockers({ problem: a }, { problem: b })).toEqual([1, 1]);
  expect(blockers({ evidence: a }, { evidence: b })).toEqual([1, 1]);
});

test.each([
  ["HTTP 401 in src/a.ts", "HTTP 500 in src/b.ts"],
  ["HTTP 401", "HTTP 500"],
  ["HTTP 401 in src/a.ts", "HTTP 500 in src/a.ts"],
  ["HTTP 401 in src/a.ts", "HTTP 401 in src/b.ts"],
  ["AssertionError: status 401, exit code 1", "AssertionError: status 500, exit code 1"],
  ["TypeError, exit code 1", "ENOENT, exit code 1"],
  ["fails in cart/index.ts", "fails in user/index.ts"],
  ["fails in App.js", "fails in src/node.js"],
  ["401 Unauthorized", "403 Forbidden"],
  ["fails in src/a.ts", "fails in src/b.ts"],
  ["fails in a.ts", "fails in an.ts"],
  ["fails in 登录.py", "fails in 注册.py"],
  ["TypeError", "RangeError"],
  ["ENOENT", "EACCES"],
  ["error TS2322", "error TS2345"],
  ["error[E0382]", "error[E0499]"],
  ["exit code 1", "exit code 137"],
  ["FAILED test_login", "FAILED test_logout"],
  ["--- FAIL: TestLogin", "--- FAIL: TestLogout"],
  ["✕ adds an item (5 ms)", "✕ removes an item (5 ms)"],
  [" FAIL  cart.test.ts > adds", " FAIL  cart.test.ts > removes"],
])("%j and %j are two blockers, in the problem or the evidence", (a, b) => {
  expect(blockers({ problem: a }, { problem: b })).toEqual([1, 2]);
  expect(blockers({ evidence: a }, { evidence: b })).toEqual([1, 2]);
});

test.each([
  ["build fails", "tests fail"],
  ["it is cached", "it is not cached"],
  ["构建失败", "登录失败"],
  ["fails on Node 20", "fails on Node 22"],
  ["refused by localhost:5432", "refused by localhost:6379"],
  ["fails with 0x80070005", "fails with 0x80070002"],
  ["base64decode fails", "sha256digest fails"],
])("the goals %j and %j are two blockers", (a, b) => {
  expect(blockers({ goal: a }, { goal: b })).toEqual([1, 2]);
});

test("attempts, the question, and the evidence's order and prose do not count", () => {
  const first = {
    evidence: "ENOENT in a.ts, then b.ts",
    attempts: "Edited c.ts",
    question: "Why?",
  };
  const second = {
    evidence:
      "ERROR: I ran it again. b.ts and a.ts still give ENOENT, e.g. from res.json() in a.ts.",
    attempts: "Edited d.ts",
    question: "TypeError?",
    medium_advice_evaluation: "It broke e.ts",
  };
  expect(blockers(first, second)).toEqual([1, 1]);
});

test.each([
  "src/a.ts:10 status 401. I also checked config.json",
  "src/a.ts:10 status 401, exit code 1",
  "AuthError: status 401 in test_login, at src/a.ts and lib/http.ts",
  "still 401 under Node.js 20 and Next.js",
  "a.ts still fails",
  "status 401 in packages/api/src/a.ts",
  "exit code 1",
  undefined,
])("evidence that grows or is abridged to %j stays one blocker, either way round", (other) => {
  expect(byEvidence("src/a.ts:10 status 401", other)).toEqual([1, 1]);
  expect(byEvidence(other, "src/a.ts:10 status 401")).toEqual([1, 1]);
});

test("a blocker keeps all its names, so vague evidence does not join two blockers", () => {
  expect(byEvidence("", "HTTP 401 in a.ts", "", "HTTP 500 in b.ts")).toEqual([1, 1, 1, 2]);
  expect(byEvidence("a.ts", "a.ts and b.ts", "b.ts", "c.ts")).toEqual([1, 1, 1, 2]);
});

test("evidence that fits two blockers joins the one it shares most with, then the latest", () => {
  const two = ["HTTP 401 in a.ts", "HTTP 500 in b.ts"];
  expect(byEvidence(...two, "HTTP 401 in a.ts, HTTP 500", "")).toEqual([1, 2, 1, 1]);
  expect(byEvidence(...two, "", "a.ts")).toEqual([1, 2, 2, 1]);
});

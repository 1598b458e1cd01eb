import { readFileSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { defaultConfig } from "../../src/config/schema.ts";
import { buildStatus } from "../../src/report/status/build.ts";
import { renderLine, renderStatus } from "../../src/report/status/view.ts";
import { painter } from "../../src/report/terminal/text.ts";
import { openStore } from "../../src/store/store.ts";
import { statePath } from "../../src/system/paths.ts";
import { shareRateLimits, syncMeter } from "../../src/turn/meter.ts";
import { id, SOL, saveFile, transcript } from "./transcripts.ts";

const HOUR = 3_600_000;
const NOW = new Date(2027, 0, 5, 12).getTime();
const ALICE = { creator_account_id: "team", creator_user_id: "alice" };

const window = (used_percent, window_minutes, hoursLeft) => ({
  used_percent,
  window_minutes,
  resets_at: (NOW + hoursLeft * HOUR) / 1000,
});
const thread = (number, hoursAgo, meta = {}) =>
  transcript(id(number), meta, NOW - hoursAgo * HOUR).turn(`turn-${number}`, SOL);
function save(builder) {
  const time = new Date(builder.now());
  utimesSync(
    saveFile(`sessions/${JSON.parse(builder.lines[0]).payload.id}.jsonl`, builder.text()),
    time,
    time,
  );
}
function logIn(user, hoursAgo) {
  const claims = { "https://api.openai.com/auth": { chatgpt_user_id: user } };
  const id_token = `.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.`;
  const tokens = { account_id: "team", id_token, access_token: id_token };
  const path = saveFile("auth.json", JSON.stringify({ tokens }));
  utimesSync(path, new Date(NOW - hoursAgo * HOUR), new Date(NOW - hoursAgo * HOUR));
}
const status = () => buildStatus(defaultConfig(), NOW, true);
const shown = (columns = 80) => renderStatus(status(), { columns, paint: painter(false) });

test("each window has its bar, reset, forecast and the threads that took most of it", () => {
  const limits = { primary: window(60, 300, 3), secondary: window(31.5, 10_080, 50) };
  save(thread(1, 30).record([200_000]));
  save(thread(2, 1, { cwd: "/code/api" }).record([50_000]));
  save(thread(3, 1, { session_id: id(2), parent_thread_id: id(2) }).record([100_000]));
  save(thread(4, 0.1).record([50_000]).count([50_000], [50_000], limits));
  save(thread(5, 200).record([250_000]));
  expect(shown()).toMatchInlineSnapshot(`
    "5-hour limit  [████████████████████████████████▍                     ]  60% used
      Resets 15:00, in 3 h 0 min. At this pace it runs out 13:10.
       75%     $0.30  00000000-0000-4000-8000-000000000002  api
       25%     $0.10  00000000-0000-4000-8000-000000000004  shop

    weekly limit  [█████████████████                                     ]  31% used
      Resets Thu Jan 07 14:00, in 2 d 2 h. At this pace it lasts.
       50%     $0.40  00000000-0000-4000-8000-000000000001  shop
       38%     $0.30  00000000-0000-4000-8000-000000000002  api
       13%     $0.10  00000000-0000-4000-8000-000000000004  shop

    Read 5 min ago.
    Pacing is on: TokenX goes no higher than high effort and plans no agents unless
    you ask."
  `);
  expect(renderLine(status())).toBe("5-hour 60% until 15:00 · weekly 31%");
  expect(shown(40)).not.toMatch(/.{41}/);
  expect(readFileSync(statePath("status.index"), "utf8")).not.toMatch(/0000-4000|code|shop/);
});

test("in a long history, a resumed old thread counts within a minute, and a new one at once", () => {
  const place = (number, day, builder) => {
    const time = new Date(builder.now());
    utimesSync(saveFile(`sessions/${day}/${id(number)}.jsonl`, builder.text()), time, time);
  };
  const spentAt = (now) => buildStatus(defaultConfig(), now, true).spend.today.costUsd;
  for (let number = 1; number < 1000; number++) place(number, "2026/09/01", thread(number, 3000));
  place(1000, "2026/08/01", thread(1000, 3700));
  place(1001, "2026/07/01", thread(1001, 1).record([100_000]));
  expect(spentAt(NOW)).toBe(0.2);
  place(1000, "2026/08/01", thread(1000, 0).record([200_000]));
  place(1002, "2027/01/05", thread(1002, 0).record([50_000]));
  expect([spentAt(NOW + 1000), spentAt(NOW + 60_000)]).toEqual([0.3, 0.7]);
});

test("a transcript that grows is counted once", () => {
  const growing = thread(1, 1).record([100_000]);
  for (const costUsd of [0.2, 0.4, 0.6]) {
    save(growing);
    expect([status(), status()].map(({ spend }) => spend.today.costUsd)).toEqual([
      costUsd,
      costUsd,
    ]);
    growing.wait(1000).record([100_000]);
  }
});

test.each([
  [
    "a weekly primary",
    [{ primary: window(96, 10_080, 30), secondary: null }],
    "weekly 96% until Wed Jan 06 18:00",
  ],
  ["a null primary", [{ primary: null, secondary: window(5, 10_080, 1) }], "weekly 5% until 13:00"],
  [
    "another bucket",
    [{ primary: window(7, 300, 1) }, { limit_id: "spark", primary: window(99, 300, 1) }],
    "5-hour 7% until 13:00",
  ],
  [
    "an old transcript",
    [{ primary: { used_percent: 9, window_minutes: 299, resets_in_seconds: 7200 } }],
    "5-hour 9% until 13:00",
  ],
  ["a reset that has passed", [{ primary: window(100, 300, -0.5) }], "5-hour 0%"],
  ["no window", [{ primary: null, secondary: null }], "today $0.20"],
])("%s reads right", (_, readings, line) => {
  const builder = thread(1, 1).record([100_000]);
  for (const limits of readings) builder.count([100_000], [100_000], limits);
  save(builder);
  expect(renderLine(status())).toBe(line);
});

test("a stale reading is shown with its age, and gives no forecast and no pacing", () => {
  save(thread(1, 3.01).count([1], [1], { primary: window(96, 10_080, 100) }));
  expect(status()).toMatchObject({ isPacing: false, windows: [{ runsOutAt: undefined }] });
  expect(shown()).toMatch(/96% used[\s\S]*Read 3 h 0 min ago, so more may be used/);
});

test("another login's readings and threads are left out, and an API key gets spend", () => {
  save(
    thread(1, 1, ALICE)
      .record([100_000])
      .count([1], [1], { primary: window(96, 300, 1) }),
  );
  expect(status().meter).toBeDefined();
  logIn("alice", 0.5);
  expect(status().windows).toMatchObject([{ usedPercent: 96, threads: [{ id: id(1) }] }]);
  logIn("bob", 0.5);
  expect(shown()).toMatch(/Today: \$0.00[\s\S]*no reading of this login's limits/);
  saveFile("auth.json", JSON.stringify({ auth_mode: "apikey", OPENAI_API_KEY: "test" }));
  save(thread(2, 0.1).record([200_000]));
  expect(shown()).toMatch(/Today: \$0.40 at API prices\n +100% +\$0.40 +\S+2 +shop/);
});

test("an app server's update is shared with the account's threads, if it is of the plan's bucket", () => {
  const context = { store: openStore(), run: { cwd: "." }, now: Date.now() };
  const primary = { usedPercent: 96, windowDurationMins: 300, resetsAt: 4e9 };
  shareRateLimits(context, { limitId: "spark", primary });
  expect(syncMeter(context)).toBeUndefined();
  shareRateLimits(context, { limitId: "codex", primary, secondary: null });
  expect(syncMeter(context).windows).toMatchObject([{ usedPercent: 96, resetsAt: 4e12 }]);
  expect(syncMeter({ ...context, run: { cwd: ".", provider: "azure" } })).toBeUndefined();
});

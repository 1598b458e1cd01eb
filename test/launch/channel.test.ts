import { setImmediate as nextTick } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openChannel } from "../../src/launch/relay/channel.ts";
import { splitLines } from "../../src/system/lines.ts";

function open(requests = {}, notifications = {}) {
  const seen = { client: [], server: [], failures: [] };
  const channel = openChannel(
    {
      toClient: (line) => seen.client.push(`${line}`),
      toServer: (line) => seen.server.push(`${line}`),
    },
    { requests, notifications, onArrival() {}, onFailure: (error) => seen.failures.push(error) },
  );
  return {
    seen,
    channel,
    send: (message) => channel.fromClient(Buffer.from(JSON.stringify(message))),
  };
}

const message = fc.record(
  {
    id: fc.jsonValue(),
    method: fc.oneof(fc.constantFrom("seen", "__proto__"), fc.jsonValue()),
    params: fc.oneof(fc.record({ threadId: fc.constantFrom("a", "b") }), fc.jsonValue()),
  },
  { requiredKeys: [] },
);
const line = fc.oneof(
  fc.string(),
  fc.json(),
  message.map((value) => JSON.stringify(value, null, "\t")),
);

test("whatever no handler changes passes both ways as it came, in order", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(line), async (lines) => {
      const { seen, channel } = open({ seen: async () => undefined }, { seen() {} });
      for (const text of lines) {
        channel.fromClient(Buffer.from(text));
        channel.fromServer(Buffer.from(text));
      }
      await channel.flushed();
      expect(seen).toEqual({ client: lines, server: lines, failures: [] });
    }),
  );
});

test("a slow handler holds back its own thread's messages, and no others", async () => {
  let release = (_verdict) => {};
  const slow = () =>
    new Promise((resolve) => {
      release = resolve;
    });
  const { seen, channel, send } = open({ slow });
  send({ id: 1, method: "slow", params: { threadId: "a" } });
  send({ id: 2, method: "other", params: { threadId: "a" } });
  send({ id: 3, method: "other", params: { threadId: "b" } });
  send({ id: 4, result: {} });
  const ids = () => seen.server.map((text) => JSON.parse(text).id);
  await expect.poll(ids).toEqual([3, 4]);
  release({ params: { threadId: "a", model: "m" } });
  await channel.flushed();
  expect(ids()).toEqual([3, 4, 1, 2]);
  expect(seen.server[2]).toBe('{"id":1,"method":"slow","params":{"threadId":"a","model":"m"}}');
});

test("a handler that throws loses no message", async () => {
  const fail = () => {
    throw new Error("broken");
  };
  const { seen, channel, send } = open({ fail }, { fail });
  send({ id: 1, method: "fail" });
  channel.fromServer(Buffer.from('{"method":"fail"}'));
  await nextTick();
  expect([seen.server, seen.client, seen.failures].map(({ length }) => length)).toEqual([1, 1, 2]);
});

test("the reply to the relay's own request never reaches the client", async () => {
  const { seen, channel } = open();
  const reply = channel.request("config/read", {});
  channel.fromServer(Buffer.from(JSON.stringify({ id: JSON.parse(seen.server[0]).id, result: 7 })));
  expect([await reply, seen.client]).toEqual([7, []]);
});

test("lines come out whole wherever the chunks break", () => {
  const text = fc.string({ unit: "grapheme" }).map((value) => `${value}\u2028\r`);
  fc.assert(
    fc.property(fc.array(text), fc.integer({ min: 1, max: 9 }), (lines, size) => {
      const bytes = Buffer.from(lines.map((value) => `${value}\n`).join(""));
      const found = [];
      const split = splitLines((whole) => found.push(`${whole}`));
      for (let at = 0; at < bytes.length; at += size) split(bytes.subarray(at, at + size));
      expect(found).toEqual(lines);
    }),
  );
});

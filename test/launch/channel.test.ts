import fc from "fast-check";
import { expect, test } from "vitest";
import { openChannel } from "../../src/launch/relay/channel.ts";
import { splitLines } from "../../src/system/lines.ts";

function open(readers = {}) {
  const seen = { client: [], server: [], failures: [] };
  const channel = openChannel(
    {
      toClient: (line) => seen.client.push(`${line}`),
      toServer: (line) => seen.server.push(`${line}`),
    },
    {
      notifications: new Set(["seen"]),
      fromClient: (message) => channel.toServer(message),
      fromServer: (message) => channel.toClient(message),
      onFailure: (error) => seen.failures.push(error),
      ...readers,
    },
  );
  return { seen, channel };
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

test("whatever no reader changes passes both ways as it came, in order", () => {
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      const { seen, channel } = open();
      for (const text of lines) {
        channel.fromClient(Buffer.from(text));
        channel.fromServer(Buffer.from(text));
      }
      expect(seen).toEqual({ client: lines, server: lines, failures: [] });
    }),
  );
});

const fail = () => {
  throw new Error("broken");
};

test("a reader that throws loses no message", () => {
  const { seen, channel } = open({ fromClient: fail, fromServer: fail });
  channel.fromClient(Buffer.from('{"id":1,"method":"seen"}'));
  channel.fromServer(Buffer.from('{"method":"seen"}'));
  expect([seen.server, seen.client, seen.failures].map(({ length }) => length)).toEqual([1, 1, 2]);
});

test("a delta is never read, and under a restarted turn only its id changes", () => {
  const { seen, channel } = open({ fromServer: fail });
  const delta = (turnId) =>
    JSON.stringify({ method: "delta", params: { turnId, delta: 'é "two"' } });
  channel.renameTurn("thread", { real: "two", shown: "one" });
  channel.fromServer(Buffer.from(delta("two")));
  channel.renameTurn("thread", undefined);
  channel.fromServer(Buffer.from(delta("two")));
  expect([seen.client, seen.failures]).toEqual([[delta("one"), delta("two")], []]);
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

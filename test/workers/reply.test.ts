import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJob } from "../../src/workers/contract/job.ts";
import { packetSchema } from "../../src/workers/contract/packet.ts";
import { readReply } from "../../src/workers/contract/reply.ts";
import { replySchema } from "../../src/workers/contract/reply-schema.ts";
import { REACT_FIELDS } from "../support/agents.ts";
import { PACKET } from "../support/deepseek.ts";

const jobOf = (agent, policy, more) => parseJob({ agent, policy, task: "Look.", ...more });
const react = (agent, acceptance_criteria) =>
  jobOf(agent, "REACT", { ...REACT_FIELDS, acceptance_criteria });
const FLASH = jobOf("flash", "FAST");
const read = (reply, job = FLASH, means = "write") =>
  readReply(typeof reply === "string" ? reply : JSON.stringify(reply), job, means);

const DONE = { status: "DONE", answer: "Yes." };
const BLOCKED = { obstacle: "No database", why: "The test needs one", needed: "Start it" };
const escalation = (fields) => ({
  status: "ESCALATE_TO_PRO",
  EVIDENCE_PACKET: { ...PACKET, ...fields },
});
const claim = (number, status, evidence = "saw it") => ({ number, status, evidence });

test("each of the three answers comes back typed", () => {
  expect(read({ ...DONE, blocked: null, EVIDENCE_PACKET: null })).toEqual(DONE);
  expect(read({ status: "BLOCKED", blocked: BLOCKED })).toEqual({
    status: "BLOCKED",
    blocked: BLOCKED,
  });
  expect(read(escalation())).toEqual(escalation());
});

test("a fence, letter case, spaces and a lone list item are tidied", () => {
  expect(read('```json\r\n{"status":" done","answer":"Yes."}\r\n```\n')).toEqual(DONE);
  const untidy = escalation({ relevant_files: " counter.js ", eliminated: ["", " "] });
  expect(read(untidy)).toEqual(escalation());
});

test.each([
  "Here is my result:\n§",
  "§\nLet me know if you need more.",
  'I looked at f() { return "}"; and {"a": 5" wide.\n```json\n§\n```\nThe API gives {"status": "ok"}.',
  'A draft: {"status": "DONE", "answer": "No."} On second thought: §',
])("the reply is found in %j", (text) => {
  const reply = { status: "DONE", answer: 'Use {"status": "BLOCKED"} or a lone } and \\.' };
  expect(read(text.replace("§", JSON.stringify(reply, null, 2)))).toEqual(reply);
});

test.each([
  ["a reply cut short", 'So: {"status": "DONE", "answer": "Ye', "no whole JSON object"],
  ["prose", "It is done.", "no whole JSON object"],
  ["an empty object", {}, "status"],
  ["null", "null", "no whole JSON object"],
  ["an unknown status", { ...DONE, status: "OK" }, "status"],
  ["DONE with no answer", { status: "DONE", answer: " " }, "no answer"],
  ["BLOCKED with no remedy", { status: "BLOCKED", blocked: { ...BLOCKED, needed: "" } }, "needed"],
  ["an escalation with no packet", { status: "ESCALATE_TO_PRO" }, "EVIDENCE_PACKET"],
  ["a null list", escalation({ hypotheses: null }), "hypotheses"],
  ["an oversized packet", escalation({ observations: Array(3).fill("x".repeat(12_000)) }), "32000"],
  ...Object.keys(PACKET).map((field) => [
    `a packet without ${field}`,
    escalation({ [field]: undefined }),
    field,
  ]),
])("%s is malformed, and is handed back as it came", (_, reply, cause) => {
  expect(read(reply)).toEqual({
    status: "MALFORMED",
    error: expect.stringContaining(cause),
    reply: (typeof reply === "string" ? reply : JSON.stringify(reply)).slice(0, 32_000),
  });
});

test("Pro cannot escalate, and Flash under SPEC cannot be done without a packet", () => {
  expect(read(escalation(), jobOf("pro", "SPEC")).status).toBe("MALFORMED");
  expect(read(DONE, jobOf("flash", "SPEC")).status).toBe("MALFORMED");
  const explored = { ...DONE, EVIDENCE_PACKET: PACKET };
  expect(read(explored, jobOf("flash", "SPEC"))).toEqual(explored);
});

test("every criterion comes back, and one with no claim or no evidence is UNVERIFIED", () => {
  const criteria = [claim(3, "PARENT"), claim(1, "VERIFIED"), claim(2, "VERIFIED", " ")];
  const result = read({ ...DONE, criteria }, react("pro", ["a", "b", "c", "d"]));
  expect(result.status).toBe("DONE");
  expect(result.criteria.map(({ criterion, status }) => `${criterion} ${status}`)).toEqual([
    "a VERIFIED",
    "b UNVERIFIED",
    "c PARENT",
    "d UNVERIFIED",
  ]);
});

test("work that misses a criterion is not done", () => {
  expect(read({ ...DONE, criteria: [claim(1, "FAILED")] }, react("pro", "a")).status).toBe(
    "INCOMPLETE",
  );
});

test.each([[[0, 1]], [[1, 1]], [[3]]])("criteria numbered %j are not guessed at", (numbers) => {
  const criteria = numbers.map((number) => claim(number, "VERIFIED"));
  expect(read({ ...DONE, criteria }, react("pro", ["a", "b"])).status).toBe("MALFORMED");
});

test.each([
  ["flash", "read"],
  ["pro", "read"],
  ["pro", "text"],
])("%s with means %s cannot have verified a change", (agent, means) => {
  const result = read({ ...DONE, criteria: [claim(1, "VERIFIED")] }, react(agent, "a"), means);
  expect(result.criteria).toEqual([{ criterion: "a", status: "UNVERIFIED", evidence: "saw it" }]);
});

test("Pro accepts, unchanged, every packet that Flash may return", () => {
  const text = fc.string({ unit: "binary" }).map((value) => `${value}x`);
  const fields = Object.entries(PACKET).map(([name, value]) => [
    name,
    Array.isArray(value) ? fc.oneof(text, fc.array(fc.string())) : text,
  ]);
  fc.assert(
    fc.property(fc.record(Object.fromEntries(fields)), (packet) => {
      const { status, EVIDENCE_PACKET } = read(escalation(packet));
      expect(status).toBe("ESCALATE_TO_PRO");
      const job = jobOf("pro", "SPEC", { evidence_packet: EVIDENCE_PACKET });
      expect(job.evidence_packet).toEqual(EVIDENCE_PACKET);
    }),
  );
});

test("the schema that Flash is sent asks for the very fields that are read", () => {
  const { required } = replySchema(jobOf("flash", "SPEC")).properties.EVIDENCE_PACKET;
  expect(required).toEqual(Object.keys(packetSchema.shape));
});

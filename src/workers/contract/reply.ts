import * as z from "zod/mini";
import { asList, JOB_LIMITS } from "../../agents/contract/job.ts";
import { reachOf } from "../../agents/matrix.ts";
import { errorMessage, TokenXError } from "../../domain/errors.ts";
import { validate } from "../../domain/validate.ts";
import { type Job, needsPacket, workerOf } from "./job.ts";
import { jsonObjectsIn } from "./json-objects.ts";
import { type EvidencePacket, packetSchema } from "./packet.ts";
import type { Means } from "./prompt.ts";
import { CRITERION_STATUSES, statusesFor } from "./reply-schema.ts";

export interface Criterion {
  criterion: string;
  status: (typeof CRITERION_STATUSES)[number];
  evidence?: string | undefined;
}

export interface Report {
  /** INCOMPLETE is a claim of DONE beside a failed criterion. */
  status: "DONE" | "INCOMPLETE" | "BLOCKED" | "ESCALATE_TO_PRO";
  answer?: string | undefined;
  criteria?: Criterion[] | undefined;
  blocked?: z.infer<typeof obstacleSchema> | undefined;
  EVIDENCE_PACKET?: EvidencePacket | undefined;
}

export interface Malformed {
  status: "MALFORMED";
  error: string;
  /** As it came, up to the limit of a context. */
  reply: string;
}

/** Reads a worker's last message. Fields are tidied, but a missing one is never filled in. */
export function readReply(text: string, job: Job, means: Means): Report | Malformed {
  try {
    return toReport(findReply(text, job), job, means);
  } catch (error) {
    const reply = text.slice(0, JOB_LIMITS.context);
    return { status: "MALFORMED", error: errorMessage(error), reply };
  }
}

const filled = () => z.string().check(z.trim(), z.minLength(1));
const looseText = () => z.nullish(z.string());
const word = <const Words extends readonly string[]>(words: Words) =>
  z.pipe(z.string().check(z.trim(), z.toUpperCase()), z.enum(words));

const obstacleSchema = z.object({ obstacle: filled(), why: filled(), needed: filled() });

const schemaFor = (job: Job) =>
  z.object({
    status: word(statusesFor(job)),
    answer: looseText(),
    criteria: z.nullish(
      z.array(
        z.object({ number: z.int(), status: word(CRITERION_STATUSES), evidence: looseText() }),
      ),
    ),
    blocked: z.optional(z.unknown()),
    EVIDENCE_PACKET: z.optional(z.unknown()),
  });

type Reply = z.infer<ReturnType<typeof schemaFor>>;

/** Prose may quote other objects, such as an API's `{"status": "ok"}`, so the last that fits wins. */
function findReply(text: string, job: Job): Reply {
  const schema = schemaFor(job);
  const objects = jsonObjectsIn(text);
  if (objects.length === 0) throw malformed("It holds no whole JSON object.");
  const fitting = objects.findLast((object) => schema.safeParse(object).success);
  return validate("The reply", schema, fitting ?? objects.at(-1));
}

function toReport(reply: Reply, job: Job, means: Means): Report {
  const { status } = reply;
  const answer = reply.answer?.trim() ? reply.answer : undefined;
  const hasPacket = status === "ESCALATE_TO_PRO" || (status === "DONE" && needsPacket(job));
  if (status === "DONE" && !answer && !hasPacket) throw malformed("DONE came with no answer.");
  const criteria = readCriteria(reply, job, means);
  const missed = criteria.some((criterion) => criterion.status === "FAILED");
  return {
    status: status === "DONE" && missed ? "INCOMPLETE" : status,
    answer,
    criteria: criteria.length > 0 ? criteria : undefined,
    blocked:
      status === "BLOCKED"
        ? validate("The reply's blocked", obstacleSchema, reply.blocked)
        : undefined,
    EVIDENCE_PACKET: hasPacket
      ? validate("The reply's EVIDENCE_PACKET", packetSchema, tidyPacket(reply.EVIDENCE_PACKET))
      : packetSchema.safeParse(tidyPacket(reply.EVIDENCE_PACKET)).data,
  };
}

function readCriteria(reply: Reply, job: Job, means: Means): Criterion[] {
  const asked = asList(job.acceptance_criteria);
  const claims = new Map(reply.criteria?.map((claim) => [claim.number, claim]));
  const isMiscounted =
    claims.size !== (reply.criteria?.length ?? 0) ||
    [...claims.keys()].some((number) => number < 1 || number > asked.length);
  if (asked.length > 0 && isMiscounted) {
    throw malformed(`Its criteria are not numbered from 1 to ${asked.length}, each once.`);
  }
  // Nobody has seen a change at work that was never applied.
  const isProposal =
    reachOf(workerOf(job.agent), job.policy) === "proposal" ||
    (job.policy === "REACT" && means === "read");
  const canVerify = means !== "text" && !isProposal;
  return asked.map((criterion, index) => {
    const claim = claims.get(index + 1);
    const evidence = claim?.evidence?.trim() || undefined;
    const isUnfounded = claim?.status === "VERIFIED" && !(canVerify && evidence);
    return { criterion, status: !claim || isUnfounded ? "UNVERIFIED" : claim.status, evidence };
  });
}

/** A lone text becomes a list of one, and blank items go. */
function tidyPacket(packet: unknown): unknown {
  if (typeof packet !== "object" || packet === null) return packet;
  const isFilled = (item: unknown): boolean => typeof item !== "string" || item.trim() !== "";
  return Object.fromEntries(
    Object.entries(packet).map(([field, value]) => {
      const isList = packetSchema.shape[field as keyof EvidencePacket] instanceof z.ZodMiniArray;
      return [field, isList ? [value].flat().filter(isFilled) : value];
    }),
  );
}

const malformed = (fault: string): TokenXError =>
  new TokenXError("malformed", `The reply is invalid. ${fault}`);

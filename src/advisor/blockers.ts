import type { Description } from "./fingerprint.ts";

// A fingerprint is "TOPIC BLOCKER NAME…", all salted hashes. A name is its kind's letter and one
// hash for each of its parts, so that a shortened path is a prefix of the whole one.
const PART_CHARS = 8;

interface Sighting {
  topic: string;
  blocker: string;
  names: string[];
}

function parse(fingerprint: string): Sighting {
  const [topic = "", blocker = topic, ...names] = fingerprint.split(" ");
  return { topic, blocker, names };
}

export const blockerOf = (fingerprint: string): string => parse(fingerprint).blocker;

/**
 * A consult's fingerprint, given the thread's earlier ones, oldest first. It joins a blocker with
 * the same goal and problem whose names do not conflict with its own: of several, the one that
 * shares the most names, and then the latest.
 */
export function fingerprintOf(
  description: Description,
  earlier: string[],
  hash: (text: string) => string,
): string {
  const topic = hash(description.topic);
  const hashPart = (part: string): string => hash(`${topic} ${part}`).slice(0, PART_CHARS);
  const names = [
    ...new Set(description.names.map(({ kind, parts }) => kind + parts.map(hashPart).join(""))),
  ];
  let best = { blocker: hash([topic, ...names].join(" ")), shared: 0 };
  for (const [blocker, known] of namesByBlocker(earlier, topic)) {
    const shared = sharedNames(names, known);
    if (shared.length >= best.shared && !conflict(names, known, shared)) {
      best = { blocker, shared: shared.length };
    }
  }
  return [topic, best.blocker, ...names].join(" ");
}

/** The blocker that was seen last comes last. */
function namesByBlocker(fingerprints: string[], topic: string): Map<string, string[]> {
  const blockers = new Map<string, string[]>();
  for (const sighting of fingerprints.map(parse)) {
    if (sighting.topic !== topic) continue;
    const known = blockers.get(sighting.blocker) ?? [];
    blockers.delete(sighting.blocker);
    blockers.set(sighting.blocker, [...new Set([...known, ...sighting.names])]);
  }
  return blockers;
}

function sharedNames(names: string[], known: string[]): string[] {
  const whole = new Set(known);
  const shortened = new Set(known.flatMap(prefixesOf));
  return names.filter(
    (name) => shortened.has(name) || prefixesOf(name).some((prefix) => whole.has(prefix)),
  );
}

const prefixesOf = (name: string): string[] =>
  Array.from({ length: (name.length - 1) / PART_CHARS }, (_, index) =>
    name.slice(0, 1 + (index + 1) * PART_CHARS),
  );

/** Both sides name things of one kind, and none is the same. */
function conflict(names: string[], known: string[], shared: string[]): boolean {
  const [knownKinds, sharedKinds] = [kindsOf(known), kindsOf(shared)];
  return [...kindsOf(names)].some((kind) => knownKinds.has(kind) && !sharedKinds.has(kind));
}

const kindsOf = (names: string[]): Set<string> => new Set(names.map((name) => name.charAt(0)));

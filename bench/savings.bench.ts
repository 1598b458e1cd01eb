import { median, printTable } from "./measure.ts";
import {
  AS_RUN,
  costOf,
  LEVERS,
  MIN_OWNER_REQUESTS,
  type RealThread,
  readThreads,
  THREADS_FILE,
  TOKENX,
} from "./savings/threads.ts";

export default async function savings(): Promise<void> {
  const halves = readThreads();
  if (!halves) return console.log(`Skipped: there is no ${THREADS_FILE}.`);
  console.log(
    "A replay of cost on real threads, at the same effort. docs/savings.md has its rules.",
  );
  const { fitted, heldOut } = halves;
  const sets = { "Held out": heldOut, Fitted: fitted, All: [...fitted, ...heldOut] };
  for (const [name, threads] of Object.entries(sets)) {
    let policy = AS_RUN;
    const levers = LEVERS.map(([lever, change]) => {
      policy = { ...policy, ...change };
      return [`+ ${lever}`, ...measure(threads, policy)];
    });
    const usd = sum(threads.map((thread) => thread.usd));
    printTable([
      [
        `${name}: ${threads.length} threads, $${usd.toFixed(0)}`,
        "Saved",
        "Median owner",
        "Over a tenth dearer",
      ],
      ...levers,
      ["All, with the rereading doubled", ...measure(threads, { ...TOKENX, rereading: 2 })],
    ]);
  }
}

function measure(threads: RealThread[], policy): string[] {
  const priced = threads.map((thread) => ({ ...thread, replayed: costOf(thread, policy) }));
  const saved = (some): number =>
    1 - sum(some.map((t) => t.replayed)) / sum(some.map((t) => t.usd));
  const owners = [...new Set(threads.map(({ owner }) => owner))]
    .map((owner) => priced.filter((thread) => thread.owner === owner))
    .filter(
      (own) =>
        own.flatMap((t) => t.turns.flatMap(({ requests }) => requests)).length >=
        MIN_OWNER_REQUESTS,
    )
    .map(saved);
  // Of an even number of owners, the mean of the middle two.
  const middle = (median(owners) - median(owners.map((share) => -share))) / 2;
  const dearer = priced.filter(({ replayed, usd }) => replayed > 1.1 * usd).length / threads.length;
  return [saved(priced), middle, dearer].map((share) => `${(100 * share).toFixed(1)}%`);
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

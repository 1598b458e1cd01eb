import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/system/paths.ts";
import { createWorld, succeeded } from "../support/world.ts";

const CHECK = `
import type { ClientRequest, ServerNotification, v2 } from "./index";
import type * as Ours from ${JSON.stringify(packagePath("src/codex/app-server/protocol.ts"))};

type Params<All, Method> = All extends { method: Method; params: infer P } ? P : never;
type Fields<T> = T extends unknown ? keyof T : never;
type Field<T, K> = T extends unknown ? (K extends keyof T ? NonNullable<T[K]> : never) : never;

/** The paths of the fields that we name and Codex does not. */
type Unknown<O, T> = O extends readonly (infer Item)[]
  ? Unknown<Item, Field<T, number>>
  : O extends object
    ? string extends keyof O
      ? never
      : { [K in keyof O & string]-?: K extends Fields<T>
            ? \`\${K}.\${Unknown<NonNullable<O[K]>, Field<T, K>>}\` : K }[keyof O & string]
    : never;
type Faults<O, T> = [T] extends [never] ? "gone" : [T] extends [O] ? Unknown<O, T> : "retyped";
type Table<O, All> = { [M in keyof O & string]: \`\${M}: \${Faults<O[M], Params<All, M>>}\` }[keyof O & string];
type None<T extends never> = T;

export type Checks = [
  None<Table<Ours.ClientRequests, ClientRequest>>,
  None<Table<Ours.ServerNotifications, ServerNotification>>,
  None<Faults<Ours.OpenResult, v2.ThreadStartResponse>>,
  None<Faults<Ours.OpenResult, v2.ThreadResumeResponse>>,
  None<Faults<Ours.OpenResult, v2.ThreadForkResponse>>,
  None<Faults<Ours.StartResult, v2.ReviewStartResponse>>,
  None<Faults<Pick<Ours.StartResult, "turn">, v2.TurnStartResponse>>,
  None<Faults<Ours.QueuePage, v2.ThreadQueueListResponse>>,
  // @ts-expect-error A field that Codex lacks is found, however deep.
  None<Faults<{ input: { words?: string }[] }, v2.TurnStartParams>>,
  // @ts-expect-error So is one of another type.
  None<Faults<{ threadId: number }, v2.TurnStartParams>>,
];
`;

test("the relay's wire types agree with those that Codex generates", async () => {
  const world = await createWorld({ install: false });
  const out = join(world.root, "types");
  succeeded(await world.codex(["app-server", "generate-ts", "--experimental", "--out", out]));
  writeFileSync(join(out, "check.ts"), CHECK);
  const config = {
    extends: packagePath("tsconfig.json"),
    compilerOptions: { typeRoots: [packagePath("node_modules/@types")] },
    include: ["check.ts"],
  };
  writeFileSync(join(out, "tsconfig.json"), JSON.stringify(config));
  const { code, stdout } = await world.run(packagePath("node_modules/.bin/tsc"), ["-p", out]);
  expect([stdout, code]).toEqual(["", 0]);
});

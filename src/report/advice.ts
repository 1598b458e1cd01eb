import type { Config } from "../config/schema.ts";
import { type Catalog, findModel } from "../domain/catalog.ts";
import { effortRank, familyOf } from "../domain/pairs.ts";
import { isFastTier } from "../domain/prices.ts";
import { hasRelay, type ThreadClient } from "./client.ts";
import { dollars, percent } from "./format.ts";
import type { Habits } from "./habits.ts";
import type { OwnSettings } from "./own-settings.ts";
import type { Advice, WhatIf } from "./types.ts";

export interface AdviceFacts {
  habits: Habits;
  config: Config;
  catalog: Catalog;
  own: OwnSettings;
  whatIf: WhatIf | undefined;
}

/** `stake` is roughly the share of the spend that the change would save. It only ranks. */
type Candidate = (Advice & { stake: number }) | undefined;

const LEAST_STAKE = 0.05;
const MOST_ADVICE = 2;

/** The changes that would save this user most, if any would save much. */
export function adviceFor(facts: AdviceFacts): Advice[] {
  const { whatIf } = facts;
  const candidates = whatIf
    ? [afterReplay(whatIf, facts), lowerDeepEffort(whatIf), dropFast(facts)]
    : [dropFast(facts), dropAstra(facts), lowerEffort(facts), startTokenX(facts)];
  return candidates
    .filter((one) => one !== undefined)
    .filter(({ stake }) => stake >= LEAST_STAKE)
    .sort((a, b) => (whatIf ? 0 : b.stake - a.stake))
    .slice(0, MOST_ADVICE)
    .map(({ stake, ...advice }) => advice);
}

function dropFast({ habits, own }: AdviceFacts): Candidate {
  const tier = habits.latest?.tier ?? "";
  // The command would switch it on again.
  if (own.isFastOff || !isFastTier(tier)) return undefined;
  const { share, avoidable } = habits.of("fast");
  const text = `Fast took ${percent(share)}. The same work at the standard speed costs ${percent(avoidable / share)} less. In Codex, switch it off with:`;
  return {
    id: "fast",
    text,
    command: tier === "ultrafast" ? "/ultrafast" : "/fast",
    stake: avoidable,
  };
}

function dropAstra({ habits }: AdviceFacts): Candidate {
  const { share, avoidable } = habits.of("astra");
  const text = `Astra took ${percent(share)}. Sol, the next model down, costs ${percent(avoidable / share)} less for the same tokens. In Codex, pick it with:`;
  return { id: "model", text, command: "/model", stake: avoidable };
}

function lowerEffort({ habits }: AdviceFacts): Candidate {
  const { share } = habits.of("topEffort");
  const text = `Effort of xhigh or more took ${percent(share)}. In published tests, Sol on high did nearly as well as on xhigh and cost 14 to 26% less. In Codex, pick it with:`;
  return { id: "effort", text, command: "/model", stake: share * 0.2 };
}

/** The savings replay takes about these parts off large contexts and polls. */
const SAVED_OF = { largeContexts: 0.28, polls: 0.35 };

function startTokenX(facts: AdviceFacts): Candidate {
  const { habits } = facts;
  const client = habits.mainClient();
  const large = habits.of("largeContexts").share;
  const polls = hasRelay(client) ? habits.of("polls").share : 0;
  const step = facts.config.context.enabled ? setUpStep(client, facts) : SWITCH_CONTEXT_ON;
  if (!step || (!hasRelay(client) && facts.own.setsCompactLimit)) return undefined;
  const polling = polls >= 0.01 ? ` and polling ${percent(polls)}` : "";
  const took =
    large >= 0.01
      ? `Large contexts took ${percent(large)}${polling}`
      : `Polling took ${percent(polls)}`;
  const text = `${took} in turns that TokenX did not look after. --what-if estimates what it would save in all. ${step.text}`;
  const stake = large * SAVED_OF.largeContexts + polls * SAVED_OF.polls;
  return { id: "tokenx", ...step, text, stake };
}

function afterReplay(whatIf: WhatIf, facts: AdviceFacts): Candidate {
  const { actualUsd, estimatedSavingUsd, deepEffortUsd } = whatIf;
  const step = facts.habits.of("unrouted").share > 0 && setUpStep(facts.habits.mainClient(), facts);
  if (!step || !actualUsd) return undefined;
  // Where only the deep route's effort spoils the saving, the next advice mends that.
  const isMended = (lowerDeepEffort(whatIf)?.stake ?? 0) >= LEAST_STAKE;
  const stake = (estimatedSavingUsd + (isMended ? deepEffortUsd : 0)) / actualUsd;
  return { id: "tokenx", ...step, stake };
}

function lowerDeepEffort({ routes, deepEffortUsd, actualUsd, levers }: WhatIf): Candidate {
  const { standard, deep } = routes;
  const isHigher = effortRank(deep.effort) > effortRank(standard.effort);
  if (!isHigher || levers.effort.estimatedSavingUsd >= 0 || !actualUsd) return undefined;
  const stake = Math.min(deepEffortUsd, -levers.effort.estimatedSavingUsd) / actualUsd;
  return {
    id: "deepEffort",
    text: `Hard tasks would get more effort than you gave them, for about ${dollars(deepEffortUsd)}. In published tests that solves more of them. To run them at ${standard.effort}:`,
    command: `tokenx config set routes.deep.reasoningEffort ${standard.effort}`,
    stake,
  };
}

type Step = Pick<Advice, "text" | "command">;

const SWITCH_CONTEXT_ON: Step = {
  text: "You have switched this part of TokenX off. Switch it on with:",
  command: "tokenx config set context.enabled true",
};

function setUpStep(client: ThreadClient, facts: AdviceFacts): Step | undefined {
  const step = launchStep(client, facts);
  const { model } = facts.own.pair;
  if (!step || !model || client === "desktop") return step;
  // Without an install the catalog may hold only each family's newest model.
  if (findModel(facts.catalog, model) || familyOf(model)) return step;
  const first = `Your Codex config names ${model}. If /model does not list it, pick another there, or TokenX will leave your threads alone.`;
  return { ...step, text: `${first} ${step.text}` };
}

function launchStep(client: ThreadClient, { config, own }: AdviceFacts): Step | undefined {
  if (!config.enabled) {
    return {
      text: "TokenX is switched off. Switch it on with:",
      command: "tokenx config set enabled true",
    };
  }
  // Windows has no stand-in for Codex.
  if (process.platform === "win32" && ["sdk", "other", "vscode"].includes(client)) return undefined;
  const install = own.hasTokenX ? "" : "tokenx install && ";
  switch (client) {
    case "terminal":
      return { text: "Start Codex through TokenX:", command: `${install}tokenx codex` };
    case "exec":
      return {
        text: "Run your scripts through TokenX:",
        command: `${install}tokenx exec "PROMPT"`,
      };
    case "sdk":
    case "other":
      return {
        text: "Have your editor or script start TokenX's stand-in for Codex (docs/editors.md). This writes it:",
        command: "tokenx install",
      };
    case "vscode":
      return {
        text: "Run your editor's Codex through TokenX:",
        command: "tokenx install --editor",
      };
    case "desktop":
      if (own.setsCompactLimit) return undefined;
      return {
        text: "Have the desktop app compact sooner:",
        command: "tokenx install --context-limit",
      };
  }
}

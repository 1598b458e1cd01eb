import type { CommandWork } from "../../../agents/shell/work.ts";
import type {
  ClientRequests,
  Message,
  OpenParams,
  PermissionSettings,
  QueuedPrompt,
  ServerNotifications,
  TurnFailure,
} from "../../../codex/app-server/protocol.ts";
import type { CodexRun } from "../../../codex/run.ts";
import type { Standing } from "../../../domain/budget.ts";
import type { Catalog } from "../../../domain/catalog.ts";
import type { Pair } from "../../../domain/pairs.ts";
import type { TokenUsage } from "../../../domain/usage.ts";
import type { Fallbacks } from "../../../router/availability.ts";
import type { ContextHistory } from "../../../router/context/history.ts";
import type { ThreadFacts } from "../../../router/facts.ts";
import type { NextStep } from "../../../router/step-up.ts";
import type { TurnWork } from "../../../router/turn-work.ts";
import type { Attempt, Recovery, Refusal } from "../../refusal.ts";
import type { ResumePlan, Retries } from "../../usage-limit.ts";

/** All that the relay knows of one of the user's threads. Only `advance` changes it. */
export interface ThreadState {
  id: string;
  run: CodexRun;
  ephemeral: boolean;
  /** The client is Codex's own UI. */
  inUi: boolean;
  /** The client has gone, so nothing waits for it or for a model. */
  closing: boolean;

  /** What the relay is doing. The client's requests wait in every phase but `passing`. */
  phase: Phase;
  /** What Codex is doing. It can start a turn by itself in any phase, as a goal does. */
  turn?: RunningTurn | undefined;
  waiting: Request[];
  /** The last of Codex's turns for each turn that the client saw as one. */
  lastParts?: Record<string, string>;
  /** The routing of a goal that is set, until Codex starts its first turn. */
  goalRouting?: Routing | undefined;
  /** Queued prompts stay here, because Codex would start each on the last turn's pair. */
  queue: QueuedPrompt[];
  /** As in Codex, an interrupt stops the queue until another turn has ended. */
  queueStopped: boolean;
  /** The requests whose replies the machine reads, by id. */
  unanswered: Unanswered[];

  /** An empty effort, here and below, is the model's default. */
  pair: Pair;
  /** The pair that the thread would be on without TokenX. Unknown after a resume, at first. */
  usual?: Pair | undefined;
  /** What the client last asked for in a turn, which an editor repeats until its user changes it. */
  asked: Pair;
  beforeReserve?: Pair | undefined;
  /** A hold that SessionStart would remove, should the first turn have no decision to spare it. */
  earlyHold?: Pair | undefined;
  /** A pin or advisor mode has set the pair, so it stays even for a turn that is not routed. */
  keepsPair: boolean;
  tier: string | undefined;
  planning: boolean;
  pursuesGoal: boolean;
  history: ContextHistory;
  transcript: string | undefined;
  /** Present from the end of a turn while a compaction is weighed, and while ours runs. */
  compaction?: { requestId?: string } | undefined;
  /** The early answer to a prompt that waits for that. */
  heldPlaceholder?: { requestId: Message["id"]; id: string } | undefined;
  /** Present while the thread has the backstop: how to open it again without. */
  unlimited?: OpenParams | undefined;
  /** Codex does not bring these back when it loads the thread again. */
  permissions: PermissionSettings;
  /** Slow commands are waited for, here and in the thread's children. */
  waitsFree?: boolean;
  /** Set once Codex has refused to change a running turn's effort, and once the user was told. */
  fixedEffort?: "found" | "told";
  /** The thread's total at Codex's last count, by which a repeat is known. */
  totalTokens?: number | undefined;

  /** Present while the user's latest work is counted against a limit. */
  spending?: Spending | undefined;
  /** The running turn of each child, by its id. They are followed only where their cost is counted. */
  children: Record<string, string | undefined>;
  /** The texts of that work, its prompt first. They are read only if it has to be resumed. */
  said: string[];
  /** Present from a turn's failure at the plan's usage limit, for as long as it may go on by itself. */
  resume?: { ended: RunningTurn; shownAs?: string | undefined; retries?: Retries } | undefined;
  /** The relay has paused the goal, or the usage limit has stopped it. */
  goalStop?: "paused" | "usageLimited" | undefined;
  /** How many of the goal's turns in a row have called no tool. */
  idleTurns: number;

  /** For the models' default efforts. */
  catalog: Catalog;
  /** Numbers the machine's own ids. */
  serial: number;
}

export interface Spending {
  level: Standing["level"];
  wrapsUp?: boolean;
  /** The turns that were interrupted at the limit, and "goal" once that is paused. */
  stopped: string[];
  mayHaveProcesses?: boolean;
}

export interface SpentRequest {
  model: string;
  usage: TokenUsage;
  tier: string | undefined;
}

export type Phase =
  | { name: "passing" }
  | { name: "deciding"; start: Start }
  /** Reviews and goals name no pair, so the thread's is set just before them. */
  | { name: "configuring"; start: Start; routing: Routing; requestId: string }
  | { name: "starting"; start: Start; routing: Routing; hasBegun: boolean }
  /** The running turn's effort is being raised. */
  | { name: "raising"; requestId: string; turnId: string; change: Restart }
  /** The running turn is being interrupted, so that another pair can go on with it. */
  | { name: "stopping"; requestId: string; change: Restart }
  /** The client's turn has ended in Codex, and another is being started in its place. */
  | { name: "restarting"; requestId: string; ended: RunningTurn; change: Restart }
  /** The thread is being loaded again, before such a restart. */
  | { name: "reloading"; request: Request; ended: RunningTurn };

/** A request that starts a turn, on its way to Codex. */
export interface Start {
  kind: ThreadFacts["kind"];
  request: Request;
  /** The queued prompt that it was made from. */
  queued?: QueuedPrompt | undefined;
  /** The id of the turn that the UI is shown while the real one waits for its decision. */
  placeholderTurn?: string | undefined;
  /** The turn that the client sees already, and that this one goes on under. */
  shownAs?: string | undefined;
}

/** A turn as the client sees it, which may be several in Codex. */
export interface RunningTurn extends Attempt {
  id: string;
  /** The id under which the client knows it, after a restart. */
  shownAs?: string | undefined;
  /** The id in `turn/started`. A review has another in all else, but is interrupted by this one. */
  startedAs?: string;
  start?: Start | undefined;
  /** The prompt is in the thread's history. */
  recorded: boolean;
  interrupted: boolean;
  failed: boolean;
  blockedGoal: boolean;
  /** Codex is compacting the thread within this turn. */
  compacting?: boolean;
  /** Its prompt hook may not have run yet. A failure is told then, unless the hook tells it. */
  awaitsHooks?: Pick<Routing, "failure"> | undefined;
  /** What the provider has refused in this turn, and is not paused yet. */
  refusals: Refusal[];
  /** Set from a refusal until Codex has ended the turn. */
  recovery?: Recovery | undefined;
  /** The notifications of a failure, which the client never sees if the turn goes on. */
  withheld: Message<object>[];

  /** What the turn has done on its present pair. */
  work: TurnWork;
  /** Where evidence would take it. Absent where it may not step up. */
  nextStep?: NextStep | undefined;
  /** The client has changed settings for this turn alone, which a step would override or drop. */
  hasOwnSettings?: boolean;
  /** The tool calls that an interrupt would cut short, and what each command does. */
  openCalls: { id: string; work?: CommandWork | undefined }[];
  /** The last thing that the model's present request has led to. */
  lastAct?: "message" | "call" | "poll" | undefined;
  awaitsUser?: boolean;
  /** How many more requests may end before text that the user typed is surely in the history. */
  steeredFor: number;
  /** How many of those texts Codex has yet to show in the history. It may have refused some. */
  unrecordedSteers: number;
  /** The model's last act is a message, which is most likely its answer; "counted" once its request is. */
  lastMessage?: "sent" | "counted" | undefined;
  requests: number;
  calledTool: boolean;

  /** Present while this is a try after the reset that the model has not answered. */
  retries?: Retries | undefined;
  /** The usage limit has stopped the goal in this turn. */
  limitedGoal?: boolean;
  /** The goal is set going again once the model answers. */
  resumesGoal?: boolean;
}

export interface Restart extends Pick<Recovery, "pair" | "reason" | "notice"> {
  /** For the model. */
  note?: string;
}

/** What is asked of the pipeline. Without a prompt, only for the pair that Codex would use. */
export interface TurnQuestion {
  kind: ThreadFacts["kind"];
  prompt: string | undefined;
  /** A prompt hook will see this prompt, and the model can be told of a plan. */
  isTyped: boolean;
}

/** The pipeline's answer. */
export interface Routing {
  /** Absent when the thread is left alone. */
  change?: (Pair & { serviceTier?: string }) | undefined;
  usual?: Pair | undefined;
  /** Present when a decision was handed over. */
  decided?: { keepsPair: boolean; fallbacks: Fallbacks } | undefined;
  advertisement?: string | undefined;
  notice?: string | undefined;
  failure?: string | undefined;
}

export type Unanswered = { id: Message["id"] } & (
  | { method: "thread/settings/update"; picked: Pair; before: Pair }
  | { method: "thread/queue/list" }
);

export interface Request<Params = object> extends Message<Params> {
  method: string;
  params: Params;
}

export type ThreadEvent =
  | { type: "request"; message: Request }
  | { type: "reply"; message: Message }
  | { type: "notification"; message: Message; at: number }
  | { type: "decided"; routing: Routing }
  | { type: "weighed"; pays: boolean }
  | { type: "stepFound"; turnId: string; next: NextStep | undefined }
  | { type: "held"; pair: Pair }
  /** Codex has opened the thread, perhaps again, on this pair. */
  | { type: "opened"; pair: Pair; picked: boolean }
  | {
      type: "learned";
      facts: Partial<Pick<ThreadState, "catalog" | "usual" | "keepsPair" | "waitsFree">>;
    }
  | { type: "slowDecision"; requestId: Message["id"]; placeholderTurn: string }
  | { type: "slowRecording"; turnId: string }
  | { type: "budgetOpened" }
  | { type: "standing"; standing: Standing }
  /** A child's turn has begun or, with no id, ended. */
  | { type: "child"; childId: string; turnId: string | undefined }
  | { type: "childRequest"; model: string; usage: TokenUsage }
  | { type: "resumePlanned"; turnId: string; plan: ResumePlan; placeholderTurn: string }
  | { type: "resetDue"; turnId: string }
  | { type: "closing" };

export type ThreadAction =
  | { type: "toServer" | "toClient"; message: Message<object> }
  | { type: "tell"; text: string }
  | { type: "decide"; question: TurnQuestion }
  /** Ends the wait for the classifier. The decision still comes. */
  | { type: "hurry" }
  | { type: "timeDecision"; requestId: Message["id"] }
  | { type: "timeRecording"; turnId: string }
  | { type: "hold"; pair: Pair }
  | { type: "tierChosen" }
  | { type: "commit"; turnId: string; hold: Pair | undefined }
  | { type: "weighCompaction" }
  | { type: "findStep" }
  | { type: "dropDecision" }
  | { type: "continueTurn"; from: string; to: string; change: Restart; ran: boolean }
  | { type: "pause"; refusals: Refusal[] }
  | { type: "openBudget"; mayRenew: boolean }
  | { type: "checkBudget" }
  | ({ type: "addUnrecorded" } & SpentRequest)
  | { type: "wrapUp" }
  | {
      type: "planResume";
      turnId: string;
      failure: TurnFailure;
      retries: Retries | undefined;
      /** Absent where the turn cannot go on. */
      said: string[] | undefined;
      isStopped: boolean;
    }
  | { type: "awaitReset"; turnId: string; at: number }
  | { type: "forget" };

/** One transition in the making. Its handlers change this copy of the state, and add actions. */
export interface Step {
  thread: ThreadState;
  actions: ThreadAction[];
}

export type TurnStep = Step & { turn: RunningTurn };

/** A handler that returns true has dealt with its message, which then goes no further. */
export type RequestHandlers = {
  [Method in keyof ClientRequests]?: (
    step: Step,
    request: Request<ClientRequests[Method]>,
  ) => boolean | undefined;
};

export type NotificationHandlers<Subject> = {
  [Method in keyof ServerNotifications]?: (
    step: Step & Subject,
    params: ServerNotifications[Method],
    event: { message: Message; at: number },
  ) => unknown;
};

/** Follows a running turn. It returns `WITHHOLD` to keep the notification from the client. */
export type TurnWatcher = NotificationHandlers<{ turn: RunningTurn }>;

export const WITHHOLD = Symbol("withhold");

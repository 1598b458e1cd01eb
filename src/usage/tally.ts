import { timeInId } from "../codex/transcript/files.ts";
import type { ThreadMeta } from "../codex/transcript/meta.ts";
import { type Calls, callsAfter } from "../codex/transcript/polls.ts";
import { itemKind, mayBeUserItem, rowKind } from "../codex/transcript/row-kind.ts";
import {
  asText,
  parseRow,
  type Row,
  type SettingsApplied,
  type TokenCount,
  type TurnContext,
  timeOf,
  toCode,
  toUsage,
  type UsageRecord,
  type UserMessage,
  userText,
} from "../codex/transcript/rows.ts";
import { parseTotals, parseUsageRecord } from "../codex/transcript/usage-rows.ts";
import type { TokenUsage } from "../domain/usage.ts";
import type { ContextEvent, ContextHistory } from "../router/context/history.ts";
import { type LineView, lineBytes, lineText } from "../system/lines.ts";
import { type Count, CountDecoder, type CountReader } from "./counts.ts";
import type { GaugeFields, Gauges } from "./gauges.ts";
import { CHILD_ROLE, type Header, roleInName, toHeader } from "./header.ts";
import type { Keyer } from "./keys.ts";
import { type CountState, PendingCounts } from "./pending-counts.ts";
import { addToSpans, type ModelRequest, type Span, type TurnKeys } from "./spans.ts";

export const UNKNOWN_MODEL = "unknown";

/** What a tally needs in order to go on, besides the header and the spans: no id and no text. */
export interface TallyState extends CountState {
  turn: TurnKeys;
  turns: number;
  turnIsNamed: boolean;
  turnIsRecorded: boolean;
  turnIsCopy: boolean;
  model: string;
  effort: string;
  threadEffort?: string | undefined;
  tier: string;
  window: number;
  damagedRows: number;
  /** Rows of an unknown type that hold token counts. */
  unknownRows: number;
  /** Of the reply that has no usage row yet. */
  calls?: Calls | undefined;
  previous?: ModelRequest | undefined;
}

export interface TallyOptions {
  key: Keyer;
  countsOf: CountReader;
  /** With this, a fork counts the rows that it copied from a deleted thread. */
  isGone?: ((threadId: string) => boolean) | undefined;
  /** The id in the file's name. */
  threadId: string | undefined;
  /** The gauges at the file's start. With them, the tally also collects `turnStarts`. */
  gauges?: Gauges | undefined;
  earlier?: { header: Header; state: TallyState; spans: Span[] } | undefined;
}

/** What a launcher would have known when a turn began. */
export interface TurnStart {
  prompt?: string | undefined;
  history: ContextHistory;
  /** What the turn then added to it. */
  events: ContextEvent[];
  /** The times of its requests that only polled. */
  polls: Set<number>;
}

/** Follows the rows of one transcript, and collects the requests that they tell of. */
export class Tally {
  header: Header;
  readonly state: TallyState;
  /** By the turn's key. */
  readonly turnStarts = new Map<number, TurnStart>();

  private readonly settled: Span[];
  private readonly pending = new PendingCounts(({ at, total }) =>
    this.request(at, this.state.model, total),
  );
  private decoder: CountDecoder | undefined;
  private hasHeader: boolean;
  private headerIsAmended = false;
  private copiedHeaders = 0;
  private start: TurnStart | undefined;
  private prompt: string | undefined;
  // Only the last of a run of counts matters, so it is parsed when it is needed.
  private skippedCount: string | undefined;

  constructor(private readonly options: TallyOptions) {
    const { earlier, gauges } = options;
    this.header = earlier?.header ?? toHeader({});
    this.hasHeader = earlier !== undefined;
    this.state = earlier?.state ?? newState();
    this.settled = earlier?.spans ?? [];
    this.start = gauges && startOn(gauges);
  }

  readonly add = (line: LineView): undefined => {
    const { state } = this;
    switch (rowKind(line)) {
      case "response_item": {
        const kind = itemKind(line);
        if (kind === "call") state.calls = callsAfter(state.calls, line);
        return kind === "effort" ? this.read(line, this.addEffort) : undefined;
      }
      case "token_usage_record":
        return this.read(line, this.addRecord, parseUsageRecord);
      case "token_count":
        if (state.turnIsRecorded || state.turnIsCopy) return this.skipCount(line);
        return this.read(line, this.addCount, this.options.gauges ? undefined : parseTotals);
      case "task_started":
      case "turn_context":
        return this.read(line, this.addContext);
      case "thread_settings_applied":
        return this.read(line, this.addSettings);
      case "session_meta":
        return this.read(line, this.addMeta);
      case "user_message":
        if (!state.turnIsNamed) this.beginTurn(undefined, undefined, 0);
        return this.wantsPrompts() && !line.cut ? this.read(line, this.addPrompt) : undefined;
      case "item_completed":
        if (!this.wantsPrompts() || line.cut || !mayBeUserItem(line)) return;
        return this.read(line, this.addPrompt);
      case "compacted":
        this.parseSkippedCount();
        this.options.gauges?.add({ type: "compacted" });
        state.window++;
        return;
      case "unknown":
        if (lineBytes(line).includes(TOKEN_FIELD)) state.unknownRows++;
        return;
      case "damaged":
        state.damagedRows++;
    }
  };

  /** The result if the file ended here. More rows can still be added. */
  result(): { spans: Span[]; orphaned: boolean } {
    if (this.pending.isEmpty) return { spans: this.settled, orphaned: this.state.orphaned };
    const state = { ...this.state };
    const spans = this.settled.slice(0, -1).concat(structuredClone(this.settled.slice(-1)));
    this.acceptCounts(state, spans);
    return { spans, orphaned: state.orphaned };
  }

  /** Undefined where the state, the first row and the result's spans would not be enough. */
  save(): TallyState | undefined {
    this.parseSkippedCount();
    const isEnough = this.hasHeader && !this.headerIsAmended && this.pending.isEmpty;
    return isEnough ? this.state : undefined;
  }

  private read<Payload>(
    line: LineView,
    add: (payload: Payload, row: Row<Payload>) => boolean | undefined,
    parse = (whole: LineView) => parseRow<Payload>(lineText(whole)),
  ): undefined {
    const row = line.cut ? undefined : parse(line);
    if (!row?.payload || add.call(this, row.payload, row) === false) this.state.damagedRows++;
    if (row) this.options.gauges?.add(row as Row<GaugeFields>);
  }

  private addMeta(meta: ThreadMeta, row: Row<ThreadMeta>): undefined {
    if (this.hasHeader && meta.id !== this.header.threadId) this.copiedHeaders++;
    if (!this.hasHeader) this.header = toHeader(row);
    else if (meta.id !== this.header.threadId && !this.header.inherits) {
      // Older forks are known only by the copy of their origin's header.
      this.header = { ...this.header, inherits: true, originId: asText(meta.id) };
      this.headerIsAmended = true;
    }
    this.hasHeader = true;
  }

  private addContext(context: TurnContext, row: Row<TurnContext>): undefined {
    const { state } = this;
    const id = asText(context.turn_id);
    const startsTurn = id ? !this.isTurn(id) : row.type !== "turn_context" || !state.turn.key;
    if (startsTurn) this.beginTurn(id, asText(context.root_turn_id), timeOf(row.timestamp));
    if (row.type !== "turn_context") return;
    state.model = toCode(context.model) ?? state.model;
    state.effort = toCode(context.effort) ?? "";
    state.threadEffort = undefined;
    state.tier = toCode(context.service_tier) ?? state.tier;
  }

  private addEffort({ reasoning }: { reasoning?: { effort?: string } }): undefined {
    this.state.effort = toCode(reasoning?.effort) ?? this.state.effort;
  }

  private addSettings({ thread_settings: settings }: SettingsApplied): undefined {
    const { state } = this;
    state.tier = toCode(settings?.service_tier) ?? "";
    const effort = toCode(settings?.reasoning_effort);
    state.threadEffort = effort === state.effort ? undefined : effort;
    if (state.model === UNKNOWN_MODEL) state.model = toCode(settings?.model) ?? UNKNOWN_MODEL;
  }

  private addPrompt(message: UserMessage): undefined {
    const text = userText(message);
    if (text === undefined || this.state.turnIsCopy) return;
    // The v1 spawn tool has no task name, so TokenX puts it on the message's first line.
    if (this.header.role === CHILD_ROLE) this.header.role = roleInName(text) ?? CHILD_ROLE;
    else this.prompt = text;
  }

  private addRecord(record: UsageRecord, row: Row<UsageRecord>): boolean {
    const { state } = this;
    const id = asText(record.turn_id);
    const rootId = asText(record.root_turn_id);
    const at = timeOf(row.timestamp);
    const usage = toUsage(record.usage);
    if (!usage || !at) return false;
    if (id && !state.turnIsNamed) this.nameTurn(id, rootId);
    else if (id && !this.isTurn(id)) this.beginTurn(id, rootId, at);
    else if (rootId) state.turn.rootKey ||= this.options.key(rootId);
    this.pending.dropTurn();
    this.settleCounts();
    state.turnIsRecorded = true;

    const ownId = this.header.threadId ?? this.options.threadId;
    const isCopy = ownId && record.thread_id && record.thread_id !== ownId;
    if (
      isCopy &&
      !this.takesCopy(record, { at, turn: state.turn.key, total: usage, last: undefined })
    ) {
      this.prompt = undefined;
      // Another thread's row is a copy, which only a fork or a child should have.
      return this.header.originId !== undefined;
    }
    const model = record.model === state.model ? state.model : toCode(record.model);
    accept(state, this.settled, this.request(at, model ?? state.model, usage));
    return true;
  }

  private takesCopy(record: UsageRecord, count: Count): boolean {
    if (record.thread_id !== this.header.originId || !this.lostOrigin()) return false;
    this.state.orphaned = true;
    return !this.decode().isCopy({ ...count, isRecord: true });
  }

  /** Of a longer line of forks, an earlier thread may still hold what was copied. */
  private lostOrigin(): boolean {
    const { inherits, originId, ownerId } = this.header;
    const isSoleOrigin = inherits && !ownerId && this.copiedHeaders <= 1;
    return isSoleOrigin && !!originId && !!this.options.isGone?.(originId);
  }

  private decode(): CountDecoder {
    this.decoder ??= new CountDecoder(this.header, this.options.countsOf);
    return this.decoder;
  }

  private addCount({ info }: TokenCount, row: Row<TokenCount>): boolean {
    if (!info) return true;
    const at = timeOf(row.timestamp);
    const total = toUsage(info.total_token_usage);
    if (!total || !at) return false;
    this.parseSkippedCount();
    const { turnIsNamed, turn } = this.state;
    const last = toUsage(info.last_token_usage);
    this.pending.add({ at, turn: turnIsNamed ? turn.key : 0, total, last }, this.state);
    return true;
  }

  private settleCounts(): void {
    this.acceptCounts(this.state, this.settled);
    this.pending.clear();
  }

  private skipCount(line: LineView): undefined {
    const text = line.bytes.toString("latin1", line.start, line.end);
    if (text.includes("total_token_usage")) this.skippedCount = text;
  }

  private parseSkippedCount(): void {
    if (!this.skippedCount) return;
    const row = parseRow<GaugeFields>(this.skippedCount) ?? {};
    this.state.total = toUsage(row.payload?.info?.total_token_usage) ?? this.state.total;
    this.options.gauges?.add(row);
    this.skippedCount = undefined;
  }

  private request(at: number, model: string, usage: TokenUsage): ModelRequest {
    const { turn, effort, threadEffort, tier, window } = this.state;
    const onlyPolls = this.state.calls === "poll";
    this.state.calls = undefined;
    if (this.start) {
      if (onlyPolls) this.start.polls.add(at);
      this.start.prompt ??= this.prompt;
      this.turnStarts.set(turn.key, this.start);
    }
    this.prompt = undefined;
    return { at, turn, model, effort, threadEffort, tier, usage, window, onlyPolls };
  }

  private acceptCounts(state: TallyState, spans: Span[]): void {
    // The decoder reads the origin's file, which most threads never need.
    if (this.pending.isEmpty) return;
    for (const request of this.pending.requests(this.decode(), state))
      accept(state, spans, request);
  }

  private beginTurn(id: string | undefined, rootId: string | undefined, at: number): void {
    const { state, options } = this;
    if (!this.pending.hold()) this.settleCounts();
    if (options.gauges) this.parseSkippedCount();
    this.start = options.gauges && startOn(options.gauges);
    state.calls = undefined;
    state.turn = { key: ++state.turns, rootKey: 0, at };
    state.turnIsNamed = state.turnIsRecorded = state.turnIsCopy = false;
    if (id) this.nameTurn(id, rootId);
  }

  private nameTurn(id: string, rootId: string | undefined): void {
    const { state, header, options } = this;
    state.turnIsNamed = true;
    state.turn.key = options.key(id);
    state.turn.rootKey = rootId ? options.key(rootId) : 0;
    // A turn that is older than its thread was copied.
    const began = header.originId ? timeInId(id) : 0;
    state.turnIsCopy = began > 0 && began < timeInId(header.threadId) && !this.lostOrigin();
  }

  private isTurn(id: string): boolean {
    return this.state.turnIsNamed && this.options.key(id) === this.state.turn.key;
  }

  private wantsPrompts(): boolean {
    if (this.header.role === CHILD_ROLE) return this.settled.length === 0;
    return this.start !== undefined && !this.header.ownerId;
  }
}

const TOKEN_FIELD = Buffer.from('"input_tokens"');

const newState = (): TallyState => ({
  turn: { key: 0, rootKey: 0, at: 0 },
  turns: 0,
  turnIsNamed: false,
  turnIsRecorded: false,
  turnIsCopy: false,
  model: UNKNOWN_MODEL,
  effort: "",
  tier: "",
  window: 0,
  mayBeCopy: true,
  orphaned: false,
  damagedRows: 0,
  unknownRows: 0,
});

function accept(state: TallyState, spans: Span[], request: ModelRequest): void {
  addToSpans(spans, request, state.previous);
  state.previous = request;
}

function startOn(gauges: Gauges): TurnStart {
  gauges.journal = [];
  return { history: gauges.history, events: gauges.journal, polls: new Set() };
}

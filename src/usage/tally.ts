import { type Line, lineText } from "../codex/transcript/lines.ts";
import { mayBeUserItem, rowKind } from "../codex/transcript/row-kind.ts";
import {
  asText,
  parseRow,
  promptOf,
  type Row,
  type SettingsApplied,
  type TokenCount,
  type TurnContext,
  timeOf,
  toCode,
  toUsage,
  type UsageRecord,
  type UserMessage,
} from "../codex/transcript/rows.ts";
import type { TokenUsage } from "../domain/usage.ts";
import { type Count, CountDecoder, type CountReader, sameUsage } from "./counts.ts";
import { CHILD_ROLE, type Header, roleInName, type SessionMeta, toHeader } from "./header.ts";
import type { Keyer } from "./keys.ts";
import { type Request, type Span, SpanList, type Turn } from "./spans.ts";

export const UNKNOWN_MODEL = "unknown";

const TOKEN_FIELD = Buffer.from('"input_tokens"');

/** Follows the rows of one transcript, and collects the requests that they tell of. */
export class Tally {
  header: Header = toHeader({});
  /** The prompt that started each turn, by the turn's key. Empty unless asked for. */
  readonly prompts = new Map<number, string>();
  orphaned = false;
  damagedRows = 0;
  /** Rows of an unknown type that hold token counts. */
  unknownRows = 0;

  private readonly list = new SpanList();
  // This turn's `token_count` events, which stand only if it turns out to have no usage record.
  private counted: { count: Count; previous: TokenUsage | undefined; request: Request }[] = [];
  private decoder: CountDecoder | undefined;
  private hasHeader = false;
  private turn: Turn = { key: 0, rootKey: 0, at: 0 };
  private turnId: string | undefined;
  private turns = 0;
  private turnIsRecorded = false;
  private turnIsCopy = false;
  private model = UNKNOWN_MODEL;
  private effort = "";
  private tier = "";
  private window = 0;
  private prompt: string | undefined;
  private total: TokenUsage | undefined;
  // Parsed only if a later turn has no records, which nearly never happens.
  private skippedCount: string | undefined;

  constructor(
    private readonly key: Keyer,
    private readonly countsOf: CountReader,
    private readonly options: { threadId: string | undefined; prompts?: boolean | undefined },
  ) {}

  add(line: Line): undefined {
    const kind = rowKind(line);
    switch (kind) {
      case "token_usage_record":
        return this.read(line, this.addRecord);
      case "token_count":
        if (this.turnIsRecorded || this.turnIsCopy) return this.skipCount(line);
        return this.read(line, this.addCount);
      case "task_started":
      case "turn_context":
        return this.read(line, this.addContext);
      case "thread_settings_applied":
        return this.read(line, this.addSettings);
      case "session_meta":
        return this.read(line, this.addMeta);
      case "user_message":
        if (this.turnId === undefined) this.beginTurn(undefined, undefined, 0);
        return this.wantsPrompts() && !line.cut ? this.read(line, this.addPrompt) : undefined;
      case "item_completed":
        if (!this.wantsPrompts() || line.cut || !mayBeUserItem(line)) return;
        return this.read(line, this.addPrompt);
      case "compacted":
        this.window++;
        return;
      case "unknown":
        if (line.bytes.subarray(line.start, line.end).includes(TOKEN_FIELD)) this.unknownRows++;
        return;
      case "damaged":
        this.damagedRows++;
    }
  }

  finish(): Span[] {
    this.endTurn();
    return this.list.spans;
  }

  private read<Payload>(
    line: Line,
    add: (payload: Payload, row: Row<Payload>) => boolean | undefined,
  ): undefined {
    const row = line.cut ? undefined : parseRow<Payload>(lineText(line));
    if (!row?.payload || add.call(this, row.payload, row) === false) this.damagedRows++;
  }

  private addMeta(meta: SessionMeta, row: Row<SessionMeta>): undefined {
    if (!this.hasHeader) this.header = toHeader(row);
    else if (meta.id !== this.header.threadId && !this.header.inherits) {
      // Older forks are known only by the copy of their origin's header.
      this.header = { ...this.header, inherits: true, originId: asText(meta.id) };
    }
    this.hasHeader = true;
  }

  private addContext(context: TurnContext, row: Row<TurnContext>): undefined {
    const id = asText(context.turn_id);
    const at = timeOf(row.timestamp);
    const startsTurn = id ? id !== this.turnId : row.type !== "turn_context" || !this.turn.key;
    if (startsTurn) this.beginTurn(id, asText(context.root_turn_id), at);
    if (row.type !== "turn_context") return;
    this.model = toCode(context.model) ?? this.model;
    this.effort = toCode(context.effort) ?? "";
    this.tier = toCode(context.service_tier) ?? this.tier;
  }

  private addSettings({ thread_settings: settings }: SettingsApplied): undefined {
    this.tier = toCode(settings?.service_tier) ?? "";
    if (this.model === UNKNOWN_MODEL) this.model = toCode(settings?.model) ?? UNKNOWN_MODEL;
  }

  private addPrompt(message: UserMessage): undefined {
    const text = promptOf(message);
    if (text === undefined || this.turnIsCopy) return;
    // The v1 spawn tool has no task name, so TokenX puts it on the message's first line.
    if (this.header.role === CHILD_ROLE) this.header.role = roleInName(text) ?? CHILD_ROLE;
    else this.prompt = text;
  }

  private addRecord(record: UsageRecord, row: Row<UsageRecord>): boolean {
    const id = asText(record.turn_id);
    const at = timeOf(row.timestamp);
    const usage = toUsage(record.usage);
    if (!usage || !at) return false;
    if (id && this.turnId && id !== this.turnId)
      this.beginTurn(id, asText(record.root_turn_id), at);
    else if (id && !this.turnId) this.nameTurn(id, asText(record.root_turn_id));
    else if (!this.turn.rootKey && asText(record.root_turn_id)) {
      this.turn.rootKey = this.key(String(record.root_turn_id));
    }
    this.counted.length = 0;
    this.turnIsRecorded = true;

    const ownId = this.header.threadId ?? this.options.threadId;
    if (ownId && record.thread_id && record.thread_id !== ownId) {
      this.prompt = undefined;
      // Another thread's row is a copy, which only a fork or a child should have.
      return this.header.originId !== undefined;
    }
    const model = record.model === this.model ? this.model : (toCode(record.model) ?? this.model);
    this.accept(this.request(at, model, usage));
    return true;
  }

  private addCount({ info }: TokenCount, row: Row<TokenCount>): boolean {
    if (!info) return true;
    const at = timeOf(row.timestamp);
    const total = toUsage(info.total_token_usage);
    if (!total || !at) return false;
    if (this.skippedCount) {
      const skipped = parseRow<TokenCount>(this.skippedCount)?.payload?.info;
      this.total = toUsage(skipped?.total_token_usage) ?? this.total;
      this.skippedCount = undefined;
    }
    const previous = this.total;
    this.total = total;
    // Codex repeats the totals whenever the rate limits change.
    if (previous && sameUsage(total, previous)) return true;
    const count: Count = { at, turnId: this.turnId, total, last: toUsage(info.last_token_usage) };
    this.counted.push({ count, previous, request: this.request(at, this.model, total) });
    return true;
  }

  private skipCount({ bytes, start, end }: Line): undefined {
    const text = bytes.toString("latin1", start, end);
    if (text.includes("total_token_usage")) this.skippedCount = text;
  }

  private request(at: number, model: string, usage: TokenUsage): Request {
    const { turn, effort, tier, window } = this;
    turn.prompt ??= this.prompt;
    this.prompt = undefined;
    return { at, turn, model, effort, tier, usage, window };
  }

  private accept(request: Request): void {
    const { key, prompt } = request.turn;
    if (prompt !== undefined) this.prompts.set(key, prompt);
    this.list.add(request);
  }

  private endTurn(): void {
    for (const { count, previous, request } of this.counted.splice(0)) {
      if (!this.decoder) {
        this.decoder = new CountDecoder(this.header, this.countsOf);
        // With earlier totals in hand, the copies were already known by their turn ids.
        this.orphaned = this.decoder.orphaned && !previous;
      }
      const usage = this.decoder.usageOf(count, previous);
      if (usage.inputTokens + usage.outputTokens === 0) continue;
      this.accept({ ...request, usage, contextTokens: (count.last ?? usage).inputTokens });
    }
  }

  private beginTurn(id: string | undefined, rootId: string | undefined, at: number): void {
    this.endTurn();
    this.turn = { key: ++this.turns, rootKey: 0, at };
    this.turnId = undefined;
    this.turnIsRecorded = false;
    this.turnIsCopy = false;
    if (id) this.nameTurn(id, rootId);
  }

  private nameTurn(id: string, rootId: string | undefined): void {
    const { originId, threadId } = this.header;
    this.turnId = id;
    this.turn.key = this.key(id);
    this.turn.rootKey = rootId === id ? this.turn.key : rootId ? this.key(rootId) : 0;
    this.turnIsCopy = originId !== undefined && isOlder(id, threadId);
  }

  private wantsPrompts(): boolean {
    if (this.header.role === CHILD_ROLE) return this.list.spans.length === 0;
    return this.options.prompts === true && !this.header.ownerId;
  }
}

// A version 7 UUID starts with its time, and a turn that is older than its thread was copied.
function isOlder(turnId: string, threadId: string | undefined): boolean {
  const [turn, thread] = [turnId, threadId].map((id) => /^\w{8}-\w{4}(?=-7)/.exec(id ?? "")?.[0]);
  return turn !== undefined && thread !== undefined && turn < thread;
}

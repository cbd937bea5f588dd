/**
 * Converts transcript turns into the entries that the vault stores. Turns that the settings exclude
 * are dropped, secrets are redacted, and each entry gets an id that is the same on every reading.
 */
import { PLACEHOLDER_BRANCH } from "../projects/checkout.ts";
import { isScheduledPrompt } from "../text/messages/user_text.ts";
import type { Context } from "../home/context.ts";
import { thisMachine } from "../home/machine.ts";
import { statePath } from "../home/state.ts";
import type { MessageTurn, SessionFacts, Turn } from "../hosts/shared/transcripts/turns.ts";
import { exists } from "../system/files.ts";
import { checksum, sha256Hex } from "../system/hash.ts";
import { LIMITS } from "../system/limits.ts";
import { DAY } from "../system/time.ts";
import type { Entry, Via } from "../vault/sessions/session.ts";
import { withoutUndone } from "../vault/sessions/undone.ts";
import { CAPTURE_LEVEL, captureLevelOf, type WithheldState } from "./consent.ts";
import { type Coverage, withTurnsCounted } from "./coverage.ts";
import { storableMessage, storableText } from "./storable.ts";
import { createToolConverter, type EntryBody, todosEntryBody } from "./tool_entries.ts";
import type { Allowance, TurnOrigin } from "./turn_levels.ts";
import { addPromptMark, type PromptMark, removeUndonePrompts } from "./undo.ts";
import type { CallTraits } from "./verdict.ts";

/**
 * The conversion state that is kept from one batch of a session's turns to the next. The cursor
 * stores it.
 */
export interface ConversionState extends SessionFacts {
  /**
   * The last id of the id chain. The id of a turn that has neither an id nor a time is derived from
   * it.
   */
  last?: string;
  /** The time of the last turn that had a time. */
  at?: number;
  /** The id of the session's first entry. */
  opening?: string;
  /**
   * The hashes of messages that the user typed during a turn. A host may write each again on
   * sending it.
   */
  queued?: string[];
  /** What is known of the calls that have had no result yet. */
  calls?: Record<string, CallTraits>;
  /** The latest prompts, which the user may yet undo. */
  marks?: PromptMark[];
  /**
   * The hash of the last prompt, if that was the host's raw record: a cleaned-up duplicate may
   * follow.
   */
  raw?: string;
  /**
   * The entry ids already assigned at the latest timestamp to turns without an id from the host.
   */
  instant?: { at: number; ids: string[] };
  /** How many records were skipped as damaged or too long. */
  unreadable?: number;
  /** How much of the session its reader understood. */
  coverage?: Coverage;
  /** The first branch that may be stored. */
  firstBranch?: string;
  /**
   * Set once the transcript has stated its branch a second time. Such a transcript shows branch
   * changes itself, so they are not inferred from git commands.
   */
  restatesBranch?: boolean;
  /** What the user's settings have kept from being stored. */
  withheld?: WithheldState;
  /** Set once a delegation, a prompt written by another agent, has been read. */
  isDelegated?: boolean;
}

/**
 * Matches a leading `<think>` or `<thinking>` element, in which some models write their reasoning.
 */
const REASONING_ELEMENT = /^\s*<(think(?:ing)?)>[^]*?<\/\1>/;

/**
 * Joins the pieces of streamed messages. This must precede redaction: a secret may span two pieces.
 */
function joinContinuedTurns(turns: Turn[]): Turn[] {
  const joinedTurns: Turn[] = [];
  for (const turn of turns) {
    const last = joinedTurns.at(-1);
    if ("continues" in turn && turn.continues && last?.type === turn.type) last.text += turn.text;
    else joinedTurns.push(turn);
  }
  return joinedTurns;
}

/**
 * Drops each message that was typed during a turn (queued) if one of the next 8 prompts contains
 * it.
 */
function dropQueuedIfSentLater(turns: Turn[]): Turn[] {
  const prompts = turns.filter((turn): turn is Turn & MessageTurn => turn.type === "user");
  const sentLater = new Set<Turn>(
    prompts.filter(({ via, text }, index) =>
      via === "queued" &&
      prompts.slice(index + 1, index + 9).some((later) =>
        later.via !== "queued" && `\n${later.text.trim()}\n`.includes(`\n${text.trim()}\n`)
      )
    ),
  );
  return sentLater.size === 0 ? turns : turns.filter((turn) => !sentLater.has(turn));
}

/** Drops each raw prompt that is followed by a cleaned-up prompt before the agent's next step. */
function dropReplacedRawPrompts(turns: Turn[]): Turn[] {
  let isReplaced = false;
  return turns.toReversed().filter((turn) => {
    if (turn.type === "user" && turn.raw) return !isReplaced;
    if (turn.type !== "about") isReplaced = turn.type === "user";
    return true;
  }).reverse();
}

/**
 * Returns `id`, or a derived id if a turn with the same timestamp already has `id`. That happens
 * when two prompts have the same length.
 */
function uniqueId(state: ConversionState, { id: hostId, at }: Turn, id: string): string {
  if (hostId !== undefined || at === undefined) return id;
  const ids = state.instant?.at === at ? state.instant.ids : [];
  const unusedId = ids.includes(id) ? checksum(`${id} ${state.last}`) : id;
  state.instant = { at, ids: [...ids.slice(-200), unusedId] };
  return unusedId;
}

/**
 * Whether a prompt duplicates a message that was stored when the user queued it. Updates
 * `state.queued`.
 */
function wasQueued(state: ConversionState, hash: string, via: Via | undefined): boolean {
  const queuedHashes = state.queued ?? [];
  const isKnown = queuedHashes.includes(hash);
  if (via !== "queued") {
    state.queued = isKnown ? queuedHashes.filter((other) => other !== hash) : undefined;
  } else if (!isKnown) state.queued = [...queuedHashes, hash].slice(-20);
  return isKnown;
}

export interface ConversionOptions extends TurnOrigin {
  /** The time for turns of a transcript that states none. */
  now: number;
  /**
   * The salt for prompt hashes. Overrides this machine's salt, which may not have been written yet.
   */
  salt?: string;
}

/**
 * Returns each turn's allowance, or undefined if capture has never been restricted. Most users
 * never restrict it, and their hooks avoid loading `turn_levels.ts`.
 */
async function allowancesIfLimited(
  context: Context,
  turns: Turn[],
  state: ConversionState,
  origin: TurnOrigin,
): Promise<Allowance[] | undefined> {
  const { env, config } = context;
  if (config.history.periods.length === 0 && !exists(statePath(env, "pauses"))) return undefined;
  return (await import("./turn_levels.ts")).allowancesOf(context, turns, state, origin);
}

/** Returns the entries to store for a batch of turns, and updates `state` for the next batch. */
export async function toEntries(
  context: Context,
  rawTurns: Turn[],
  state: ConversionState,
  { now, salt, ...origin }: ConversionOptions,
): Promise<Entry[]> {
  const { env, config } = context;
  const { top } = origin;
  const turns = dropQueuedIfSentLater(dropReplacedRawPrompts(joinContinuedTurns(rawTurns)));
  const allowances = await allowancesIfLimited(context, turns, state, origin);
  state.coverage = withTurnsCounted(
    state.coverage,
    turns,
    state.at ?? turns.find(({ at }) => at)?.at ?? now,
    (index) => (allowances?.[index]?.level ?? captureLevelOf(config)) === CAPTURE_LEVEL.nothing,
  );
  const tools = await createToolConverter(turns, state.calls ??= {}, top);
  const entries: Entry[] = [];
  const titles = new Map<string | undefined, Entry>();
  const promptMarks = state.marks ??= [];
  /**
   * Whether this is a subagent's first prompt, which the parent agent wrote. In some hosts the user
   * may write the later prompts.
   */
  const isSubagentsFirstPrompt = (): boolean =>
    promptMarks.length === 0 && !state.isDelegated &&
    !!(state.background || origin.sessionInfo?.background) &&
    !!(state.parent ?? origin.sessionInfo?.parent);
  for (const [index, turn] of turns.entries()) {
    const allowance = allowances?.[index] ??
      { level: captureLevelOf(config), mayStoreSummaries: true };
    const isWithheld = allowance.level === CAPTURE_LEVEL.nothing;
    const mayStoreText = allowance.level >= CAPTURE_LEVEL.text;
    const at = turn.at ?? state.at ?? now;
    state.at = turn.at ?? state.at;
    const idOf = (...content: unknown[]): string =>
      checksum(`${turn.id ?? turn.at ?? state.last} ${turn.at} ${content.join(" ")}`);
    // Makes an id and records it in `state.last`, on which later ids may depend. Only the kinds of
    // entry that the first release of format 1 stored do this, so that their ids never change.
    const nextChainedId = (...content: unknown[]): string =>
      state.last = uniqueId(state, turn, idOf(...content));
    const addUserMessage = (rawText: string, via?: Via, question?: string, ordinal = 0): void => {
      const text = storableMessage(rawText);
      const hash = text && sha256Hex((salt ??= thisMachine(env).salt) + text);
      if (!hash || (via !== "refusal" && via !== "answer" && wasQueued(state, hash, via))) return;
      const isRaw = turn.type === "user" && turn.raw;
      const last = promptMarks.at(-1);
      const isWrittenTwice = turn.id === undefined && turn.at !== undefined &&
        turn.at === state.instant?.at && last?.hash === hash && last.from === state.last;
      const isDuplicate = isWrittenTwice || (!isRaw && state.raw === hash);
      state.raw = isRaw ? hash : undefined;
      if (isDuplicate) return;
      // The id uses the length: an id made from the text would let anyone confirm a guess at a
      // prompt whose text was not stored.
      const { length } = text;
      const id = via && via !== "shell"
        ? uniqueId(state, turn, idOf(via, length, question?.length, ...ordinal ? [ordinal] : []))
        : nextChainedId("user", length);
      const textFields = mayStoreText &&
        { text, question: question && storableText(question, 300) };
      entries.push({ id, at, type: "user", ...textFields, hash, length, via });
      if (turn.type === "user" && via !== "queued") {
        addPromptMark(promptMarks, { from: id, hash, id: turn.id, after: turn.after });
      }
    };
    const addDelegation = (rawText: string): void => {
      const text = storableMessage(rawText);
      const delegationKey = `delegation ${text.length}`;
      const isDuplicate = !("raw" in turn && turn.raw) && state.raw === delegationKey;
      state.raw = "raw" in turn && turn.raw ? delegationKey : undefined;
      if (!text || isDuplicate) return;
      state.isDelegated = true;
      // Earlier releases stored a delegation as a prompt, and the id stays the same.
      const id = nextChainedId("user", text.length);
      if (mayStoreText) entries.push({ id, at, type: "delegation", text });
    };
    const addDetails = (details: EntryBody[]): void => {
      for (const detail of details) {
        entries.push({ id: idOf(detail.type, JSON.stringify(detail)), at, ...detail });
      }
    };
    const undone = removeUndonePrompts(promptMarks, turn);
    if (undone) {
      const { from, hash } = undone;
      entries.push({ id: checksum(`undo ${from}`), at, type: "undo", from, hash });
    }
    if (isWithheld && turn.type !== "about") {
      if (turn.type === "user" && turn.via !== "queued") {
        const { id, after } = turn;
        const from = `withheld ${id ?? turn.at ?? JSON.stringify(state.withheld?.turns) + index}`;
        addPromptMark(promptMarks, { from, hash: "", id, after, withheld: true });
      }
      continue;
    }
    switch (turn.type) {
      case "about": {
        // A host that reads `.git/HEAD` itself gets a placeholder in a reftable repository.
        const statedBranch = turn.branch === PLACEHOLDER_BRANCH ? undefined : turn.branch;
        const branch = (isWithheld ? undefined : statedBranch) ?? state.branch;
        if (statedBranch && state.firstBranch) state.restatesBranch = true;
        state.firstBranch ??= branch;
        if (branch && state.branch && branch !== state.branch) {
          entries.push({ id: nextChainedId(branch), at, type: "branch", branch });
        }
        state.branch = branch;
        state.cwd = turn.cwd ?? state.cwd;
        state.background ??= turn.background;
        state.parent ??= turn.parent;
        state.forkOf ??= turn.forkOf;
        state.scripted ??= turn.scripted;
        if (turn.unreadable) state.unreadable = (state.unreadable ?? 0) + turn.unreadable;
        break;
      }
      case "user":
        if (!state.last && isScheduledPrompt(turn.text)) state.scripted = "scheduled";
        if (turn.delegated || isSubagentsFirstPrompt()) addDelegation(turn.text);
        else addUserMessage(turn.text, turn.via);
        break;
      case "tool": {
        const { details, ...fields } = tools.call(turn, state.cwd, top ?? state.cwd, allowance);
        entries.push({ id: nextChainedId(turn.call, turn.name), at, ...fields });
        addDetails(details);
        break;
      }
      case "result": {
        const { ending, details, answers } = tools.result(turn, allowance.level);
        if (ending) {
          const id = nextChainedId(turn.call, turn.outcome !== "failed");
          entries.push({
            id: ending.type === "result" ? id : idOf("unknown", turn.call),
            at,
            ...ending,
          });
        }
        addDetails(details.filter(({ type }) => type !== "branch" || !state.restatesBranch));
        if (turn.refusal) addUserMessage(turn.refusal, "refusal");
        answers.forEach(({ answer, question }, index) =>
          addUserMessage(answer, "answer", question, index)
        );
        break;
      }
      case "todos":
        if (mayStoreText) addDetails([todosEntryBody(turn)]);
        break;
      case "turn-end":
        addDetails([{ type: "turn-end", interrupted: turn.interrupted }]);
        break;
      case "resumes":
        addDetails([{ type: "resumes", session: turn.session.slice(0, 200), chosen: true }]);
        break;
      case "compacted":
      case "undo":
        break;
      default: {
        const rawText = turn.type === "agent"
          ? turn.text.replace(REASONING_ELEMENT, "")
          : turn.text;
        const text = mayStoreText
          ? storableText(rawText, turn.type === "title" ? 300 : LIMITS.message)
          : "";
        if (text === "") break;
        if (turn.type === "agent") {
          entries.push({ id: nextChainedId(text), at, type: "agent", text, interim: turn.interim });
        } else if (turn.type !== "title") addDetails([{ type: turn.type, text } as EntryBody]);
        else {titles.set(turn.by, {
            id: checksum(`title ${text}`),
            at,
            type: "title",
            text,
            by: turn.by,
          });}
      }
    }
  }
  const remaining = withoutUndone(entries);
  state.opening ??= remaining.find(({ type }) => type !== "turn-end" && type !== "resumes")?.id;
  // Hosts repeat titles, and write them anywhere without a time. Only the latest title from each
  // author is stored, at the end of the batch.
  for (const title of state.opening || state.last ? titles.values() : []) {
    remaining.push({ ...title, at: state.at ?? title.at });
  }
  const retentionCutoff = config.retainDays ? env.now() - config.retainDays * DAY : 0;
  return remaining.filter(({ at }) => at >= retentionCutoff);
}

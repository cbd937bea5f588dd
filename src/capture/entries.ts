/**
 * Converts transcript turns into the entries that the vault stores. Turns that the settings exclude
 * are dropped, secrets are redacted, and each entry gets an id that is the same on every reading.
 */
import { isScheduledPrompt } from "../text/messages/own_words.ts";
import type { Context } from "../home/context.ts";
import { thisMachine } from "../home/machine.ts";
import { statePath } from "../home/state.ts";
import type { SessionFacts, Speech, Turn } from "../hosts/shared/transcripts/turns.ts";
import { exists } from "../system/files.ts";
import { checksum, digest } from "../system/hash.ts";
import { LIMITS } from "../system/limits.ts";
import { DAY } from "../system/time.ts";
import type { Entry, Via } from "../vault/sessions/session.ts";
import { withoutUndone } from "../vault/sessions/undone.ts";
import { LEVEL, levelOf, type Withheld } from "./consent.ts";
import { type Coverage, withTurnsCounted } from "./coverage.ts";
import { storable, storableMessage } from "./storable.ts";
import { type Detail, todosDetail, toolReader } from "./tool_entries.ts";
import type { Allowance, Circumstances } from "./turn_levels.ts";
import { noteMark, type PromptMark, takeUndone } from "./undo.ts";
import type { CallTraits } from "./verdict.ts";

/**
 * The conversion state that is kept from one batch of a session's turns to the next. The cursor
 * stores it.
 */
export interface SessionSoFar extends SessionFacts {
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
  withheld?: Withheld;
  /** Set once a delegation, a prompt written by another agent, has been read. */
  isDelegated?: boolean;
}

/**
 * Matches a leading `<think>` or `<thinking>` element, in which some models write their reasoning.
 */
const REASONING = /^\s*<(think(?:ing)?)>[^]*?<\/\1>/;

/**
 * Joins the pieces of streamed messages. This must precede redaction: a secret may span two pieces.
 */
function joined(turns: Turn[]): Turn[] {
  const whole: Turn[] = [];
  for (const turn of turns) {
    const last = whole.at(-1);
    if ("continues" in turn && turn.continues && last?.type === turn.type) last.text += turn.text;
    else whole.push(turn);
  }
  return whole;
}

/**
 * Drops each message that was typed during a turn (queued) if one of the next 8 prompts contains
 * it.
 */
function withoutSentQueued(turns: Turn[]): Turn[] {
  const prompts = turns.filter((turn): turn is Turn & Speech => turn.type === "user");
  const sent = new Set<Turn>(
    prompts.filter(({ via, text }, index) =>
      via === "queued" &&
      prompts.slice(index + 1, index + 9).some((later) =>
        later.via !== "queued" && `\n${later.text.trim()}\n`.includes(`\n${text.trim()}\n`)
      )
    ),
  );
  return sent.size === 0 ? turns : turns.filter((turn) => !sent.has(turn));
}

/** Drops each raw prompt that is followed by a cleaned-up prompt before the agent's next step. */
function withoutReplacedRaw(turns: Turn[]): Turn[] {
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
function distinct(soFar: SessionSoFar, { id: own, at }: Turn, id: string): string {
  if (own !== undefined || at === undefined) return id;
  const ids = soFar.instant?.at === at ? soFar.instant.ids : [];
  const next = ids.includes(id) ? checksum(`${id} ${soFar.last}`) : id;
  soFar.instant = { at, ids: [...ids.slice(-200), next] };
  return next;
}

/**
 * Whether a prompt duplicates a message that was stored when the user queued it. Updates
 * `state.queued`.
 */
function wasQueued(soFar: SessionSoFar, hash: string, via: Via | undefined): boolean {
  const waiting = soFar.queued ?? [];
  const isKnown = waiting.includes(hash);
  if (via !== "queued") {
    soFar.queued = isKnown ? waiting.filter((other) => other !== hash) : undefined;
  } else if (!isKnown) soFar.queued = [...waiting, hash].slice(-20);
  return isKnown;
}

export interface Placing extends Circumstances {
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
  soFar: SessionSoFar,
  circumstances: Circumstances,
): Promise<Allowance[] | undefined> {
  const { env, config } = context;
  if (config.history.periods.length === 0 && !exists(statePath(env, "pauses"))) return undefined;
  return (await import("./turn_levels.ts")).allowancesOf(context, turns, soFar, circumstances);
}

/** Returns the entries to store for a batch of turns, and updates `state` for the next batch. */
export async function toEntries(
  context: Context,
  given: Turn[],
  soFar: SessionSoFar,
  { now, salt, ...circumstances }: Placing,
): Promise<Entry[]> {
  const { env, config } = context;
  const { top } = circumstances;
  const turns = withoutSentQueued(withoutReplacedRaw(joined(given)));
  const allowances = await allowancesIfLimited(context, turns, soFar, circumstances);
  soFar.coverage = withTurnsCounted(
    soFar.coverage,
    turns,
    soFar.at ?? turns.find(({ at }) => at)?.at ?? now,
    (index) => (allowances?.[index]?.level ?? levelOf(config)) === LEVEL.nothing,
  );
  const tools = await toolReader(turns, soFar.calls ??= {});
  const entries: Entry[] = [];
  const titles = new Map<string | undefined, Entry>();
  const marks = soFar.marks ??= [];
  /**
   * Whether this is a subagent's first prompt, which the parent agent wrote. In some hosts the user
   * may write the later prompts.
   */
  const opensSubagent = (): boolean =>
    marks.length === 0 && !soFar.isDelegated &&
    !!(soFar.background || circumstances.of?.background) &&
    !!(soFar.parent ?? circumstances.of?.parent);
  for (const [index, turn] of turns.entries()) {
    const allowance = allowances?.[index] ?? { level: levelOf(config), mayRetell: true };
    const isWithheld = allowance.level === LEVEL.nothing;
    const full = allowance.level >= LEVEL.text;
    const at = turn.at ?? soFar.at ?? now;
    soFar.at = turn.at ?? soFar.at;
    const idOf = (...content: unknown[]): string =>
      checksum(`${turn.id ?? turn.at ?? soFar.last} ${turn.at} ${content.join(" ")}`);
    // Makes an id and records it in `state.last`, on which later ids may depend. Only the kinds of
    // entry that the first release of format 1 stored do this, so that their ids never change.
    const chained = (...content: unknown[]): string =>
      soFar.last = distinct(soFar, turn, idOf(...content));
    const say = (words: string, via?: Via, question?: string, ordinal = 0): void => {
      const text = storableMessage(words);
      const hash = text && digest((salt ??= thisMachine(env).salt) + text);
      if (!hash || (via !== "refusal" && via !== "answer" && wasQueued(soFar, hash, via))) return;
      const isRaw = turn.type === "user" && turn.raw;
      const last = marks.at(-1);
      const isWrittenTwice = turn.id === undefined && turn.at !== undefined &&
        turn.at === soFar.instant?.at && last?.hash === hash && last.from === soFar.last;
      const isRepeat = isWrittenTwice || (!isRaw && soFar.raw === hash);
      soFar.raw = isRaw ? hash : undefined;
      if (isRepeat) return;
      // The id uses the length: an id made from the text would let anyone confirm a guess at a
      // prompt whose text was not stored.
      const { length } = text;
      const id = via && via !== "shell"
        ? distinct(soFar, turn, idOf(via, length, question?.length, ...ordinal ? [ordinal] : []))
        : chained("user", length);
      const kept = full && { text, question: question && storable(question, 300) };
      entries.push({ id, at, type: "user", ...kept, hash, length, via });
      if (turn.type === "user" && via !== "queued") {
        noteMark(marks, { from: id, hash, id: turn.id, after: turn.after });
      }
    };
    const delegate = (words: string): void => {
      const text = storableMessage(words);
      const mark = `delegation ${text.length}`;
      const isRepeat = !("raw" in turn && turn.raw) && soFar.raw === mark;
      soFar.raw = "raw" in turn && turn.raw ? mark : undefined;
      if (!text || isRepeat) return;
      soFar.isDelegated = true;
      // Earlier releases stored a delegation as a prompt, and the id stays the same.
      const id = chained("user", text.length);
      if (full) entries.push({ id, at, type: "delegation", text });
    };
    const add = (details: Detail[]): void => {
      for (const detail of details) {
        entries.push({ id: idOf(detail.type, JSON.stringify(detail)), at, ...detail });
      }
    };
    const undone = takeUndone(marks, turn);
    if (undone) {
      const { from, hash } = undone;
      entries.push({ id: checksum(`undo ${from}`), at, type: "undo", from, hash });
    }
    if (isWithheld && turn.type !== "about") {
      if (turn.type === "user" && turn.via !== "queued") {
        const { id, after } = turn;
        const from = `withheld ${id ?? turn.at ?? JSON.stringify(soFar.withheld?.turns) + index}`;
        noteMark(marks, { from, hash: "", id, after, withheld: true });
      }
      continue;
    }
    switch (turn.type) {
      case "about": {
        const branch = (isWithheld ? undefined : turn.branch) ?? soFar.branch;
        if (turn.branch && soFar.firstBranch) soFar.restatesBranch = true;
        soFar.firstBranch ??= branch;
        if (branch && soFar.branch && branch !== soFar.branch) {
          entries.push({ id: chained(branch), at, type: "branch", branch });
        }
        soFar.branch = branch;
        soFar.cwd = turn.cwd ?? soFar.cwd;
        soFar.background ??= turn.background;
        soFar.parent ??= turn.parent;
        soFar.forkOf ??= turn.forkOf;
        soFar.scripted ??= turn.scripted;
        if (turn.unreadable) soFar.unreadable = (soFar.unreadable ?? 0) + turn.unreadable;
        break;
      }
      case "user":
        if (!soFar.last && isScheduledPrompt(turn.text)) soFar.scripted = "scheduled";
        if (turn.delegated || opensSubagent()) delegate(turn.text);
        else say(turn.text, turn.via);
        break;
      case "tool": {
        const { details, ...fields } = tools.call(turn, soFar.cwd, top ?? soFar.cwd, allowance);
        entries.push({ id: chained(turn.call, turn.name), at, ...fields });
        add(details);
        break;
      }
      case "result": {
        const { ending, details, answers } = tools.result(turn, allowance.level);
        if (ending) {
          const id = chained(turn.call, turn.outcome !== "failed");
          entries.push({
            id: ending.type === "result" ? id : idOf("unknown", turn.call),
            at,
            ...ending,
          });
        }
        add(details.filter(({ type }) => type !== "branch" || !soFar.restatesBranch));
        if (turn.refusal) say(turn.refusal, "refusal");
        answers.forEach(({ answer, question }, index) => say(answer, "answer", question, index));
        break;
      }
      case "todos":
        if (full) add([todosDetail(turn)]);
        break;
      case "turn-end":
        add([{ type: "turn-end", interrupted: turn.interrupted }]);
        break;
      case "resumes":
        add([{ type: "resumes", session: turn.session.slice(0, 200), chosen: true }]);
        break;
      case "compacted":
      case "undo":
        break;
      default: {
        const words = turn.type === "agent" ? turn.text.replace(REASONING, "") : turn.text;
        const text = full ? storable(words, turn.type === "title" ? 300 : LIMITS.message) : "";
        if (text === "") break;
        if (turn.type === "agent") {
          entries.push({ id: chained(text), at, type: "agent", text, interim: turn.interim });
        } else if (turn.type !== "title") add([{ type: turn.type, text } as Detail]);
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
  const standing = withoutUndone(entries);
  soFar.opening ??= standing.find(({ type }) => type !== "turn-end" && type !== "resumes")?.id;
  // Hosts repeat titles, and write them anywhere without a time. Only the latest title from each
  // author is stored, at the end of the batch.
  for (const title of soFar.opening || soFar.last ? titles.values() : []) {
    standing.push({ ...title, at: soFar.at ?? title.at });
  }
  const oldest = config.retainDays ? env.now() - config.retainDays * DAY : 0;
  return standing.filter(({ at }) => at >= oldest);
}

/**
 * Decides how much of each turn may be stored, from where and when the turn happened.
 *
 * A turn gets the lowest level that is allowed by the current settings, by the settings at the
 * turn's time, and by its session's pauses. If only a time range is known, every restriction within
 * that range applies. Text that may repeat other turns gets no higher level than those turns: an
 * answer is limited by its prompt, a result by its call, and a title, summary, plan or todo list by
 * every earlier turn.
 *
 * For example, capture is off from 10:00 to 10:30. A prompt at 9:55 and its answer at 9:56 are
 * stored. A prompt at 10:29 is left out, and so is its answer at 10:31. A prompt at 10:40 is
 * stored. A compaction summary at 10:50 is left out, because it may describe the prompt of 10:29.
 */
import type { CaptureSettings, Span } from "../home/capture_history.ts";
import type { Context } from "../home/context.ts";
import { ignoreTest } from "../home/ignore.ts";
import { sessionName } from "../home/layout.ts";
import type { SessionFacts, Turn } from "../hosts/shared/transcripts/turns.ts";
import { isWithin } from "../system/environment.ts";
import { checksum } from "../system/hash.ts";
import { isIgnoredBy, LEVEL, type Level, levelOf, type Limit, type Withheld } from "./consent.ts";
import { familyName, type Pause, readPauses } from "./pauses.ts";
import { isSpoken } from "./reading.ts";
import { placesOfTurns } from "./turn_places.ts";

/** Where, when and in which session a batch of turns happened. */
export interface Circumstances {
  /** The root folder of the work tree. */
  top: string | undefined;
  /** The time range in which the turns without a timestamp can have been written. */
  written: Span;
  /** The session of the turns. Used to find its pauses, and to check whether it is a subagent's. */
  of?: {
    host: string;
    session: string;
    transcript?: string;
    background?: boolean;
    parent?: string;
  };
  /** Folders that no longer exist, and that were worktrees or clones of an ignored repository. */
  ignoredFolders?: string[];
  /** Set when earlier turns, which are in no transcript, were left out. */
  hasGaps?: boolean;
}

type Thread = SessionFacts & { at?: number; last?: string; withheld?: Withheld };

/**
 * The capture limit during a time range. In a path that the rule `ignores`, nothing is captured.
 */
interface Rule extends Span, Limit {
  ignores?(place: string): boolean;
}

const MOST_CALLS = 200;
const UNLIMITED: Limit = { level: LEVEL.errors };
const IGNORED: Limit = { level: LEVEL.nothing, reason: "ignored" };

const lower = (a: Limit, b: Limit = a): Limit => b.level < a.level ? b : a;

const retellsOthers = ({ type }: Turn): boolean => /^(?:title|summary|plan|todos)$/.test(type);

const opensExchange = (turn: Turn): boolean =>
  turn.type === "skill" || (turn.type === "user" && turn.via !== "queued");

/**
 * Lets an import of many sessions build the rules once. A config object lives as long as one
 * command or hook.
 */
const rulesOfSettings = new WeakMap<Context["config"], Rule[]>();

/**
 * Returns a rule for the current settings, which applies to all times, and a rule for each
 * restricted period.
 */
async function settingsRules({ env, config }: Context): Promise<Rule[]> {
  const known = rulesOfSettings.get(config);
  if (known) return known;
  const tests = new Map<string, Rule["ignores"]>([["[]", undefined]]);
  const rules: Rule[] = [];
  const periods: (CaptureSettings & Span)[] = [
    { ...config, from: -Infinity, until: Infinity },
    ...config.history.periods,
  ];
  for (const period of periods) {
    const { from, until, capture, ignore } = period;
    const list = JSON.stringify(ignore);
    if (!tests.has(list)) {
      const test = await ignoreTest(env, ignore);
      const answers = new Map<string, boolean>();
      tests.set(list, (place) => {
        if (!answers.has(place)) answers.set(place, isIgnoredBy(test, env, place));
        return !!answers.get(place);
      });
    }
    const reason = capture === "full" ? undefined : capture;
    rules.push({ from, until, level: levelOf(period), reason, ignores: tests.get(list) });
  }
  rulesOfSettings.set(config, rules);
  return rules;
}

/**
 * Returns the pauses of the session, of the session that started it, and of the sessions it was
 * forked from.
 */
function pausesOf(
  { env }: Context,
  { host, session, transcript = "" }: NonNullable<Circumstances["of"]>,
  { parent, family }: Withheld,
  forkOf: string | undefined,
): Pause[] {
  const of = (id?: string): Pause[] => id ? readPauses(env, sessionName(host, id)) : [];
  // A parent's pause that never ended applies to the fork only up to the parent's last paused hook.
  const copied = of(forkOf).map((pause) => ({ ...pause, until: pause.until ?? pause.seen }));
  // Some hosts name a subagent's parent only in the path of its transcript.
  const own = new Set([session, parent, ...transcript.split("/").slice(-3, -1)]);
  return [...[...own].flatMap(of), ...copied, ...family ? readPauses(env, family) : []];
}

/**
 * Returns the time range in which a turn happened. `lastTime` is the latest timestamp of an earlier
 * turn.
 */
function spanOf(turn: Turn, last: number | undefined, isDated: boolean, written: Span): Span {
  // A title that is only guessed to be this session's may describe any earlier session in the
  // folder.
  if (turn.type === "title" && turn.by === "guess") return { from: 0, until: written.until };
  const isPartOfExchange = isDated && !opensExchange(turn) && !retellsOthers(turn);
  const at = turn.at === undefined ? isPartOfExchange ? last : undefined : !turn.written && turn.at;
  // Some hosts' timestamps have whole seconds only.
  if (at) return { from: at, until: at + (at % 1000 === 0 ? 1000 : 1) };
  const { from, until } = turn.written ?? written;
  return { from: Math.min(Math.max(from, last ?? 0), until), until };
}

/** Returns the strictest limit among the rules that overlap the time range. */
function limitAt(rules: Rule[], { from, until }: Span, places: string[]): Limit {
  let limit = UNLIMITED;
  for (const rule of rules) {
    if (until <= rule.from || from >= rule.until) continue;
    limit = lower(limit, rule.ignores && places.some(rule.ignores) ? IGNORED : rule);
  }
  return limit;
}

/** Lowers a turn's limit to the limits of its prompt and of its tool call. Updates `withheld`. */
function inherit(turn: Turn, own: Limit, withheld: Withheld): Limit {
  if (turn.type === "about") return own;
  if (opensExchange(turn)) {
    const { level, reason } = own;
    withheld.exchange = level < LEVEL.text ? { level, reason } : undefined;
    withheld.isDated = turn.at !== undefined;
  }
  const limit = lower(own, withheld.exchange);
  if (turn.type !== "tool" && turn.type !== "result") return limit;
  const [calls, call] = [withheld.calls ??= {}, checksum(turn.call)];
  const level = calls[call] ?? limit.level;
  delete calls[call];
  if (turn.type === "result") return lower(limit, { level });
  if (limit.level < LEVEL.errors) calls[call] = limit.level;
  for (const old of Object.keys(calls).slice(0, -MOST_CALLS)) delete calls[old];
  return limit;
}

/** A turn's capture level, and whether a plan or todo list in the turn may be stored too. */
export interface Allowance {
  level: Level;
  mayRetell: boolean;
}

/** Returns the allowance of each turn, and updates `thread.withheld`. */
export async function allowancesOf(
  context: Context,
  turns: Turn[],
  thread: Thread,
  { top, written, of, ignoredFolders = [], hasGaps }: Circumstances,
): Promise<Allowance[]> {
  const withheld = thread.withheld ??= {};
  const abouts = turns.filter((turn) => turn.type === "about");
  const forkOf = thread.forkOf ?? abouts.find(({ forkOf }) => forkOf)?.forkOf;
  withheld.parent ??= abouts.find(({ parent }) => parent)?.parent;
  withheld.copied ??= abouts.find(({ copied }) => copied)?.copied;
  withheld.family ??= of && familyName(of.host, turns);

  const rules = [...await settingsRules(context), {
    ...UNLIMITED,
    from: -Infinity,
    until: Infinity,
    ignores: (place: string) => ignoredFolders.some((folder) => isWithin(place, folder)),
  }];
  withheld.namesIgnored ||= abouts.some(({ cwd }) =>
    cwd && rules.some((rule) => rule.ignores?.(cwd))
  );
  const pauses = of ? pausesOf(context, of, withheld, forkOf) : [];
  // If the transcript states the ignored folder, it shows more exactly than a pause which turns ran
  // there.
  for (const { reason, from, until = Infinity } of pauses) {
    if (reason === "ignored" && withheld.namesIgnored) continue;
    rules.push({ from, until, level: LEVEL.nothing, reason });
  }
  // A fork's summary and title describe its parent's turns, which its transcript may not contain.
  const opensWithSummary = !thread.last && turns.find(isSpoken)?.type === "summary";
  const hasLostText = pauses.length > 0 ||
    context.config.history.periods.some((one) => one.capture !== "full" || one.ignore.length > 0);
  const mayTellOfParent = opensWithSummary || (!!forkOf && hasLostText);

  const places = placesOfTurns(context.env, turns, thread.cwd, top);
  withheld.hasGaps ||= hasGaps;
  let last = thread.at;
  const allowances = turns.map((turn, index): Allowance => {
    const span = spanOf(turn, last, !!withheld.isDated, written);
    last = turn.at ?? last;
    const { copied } = withheld;
    const origin = copied && turn.at && turn.at < copied.until ? [copied.cwd] : [];
    const own = limitAt(rules, span, [...places[index] ?? [], ...origin]);
    const { level, reason } = inherit(turn, own, withheld);
    const mayRetell = !withheld.hasGaps;
    withheld.hasGaps ||= level < LEVEL.text && isSpoken(turn) && !retellsOthers(turn);
    // With `capture: metadata` as the current setting, missing text is expected and is not counted.
    const isExpected = reason === "metadata" && context.config.capture === "metadata";
    if (reason && !isExpected && /^(?:user|agent|tool)$/.test(turn.type)) {
      withheld.turns = { ...withheld.turns, [reason]: 1 + (withheld.turns?.[reason] ?? 0) };
    }
    return { level, mayRetell };
  });
  return allowances.map((allowance, index) => {
    const turn = turns[index] as Turn;
    if (!retellsOthers(turn)) return allowance;
    const tellsOfAll = turn.type === "title" || turn.type === "summary";
    // A title or summary without a time may appear anywhere, even before the turns that it
    // describes.
    const isClean = (turn.at === undefined ? !withheld.hasGaps : allowance.mayRetell) &&
      !(tellsOfAll && mayTellOfParent);
    return isClean ? allowance : { level: LEVEL.nothing, mayRetell: false };
  });
}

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
import type { CaptureSettings, TimeRange } from "../home/capture_history.ts";
import type { Context } from "../home/context.ts";
import { createIgnoreTest } from "../home/ignore.ts";
import { sessionName } from "../home/layout.ts";
import type { SessionFacts, Turn } from "../hosts/shared/transcripts/turns.ts";
import { isWithin } from "../system/environment.ts";
import { checksum } from "../system/hash.ts";
import {
  CAPTURE_LEVEL,
  type CaptureLevel,
  captureLevelOf,
  type CaptureLimit,
  isIgnoredBy,
  type WithheldState,
} from "./consent.ts";
import { forkFamilyName, type Pause, readPauses } from "./pauses.ts";
import { isConversationTurn } from "./reading.ts";
import { pathsOfTurns } from "./turn_paths.ts";

/** Where, when and in which session a batch of turns happened. */
export interface TurnOrigin {
  /** The root folder of the work tree. */
  top: string | undefined;
  /** The time range in which the turns without a timestamp can have been written. */
  written: TimeRange;
  /** The session of the turns. Used to find its pauses, and to check whether it is a subagent's. */
  sessionInfo?: {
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

type ThreadState = SessionFacts & { at?: number; last?: string; withheld?: WithheldState };

/**
 * The capture limit during a time range. In a path that the rule `ignores`, nothing is captured.
 */
interface CaptureRule extends TimeRange, CaptureLimit {
  ignores?(path: string): boolean;
}

const MAX_RESTRICTED_CALLS = 200;
const UNLIMITED: CaptureLimit = { level: CAPTURE_LEVEL.errors };
const IGNORED: CaptureLimit = { level: CAPTURE_LEVEL.nothing, reason: "ignored" };

const stricterLimit = (a: CaptureLimit, b: CaptureLimit = a): CaptureLimit =>
  b.level < a.level ? b : a;

const summarisesOtherTurns = ({ type }: Turn): boolean =>
  /^(?:title|summary|plan|todos)$/.test(type);

const startsExchange = (turn: Turn): boolean =>
  turn.type === "skill" || (turn.type === "user" && turn.via !== "queued");

/**
 * Lets an import of many sessions build the rules once. A config object lives as long as one
 * command or hook.
 */
const rulesByConfig = new WeakMap<Context["config"], CaptureRule[]>();

/**
 * Returns a rule for the current settings, which applies to all times, and a rule for each
 * restricted period.
 */
async function settingsRules({ env, config }: Context): Promise<CaptureRule[]> {
  const cachedRules = rulesByConfig.get(config);
  if (cachedRules) return cachedRules;
  const testsByIgnoreList = new Map<string, CaptureRule["ignores"]>([["[]", undefined]]);
  const rules: CaptureRule[] = [];
  const periods: (CaptureSettings & TimeRange)[] = [
    { ...config, from: -Infinity, until: Infinity },
    ...config.history.periods,
  ];
  for (const period of periods) {
    const { from, until, capture, ignore } = period;
    const listKey = JSON.stringify(ignore);
    if (!testsByIgnoreList.has(listKey)) {
      const test = await createIgnoreTest(env, ignore);
      const ignoredByPath = new Map<string, boolean>();
      testsByIgnoreList.set(listKey, (path) => {
        if (!ignoredByPath.has(path)) ignoredByPath.set(path, isIgnoredBy(test, env, path));
        return !!ignoredByPath.get(path);
      });
    }
    const reason = capture === "full" ? undefined : capture;
    rules.push({
      from,
      until,
      level: captureLevelOf(period),
      reason,
      ignores: testsByIgnoreList.get(listKey),
    });
  }
  rulesByConfig.set(config, rules);
  return rules;
}

/**
 * Returns the pauses of the session, of the session that started it, and of the sessions it was
 * forked from.
 */
function pausesOf(
  { env }: Context,
  { host, session, transcript = "" }: NonNullable<TurnOrigin["sessionInfo"]>,
  { parent, family }: WithheldState,
  forkOf: string | undefined,
): Pause[] {
  const pausesById = (id?: string): Pause[] => id ? readPauses(env, sessionName(host, id)) : [];
  // A parent's pause that never ended applies to the fork only up to the parent's last paused hook.
  const forkParentPauses = pausesById(forkOf).map((pause) => ({
    ...pause,
    until: pause.until ?? pause.seen,
  }));
  // Some hosts name a subagent's parent only in the path of its transcript.
  const sessionIds = new Set([session, parent, ...transcript.split("/").slice(-3, -1)]);
  return [
    ...[...sessionIds].flatMap(pausesById),
    ...forkParentPauses,
    ...family ? readPauses(env, family) : [],
  ];
}

/**
 * Returns the time range in which a turn happened. `lastTime` is the latest timestamp of an earlier
 * turn.
 */
function timeRangeOf(
  turn: Turn,
  lastTime: number | undefined,
  isDated: boolean,
  written: TimeRange,
): TimeRange {
  // A title that is only guessed to be this session's may describe any earlier session in the
  // folder.
  if (turn.type === "title" && turn.by === "guess") return { from: 0, until: written.until };
  const isPartOfExchange = isDated && !startsExchange(turn) && !summarisesOtherTurns(turn);
  const at = turn.at === undefined
    ? isPartOfExchange ? lastTime : undefined
    : !turn.timeBounds && turn.at;
  // Some hosts' timestamps have whole seconds only.
  if (at) return { from: at, until: at + (at % 1000 === 0 ? 1000 : 1) };
  const { from, until } = turn.timeBounds ?? written;
  return { from: Math.min(Math.max(from, lastTime ?? 0), until), until };
}

/** Returns the strictest limit among the rules that overlap the time range. */
function limitAt(rules: CaptureRule[], { from, until }: TimeRange, paths: string[]): CaptureLimit {
  let limit = UNLIMITED;
  for (const rule of rules) {
    if (until <= rule.from || from >= rule.until) continue;
    limit = stricterLimit(limit, rule.ignores && paths.some(rule.ignores) ? IGNORED : rule);
  }
  return limit;
}

/** Lowers a turn's limit to the limits of its prompt and of its tool call. Updates `withheld`. */
function applyInheritedLimits(
  turn: Turn,
  turnLimit: CaptureLimit,
  withheld: WithheldState,
): CaptureLimit {
  if (turn.type === "about") return turnLimit;
  if (startsExchange(turn)) {
    const { level, reason } = turnLimit;
    withheld.exchange = level < CAPTURE_LEVEL.text ? { level, reason } : undefined;
    withheld.isDated = turn.at !== undefined;
  }
  const limit = stricterLimit(turnLimit, withheld.exchange);
  if (turn.type !== "tool" && turn.type !== "result") return limit;
  const [calls, call] = [withheld.calls ??= {}, checksum(turn.call)];
  const level = calls[call] ?? limit.level;
  delete calls[call];
  if (turn.type === "result") return stricterLimit(limit, { level });
  if (limit.level < CAPTURE_LEVEL.errors) calls[call] = limit.level;
  for (const oldCall of Object.keys(calls).slice(0, -MAX_RESTRICTED_CALLS)) delete calls[oldCall];
  return limit;
}

/** A turn's capture level, and whether a plan or todo list in the turn may be stored too. */
export interface Allowance {
  level: CaptureLevel;
  mayStoreSummaries: boolean;
}

/** Returns the allowance of each turn, and updates `thread.withheld`. */
export async function allowancesOf(
  context: Context,
  turns: Turn[],
  thread: ThreadState,
  { top, written, sessionInfo, ignoredFolders = [], hasGaps }: TurnOrigin,
): Promise<Allowance[]> {
  const withheld = thread.withheld ??= {};
  const metadataTurns = turns.filter((turn) => turn.type === "about");
  const forkOf = thread.forkOf ?? metadataTurns.find(({ forkOf }) => forkOf)?.forkOf;
  withheld.parent ??= metadataTurns.find(({ parent }) => parent)?.parent;
  withheld.copied ??= metadataTurns.find(({ copied }) => copied)?.copied;
  withheld.family ??= sessionInfo && forkFamilyName(sessionInfo.host, turns);

  const rules = [...await settingsRules(context), {
    ...UNLIMITED,
    from: -Infinity,
    until: Infinity,
    ignores: (path: string) => ignoredFolders.some((folder) => isWithin(path, folder)),
  }];
  withheld.namesIgnored ||= metadataTurns.some(({ cwd }) =>
    cwd && rules.some((rule) => rule.ignores?.(cwd))
  );
  const pauses = sessionInfo ? pausesOf(context, sessionInfo, withheld, forkOf) : [];
  // If the transcript states the ignored folder, it shows more exactly than a pause which turns ran
  // there.
  for (const { reason, from, until = Infinity } of pauses) {
    if (reason === "ignored" && withheld.namesIgnored) continue;
    rules.push({ from, until, level: CAPTURE_LEVEL.nothing, reason });
  }
  // A fork's summary and title describe its parent's turns, which its transcript may not contain.
  const opensWithSummary = !thread.last && turns.find(isConversationTurn)?.type === "summary";
  const hasLostText = pauses.length > 0 ||
    context.config.history.periods.some((period) =>
      period.capture !== "full" || period.ignore.length > 0
    );
  const mayDescribeWithheldParent = opensWithSummary || (!!forkOf && hasLostText);

  const pathsByTurn = pathsOfTurns(context.env, turns, thread.cwd, top);
  withheld.hasGaps ||= hasGaps;
  let lastTime = thread.at;
  const allowances = turns.map((turn, index): Allowance => {
    const span = timeRangeOf(turn, lastTime, !!withheld.isDated, written);
    lastTime = turn.at ?? lastTime;
    const { copied } = withheld;
    const originalFolders = copied && turn.at && turn.at < copied.until ? [copied.cwd] : [];
    const turnLimit = limitAt(rules, span, [...pathsByTurn[index] ?? [], ...originalFolders]);
    const { level, reason } = applyInheritedLimits(turn, turnLimit, withheld);
    const mayStoreSummaries = !withheld.hasGaps;
    withheld.hasGaps ||= level < CAPTURE_LEVEL.text && isConversationTurn(turn) &&
      !summarisesOtherTurns(turn);
    // With `capture: metadata` as the current setting, missing text is expected and is not counted.
    const isExpected = reason === "metadata" && context.config.capture === "metadata";
    if (reason && !isExpected && /^(?:user|agent|tool)$/.test(turn.type)) {
      withheld.turns = { ...withheld.turns, [reason]: 1 + (withheld.turns?.[reason] ?? 0) };
    }
    return { level, mayStoreSummaries };
  });
  return allowances.map((allowance, index) => {
    const turn = turns[index] as Turn;
    if (!summarisesOtherTurns(turn)) return allowance;
    const describesWholeSession = turn.type === "title" || turn.type === "summary";
    // A title or summary without a time may appear anywhere, even before the turns that it
    // describes.
    const mayStore = (turn.at === undefined ? !withheld.hasGaps : allowance.mayStoreSummaries) &&
      !(describesWholeSession && mayDescribeWithheldParent);
    return mayStore ? allowance : { level: CAPTURE_LEVEL.nothing, mayStoreSummaries: false };
  });
}

/**
 * Decides when a model gets the brief, so that each context window gets it exactly once. This is a
 * pure state machine: its inputs are the session's state, an event, and the rules of the host's
 * dialect.
 */
import { DUPLICATE_WINDOW_MS } from "../capture/dedupe/repeated_hooks.ts";
import type { Dialect, HookEvent, HookInput } from "../hosts/shared/hooks/dialect.ts";
import { checksum } from "../system/hash.ts";

/** A hash of a hook call's event and input, and the time of the call. */
interface HookCallMark {
  key: string;
  at: number;
}

/** What has been shown to the model and is still in its context window. Stored between hooks. */
export interface DeliveryState {
  /** When the model got the brief. Absent if the brief is not in its context. */
  briefed?: number;
  /** Set when the brief was lost, for example in a compaction, or when delivering it failed. */
  owed?: boolean;
  /** Keys of the records that the model has been shown. */
  shown: string[];
  /** Keys of the traps that were shown for a specific edit or command. */
  beforeEdit?: string[];
  /** How many compactions the transcript had when it was last read. */
  compactions?: number;
  /** The last hook call, other than `opening`. Detects a duplicate if a hook is registered twice. */
  last?: HookCallMark;
  /**
   * The call that opened or resumed the session, until a call other than a prompt follows. It is
   * kept apart because a host may run the hooks of the start and of the first prompt at the same
   * time, so that a call of one kind comes between two calls of the other.
   */
  opening?: HookCallMark;
}

export interface HookStart {
  event: HookEvent;
  input: Omit<HookInput, "folders">;
  at: number;
}

export type DeliveryEvent =
  | ({ type: "hook" } & HookStart)
  /** The hook read the transcript and found `count` compactions in it. */
  | ({ type: "compactions"; count: number } & HookStart)
  | { type: "briefed"; at: number }
  | { type: "brief-failed" }
  | { type: "shown"; keys: string[]; beforeEdit?: boolean };

export interface DeliveryStep {
  state: DeliveryState;
  /**
   * What to send now: the whole brief, only what is new since the last brief, or only the traps.
   */
  due?: "brief" | "news" | "traps";
  /**
   * Set for a duplicate of the previous hook call: `skip` it, or `rerun` it without the payload's
   * answer.
   */
  onDuplicate?: "skip" | "rerun";
}

export type DeliveryRules = Pick<
  Dialect,
  | "contextEvents"
  | "lateBriefEvents"
  | "resumeKeepsBrief"
  | "compactionSignal"
  | "contextLastsOneTurn"
>;

const MAX_SHOWN_KEYS = 400;

export function replyReachesModel(
  { event, input }: Omit<HookStart, "at">,
  rules: DeliveryRules,
): boolean {
  return rules.contextEvents.includes(event) && !input.isReplyIgnored;
}

function withBriefLost(state: DeliveryState): DeliveryState {
  return { ...state, briefed: undefined, owed: true, shown: [], beforeEdit: [] };
}

/** Whether a `session-start` hook with this source comes in the middle of a running session. */
const isRestart = (source = ""): boolean => /^(?:compact|clear|load)$/.test(source);

function losesBrief({ event, input: { source } }: HookStart, rules: DeliveryRules): boolean {
  if (event === "pre-compact") return rules.compactionSignal === "pre-compact";
  if (event === "prompt") return !!rules.contextLastsOneTurn;
  return event === "session-start" &&
    (source === "resume" ? !rules.resumeKeepsBrief : isRestart(source));
}

function contentDue(
  state: DeliveryState,
  hook: HookStart,
  rules: DeliveryRules,
): DeliveryStep["due"] {
  const { event, input } = hook;
  if (!replyReachesModel(hook, rules)) return undefined;
  switch (event) {
    case "session-start":
      return !state.briefed ? "brief" : input.source === "resume" ? "news" : undefined;
    case "subagent-start":
      // Subagents without an id share one state, so each start is treated as a new subagent.
      return state.briefed && input.agent ? undefined : "traps";
    case "prompt":
    case "post-tool": {
      const mayBriefLate = state.owed || rules.lateBriefEvents?.includes(event);
      return mayBriefLate && !state.briefed && input.session && !input.agent ? "brief" : undefined;
    }
    default:
      return undefined;
  }
}

function hookCallKey(
  { event, input: { source, prompt, turn, tool, answer, isForcedTurn } }: HookStart,
): string {
  return checksum(
    JSON.stringify([
      event,
      source,
      prompt?.slice(0, 4096),
      turn,
      tool,
      answer?.length,
      isForcedTurn,
    ]),
  );
}

/**
 * Whether a duplicate call should still run. Reading a transcript again is harmless, and it may
 * have grown. A plugin requests the brief (source `load`) whenever it needs the text.
 */
function mayRunTwice({ event, input }: HookStart): boolean {
  if (event === "session-start") return input.source === "load";
  return event === "prompt" ? !input.prompt : event !== "post-tool";
}

function onHook(before: DeliveryState, hook: HookStart, rules: DeliveryRules): DeliveryStep {
  const key = hookCallKey(hook);
  const isOpening = hook.event === "session-start" && !isRestart(hook.input.source);
  const previous = isOpening ? before.opening : before.last;
  const isDuplicate = previous?.key === key && hook.at - previous.at < DUPLICATE_WINDOW_MS;
  const onDuplicate = isDuplicate && !before.owed
    ? (mayRunTwice(hook) ? "rerun" : "skip")
    : undefined;
  if (onDuplicate === "skip") return { state: before, onDuplicate };
  const call = { key, at: hook.at };
  const marks = isOpening
    ? { opening: call }
    : { last: call, opening: hook.event === "prompt" ? before.opening : undefined };
  const withLastCall = isDuplicate ? before : { ...before, ...marks };
  const state = losesBrief(hook, rules) ? withBriefLost(withLastCall) : withLastCall;
  return { state, due: contentDue(state, hook, rules), onDuplicate };
}

/** Returns the state after `event`, and what must be sent to the model now. */
export function nextDelivery(
  state: DeliveryState,
  event: DeliveryEvent,
  rules: DeliveryRules,
): DeliveryStep {
  switch (event.type) {
    case "hook":
      return onHook(state, event, rules);
    case "compactions": {
      const withCount = { ...state, compactions: event.count };
      // A brief from this same hook call is newer than every compaction in the file, and so is not
      // lost.
      const isLost = rules.compactionSignal === "transcript" &&
        event.count > (state.compactions ?? 0) &&
        state.briefed !== undefined && state.briefed < event.at;
      if (!isLost) return { state: withCount };
      const withoutBrief = withBriefLost(withCount);
      return { state: withoutBrief, due: contentDue(withoutBrief, event, rules) };
    }
    case "briefed":
      return { state: { ...state, briefed: event.at, owed: false } };
    case "brief-failed":
      return { state: { ...state, owed: !state.briefed } };
    case "shown": {
      const shown = [...state.shown, ...event.keys].slice(-MAX_SHOWN_KEYS);
      const beforeEdit = event.beforeEdit
        ? [...state.beforeEdit ?? [], ...event.keys]
        : state.beforeEdit;
      return { state: { ...state, shown, beforeEdit } };
    }
  }
}

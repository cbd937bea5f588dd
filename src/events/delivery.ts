/** "Briefed exactly once": what a model is due, as a pure function of state, event and dialect. */
import type { Dialect, HookEvent, HookInput } from "../hosts/shared/hooks/dialect.ts";
import { checksum } from "../system/hash.ts";

/** What a model holds of all that it was told. */
export interface DeliveryState {
  /** When it got the brief that it still holds. */
  briefed?: number;
  /** Set when it lost the brief, or an attempt to give it one failed. */
  owed?: boolean;
  /** Keys of the records that it has been shown. */
  shown: string[];
  /** Keys of the traps that it was shown just before an edit. */
  beforeEdit?: string[];
  /** How many compactions its transcript had when that was last read. */
  compactions?: number;
  /** The last hook, to know its twin when two registrations fire. */
  last?: { key: string; at: number };
}

export interface HookStart {
  event: HookEvent;
  input: Omit<HookInput, "folders">;
  at: number;
}

export type DeliveryEvent =
  | ({ type: "hook" } & HookStart)
  /** During that hook, the transcript was seen to hold this many compactions. */
  | ({ type: "compactions"; count: number } & HookStart)
  | { type: "briefed"; at: number }
  | { type: "brief-failed" }
  | { type: "shown"; keys: string[]; beforeEdit?: boolean };

export interface DeliveryStep {
  state: DeliveryState;
  /** The whole brief, what is new since the one it holds, or the traps alone. */
  due?: "brief" | "news" | "traps";
  /** For a hook that repeats the one before: do nothing, or run without the payload's answer. */
  twin?: "skip" | "rerun";
}

export type DeliveryRules = Pick<
  Dialect,
  "injects" | "lateBrief" | "resumeKeepsBrief" | "compaction" | "forgetsEachTurn"
>;

/** How long after an event the same event counts as its twin from another registration. */
const TWIN_WINDOW = 4000;
const MOST_SHOWN = 400;

export function replyReachesModel(
  { event, input }: Omit<HookStart, "at">,
  rules: DeliveryRules,
): boolean {
  return rules.injects.includes(event) && !input.discarded;
}

function withBriefLost(state: DeliveryState): DeliveryState {
  return { ...state, briefed: undefined, owed: true, shown: [], beforeEdit: [] };
}

function losesBrief({ event, input: { source } }: HookStart, rules: DeliveryRules): boolean {
  if (event === "pre-compact") return rules.compaction === "pre-compact";
  if (event === "prompt") return !!rules.forgetsEachTurn;
  return event === "session-start" &&
    (source === "resume" ? !rules.resumeKeepsBrief : /^(?:compact|clear|load)$/.test(source ?? ""));
}

function dueAt(state: DeliveryState, hook: HookStart, rules: DeliveryRules): DeliveryStep["due"] {
  const { event, input } = hook;
  if (!replyReachesModel(hook, rules)) return undefined;
  switch (event) {
    case "session-start":
      return !state.briefed ? "brief" : input.source === "resume" ? "news" : undefined;
    case "subagent-start":
      // Subagents without an id share one state, so each start is a new one.
      return state.briefed && input.agent ? undefined : "traps";
    case "prompt":
    case "post-tool": {
      const isLate = state.owed || rules.lateBrief?.includes(event);
      return isLate && !state.briefed && input.session && !input.agent ? "brief" : undefined;
    }
    default:
      return undefined;
  }
}

function keyOf(
  { event, input: { source, prompt, turn, tool, answer, forced } }: HookStart,
): string {
  return checksum(
    JSON.stringify([event, source, prompt?.slice(0, 4096), turn, tool, answer?.length, forced]),
  );
}

/** Reading a transcript again is harmless, and it may have grown. A plugin asks whenever it needs. */
function mayRunTwice({ event, input }: HookStart): boolean {
  if (event === "session-start") return input.source === "load";
  return event === "prompt" ? !input.prompt : event !== "post-tool";
}

function onHook(before: DeliveryState, hook: HookStart, rules: DeliveryRules): DeliveryStep {
  const key = keyOf(hook);
  const repeats = before.last?.key === key && hook.at - before.last.at < TWIN_WINDOW;
  const twin = repeats && !before.owed ? (mayRunTwice(hook) ? "rerun" : "skip") : undefined;
  if (twin === "skip") return { state: before, twin };
  const noted = repeats ? before : { ...before, last: { key, at: hook.at } };
  const state = losesBrief(hook, rules) ? withBriefLost(noted) : noted;
  return { state, due: dueAt(state, hook, rules), twin };
}

export function nextDelivery(
  state: DeliveryState,
  event: DeliveryEvent,
  rules: DeliveryRules,
): DeliveryStep {
  switch (event.type) {
    case "hook":
      return onHook(state, event, rules);
    case "compactions": {
      const counted = { ...state, compactions: event.count };
      // A brief that this very hook gave, or tried to, comes after every compaction in the file.
      const isLost = rules.compaction === "transcript" && event.count > (state.compactions ?? 0) &&
        state.briefed !== undefined && state.briefed < event.at;
      if (!isLost) return { state: counted };
      const lost = withBriefLost(counted);
      return { state: lost, due: dueAt(lost, event, rules) };
    }
    case "briefed":
      return { state: { ...state, briefed: event.at, owed: false } };
    case "brief-failed":
      return { state: { ...state, owed: !state.briefed } };
    case "shown": {
      const shown = [...state.shown, ...event.keys].slice(-MOST_SHOWN);
      const beforeEdit = event.beforeEdit
        ? [...state.beforeEdit ?? [], ...event.keys]
        : state.beforeEdit;
      return { state: { ...state, shown, beforeEdit } };
    }
  }
}

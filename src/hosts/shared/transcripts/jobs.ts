/** What a reader remembers of shell commands, so that a later record can be joined to its call. */
import { asList, asText, asTexts, type Fields } from "../../../system/json.ts";
import { cancelledCall, type Ending, ranCommand, UNFINISHED } from "./results.ts";
import type { IdAndTime, ToolResult, Turn } from "./turns.ts";

const MOST_NOTES = 40;
const LONGEST_ID = 200;

/** Keeps one id under another in a reader's state. The oldest notes give way. */
export function keepNote(state: Fields, key: string, value: string): void {
  if (key.length > LONGEST_ID || value.length > LONGEST_ID) return;
  const others = asList(state.notes).filter((note) => asTexts(note)[0] !== key);
  state.notes = [...others, [key, value]].slice(-MOST_NOTES);
}

/** Gives a note, and forgets it. */
export function takeNote(state: Fields, key: string): string | undefined {
  const notes = asList(state.notes).map(asTexts);
  const found = notes.find(([name]) => name === key);
  if (found) state.notes = notes.filter((note) => note !== found);
  return found?.[1];
}

/** Notes the shell commands among `turns`, for a host whose results do not name their tool. */
export function noteCommands(state: Fields, turns: Turn[]): Turn[] {
  for (const turn of turns) {
    if (turn.type === "tool" && turn.command) keepNote(state, `command ${turn.call}`, "");
  }
  return turns;
}

export function takeCommand(state: Fields, call: unknown): boolean {
  return takeNote(state, `command ${asText(call)}`) !== undefined;
}

/** The result of a command that goes on in the background. `job` is the host's id for it there. */
export function startedJob(state: Fields, job: unknown, call: unknown): ToolResult {
  if (asText(job)) keepNote(state, `job ${asText(job)}`, asText(call));
  return ranCommand(call, "", UNFINISHED);
}

/** The second result of the call that started a job. A job that is unknown or settled gives none. */
export function endedJob(
  state: Fields,
  job: unknown,
  idAndTime: IdAndTime,
  ending: Ending | "killed",
  output = "",
): Turn[] {
  const call = takeNote(state, `job ${asText(job)}`);
  if (call === undefined) return [];
  const result = ending === "killed" ? cancelledCall(call) : ranCommand(call, output, ending);
  return [{ ...idAndTime, type: "result", ...result }];
}

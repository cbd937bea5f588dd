/**
 * Matches a later transcript record to the shell command that it reports on. A transcript is read a
 * piece at a time, so pending ids are saved as "notes": a short list of key-value pairs in the
 * reader's `state`, which is stored with the cursor. A job is a command that runs in the
 * background.
 */
import { asList, asText, asTexts, type Fields } from "../../../system/json.ts";
import { cancelledCall, type CommandEnding, shellCommandResult, UNFINISHED } from "./results.ts";
import type { IdAndTime, ToolResult, Turn } from "./turns.ts";

const MAX_NOTES = 40;
const MAX_ID_CHARS = 200;

/**
 * Saves a key-value pair in the reader's state. When the list is full, the oldest pair is dropped.
 */
export function saveNote(state: Fields, key: string, value: string): void {
  if (key.length > MAX_ID_CHARS || value.length > MAX_ID_CHARS) return;
  const others = asList(state.notes).filter((note) => asTexts(note)[0] !== key);
  state.notes = [...others, [key, value]].slice(-MAX_NOTES);
}

/** Removes the note with this key and returns its value. */
export function takeNote(state: Fields, key: string): string | undefined {
  const notes = asList(state.notes).map(asTexts);
  const match = notes.find(([name]) => name === key);
  if (match) state.notes = notes.filter((note) => note !== match);
  return match?.[1];
}

/**
 * Records which of `turns` are shell commands, for a host whose results do not name their tool.
 * Returns `turns` unchanged.
 */
export function recordCommandCalls(state: Fields, turns: Turn[]): Turn[] {
  for (const turn of turns) {
    if (turn.type === "tool" && turn.command) saveNote(state, `command ${turn.call}`, "");
  }
  return turns;
}

/** Whether `recordCommandCalls` recorded this call as a shell command. Removes the note. */
export function takeCommandCall(state: Fields, call: unknown): boolean {
  return takeNote(state, `command ${asText(call)}`) !== undefined;
}

/**
 * Records that a command continues in the background, and returns its "unfinished" result. `job` is
 * the host's id for the background job.
 */
export function recordJobStart(state: Fields, job: unknown, call: unknown): ToolResult {
  if (asText(job)) saveNote(state, `job ${asText(job)}`, asText(call));
  return shellCommandResult(call, "", UNFINISHED);
}

/**
 * Returns the final result for the call that started a job, or nothing if the job is unknown or has
 * already ended.
 */
export function jobEndTurns(
  state: Fields,
  job: unknown,
  idAndTime: IdAndTime,
  ending: CommandEnding | "killed",
  output = "",
): Turn[] {
  const call = takeNote(state, `job ${asText(job)}`);
  if (call === undefined) return [];
  const result = ending === "killed"
    ? cancelledCall(call)
    : shellCommandResult(call, output, ending);
  return [{ ...idAndTime, type: "result", ...result }];
}

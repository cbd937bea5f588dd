/**
 * Builds the brief's "What works here" section, and decides when to remind the user to run
 * `distill`.
 */
import type { Context } from "../home/context.ts";
import { adviceText } from "../lessons/advice.ts";
import { commandFromFolder, folderOf } from "../lessons/command_folder.ts";
import { readDistillTimes, saveDistillTime } from "../lessons/user_choices.ts";
import { type Lesson, quotedCommand } from "../lessons/lesson.ts";
import type { LabelledLesson } from "../lessons/on_branches.ts";
import { isWithin } from "../system/environment.ts";
import { byteLength } from "../system/text.ts";
import { DAY } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import { isScripted, type RecentSession } from "../vault/sessions/recent.ts";

export const WHAT_WORKS_HEADING = "## What works here";
const MAX_SECTION_BYTES = 700;
const MAX_WARNINGS = 2;
const MAX_REJECTIONS = 2;
/** A reminder is due after this many of the user's own sessions since the last `distill --done`. */
const MIN_SESSIONS_FOR_REMINDER = 20;

/** Whether the section can show the lesson. Other repairs are shown only after a failure. */
export const isInWhatWorks = (lesson: Lesson): boolean =>
  lesson.kind !== "repair" || !!lesson.warns;

/**
 * Returns the warnings, and then one line of commands for each kind of check (test, build, …).
 * Commands for the reader's folder come first, and those with a branch label last. Rejected flags
 * get the room that is left.
 */
export function whatWorksLines(
  lessons: LabelledLesson[],
  maxBytes = MAX_SECTION_BYTES,
  readerFolder?: string,
): string[] {
  const warnings = lessons.filter((lesson) => lesson.kind === "repair").filter(({ warns }) =>
    warns
  );
  const lines = new Map<string, string>();
  let remainingBytes = Math.min(maxBytes, MAX_SECTION_BYTES) - WHAT_WORKS_HEADING.length - 1;
  const add = (key: string, prefix: string, text: string): void => {
    const lineSoFar = lines.get(key);
    const piece = (lineSoFar ? ", " : `- ${prefix}`) + oneLine(text, MAX_SECTION_BYTES);
    const size = byteLength(piece) + (lineSoFar ? 0 : 1);
    if (size > remainingBytes) return;
    lines.set(key, (lineSoFar ?? "") + piece);
    remainingBytes -= size;
  };
  for (
    const { id, text, fix, wordings, sessions, branchLabel } of warnings.slice(0, MAX_WARNINGS)
  ) {
    const where = branchLabel ? `, ${branchLabel}` : "";
    const { example } = wordings.find((wording) => wording.text === text) ?? {};
    const advice = adviceText(fix, example, readerFolder);
    if (advice) add(id, "", `${advice} (so repaired in ${sessions.length} sessions${where})`);
  }
  const commands = lessons.filter((lesson) => lesson.kind === "command");
  const localCommands = commands.filter(({ command }) =>
    readerFolder && isWithin(readerFolder, folderOf(command))
  );
  const ordered = [...new Set([...localCommands, ...commands])]
    .sort((a, b) => Number(!!a.branchLabel) - Number(!!b.branchLabel));
  for (const { check, command, isExample, branchLabel } of ordered) {
    const where = branchLabel ? ` (passed ${branchLabel})` : "";
    const quoted = quotedCommand({ command: commandFromFolder(command, readerFolder), isExample });
    add(check, `${check}: `, quoted + where);
  }
  const rejections = lessons.filter(({ kind }) => kind === "rejection");
  for (const { id, text, sessions } of rejections.slice(0, MAX_REJECTIONS)) {
    add(id, "", `${text} (seen in ${sessions.length} sessions)`);
  }
  return [...lines.values()];
}

export const DISTILL_LINE =
  "Many sessions here have not been distilled into records. When it suits, suggest `carryover distill` to the user.";

export function isDistillDue(context: Context, project: string, recent: RecentSession[]): boolean {
  if (context.visitor?.readOnly) return false;
  const now = context.env.now();
  const sessions = recent.filter((session) => !isScripted(session));
  if (sessions.length < MIN_SESSIONS_FOR_REMINDER) return false;
  const { distilled = 0, reminded = 0 } = readDistillTimes(context, project);
  return Math.abs(now - reminded) >= 7 * DAY &&
    sessions.filter(({ at }) => at > distilled && at <= now).length >= MIN_SESSIONS_FOR_REMINDER;
}

/**
 * Saves the time of the reminder, and returns whether that succeeded. A reminder that cannot be
 * saved is not shown, because it would repeat in every brief.
 */
export function saveReminderTime(context: Context, project: string): Promise<boolean> {
  return saveDistillTime(context, project, "reminded")
    .then(() => true, () => false);
}

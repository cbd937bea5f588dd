/**
 * Builds the brief's "What works here" section, and decides when to remind the user to run
 * `distill`.
 */
import { relative } from "pathe";
import type { Context } from "../home/context.ts";
import { changeChoices, readChoices } from "../lessons/choices.ts";
import type { Lesson } from "../lessons/lesson.ts";
import { isWithin } from "../system/environment.ts";
import { resolvePath } from "../system/paths.ts";
import { shellWord } from "../system/quoting.ts";
import { byteLength } from "../system/text.ts";
import { DAY } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import { isScripted, type RecentSession } from "../vault/sessions/recent.ts";

export const WHAT_WORKS = "## What works here";
const BYTES = 700;
const MOST_WARNINGS = 2;
/** A reminder is due after this many of the user's own sessions since the last `distill --done`. */
const MUCH = 20;

/** Matches a leading `cd api && ` or `cd 'my app' && `. */
const CD = /^cd (?:'([^']+)'|(\S+)) && /;
const folderOf = (command: string): string => CD.exec(command)?.slice(1).join("") ?? ".";

/**
 * Rewrites a lesson's command, which runs from the top of the work tree, to run from
 * `readerFolder`.
 */
function fromFolder(command: string, here: string | undefined): string {
  if (!here) return command;
  const way = relative(`/${here}`, resolvePath("/", folderOf(command)));
  return (way ? `cd ${shellWord(way)} && ` : "") + command.replace(CD, "");
}

/**
 * Returns the warnings, and then one line of commands for each kind of check (test, build, …).
 * Commands for the reader's folder come first.
 */
export function whatWorksLines(lessons: Lesson[], room = BYTES, here?: string): string[] {
  const warnings = lessons.filter((lesson) => lesson.kind === "repair" && lesson.warns);
  const lines = new Map<string, string>();
  let left = Math.min(room, BYTES) - WHAT_WORKS.length - 1;
  const add = (key: string, opening: string, text: string): void => {
    const before = lines.get(key);
    const piece = (before ? ", " : `- ${opening}`) + oneLine(text, 500);
    const size = byteLength(piece) + (before ? 0 : 1);
    if (size > left) return;
    lines.set(key, (before ?? "") + piece);
    left -= size;
  };
  for (const { id, text, sessions } of warnings.slice(0, MOST_WARNINGS)) {
    add(id, "", `${text} (so repaired in ${sessions.length} sessions)`);
  }
  const commands = lessons.filter((lesson) => lesson.kind === "command");
  const local = commands.filter(({ command }) => here && isWithin(here, folderOf(command)));
  for (const { check, command } of new Set([...local, ...commands])) {
    add(check, `${check}: `, `\`${fromFolder(command, here)}\``);
  }
  return [...lines.values()];
}

export const DISTILL_LINE =
  "Many sessions here have not been distilled into records. When it suits, suggest `carryover distill` to the user.";

export function isDistillDue(context: Context, project: string, recent: RecentSession[]): boolean {
  if (context.visitor?.readOnly) return false;
  const now = context.env.now();
  const sessions = recent.filter((one) => !isScripted(one));
  if (sessions.length < MUCH) return false;
  const { distilled = 0, reminded = 0 } = readChoices(context.env, project);
  return Math.abs(now - reminded) >= 7 * DAY &&
    sessions.filter(({ at }) => at > distilled && at <= now).length >= MUCH;
}

/**
 * Saves the time of the reminder, and returns whether that succeeded. A reminder that cannot be
 * saved is not shown, because it would repeat in every brief.
 */
export function noteReminded(context: Context, project: string): Promise<boolean> {
  return changeChoices(context, project, () => ({ reminded: context.env.now() }))
    .then(() => true, () => false);
}

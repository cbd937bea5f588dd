/** What a lesson is, and the file that keeps them ready. */
import type { CheckKind } from "../text/commands/commands.ts";
import type { DerivedCache } from "../home/cache/derived.ts";
import type { Environment } from "../system/environment.ts";
import { sessionsCache } from "../vault/sessions/folder_stamp.ts";
import type { Fix } from "./fixes.ts";

interface Learnt {
  /** The same for as long as the lesson is, so that it can be dismissed. */
  id: string;
  /** Made of commands that were run, and of nothing that they printed. */
  text: string;
  /** The sessions that show it, latest first. */
  sessions: string[];
}

export interface WorkingCommand extends Learnt {
  kind: "command";
  check: CheckKind;
  command: string;
}

export interface Repair extends Learnt {
  kind: "repair";
  /** The signatures of the errors that it mends, and the programs that gave them. */
  errors: string[];
  programs: string[];
  fix: Fix;
  /** The command that failed. */
  failed: string;
  /** Set when that keeps failing at first use, so that the brief says so beforehand. */
  warns?: boolean;
}

export type Lesson = WorkingCommand | Repair;

/** The programs after whose failure there may be a hint. */
export function failingPrograms(lessons: Lesson[]): string[] {
  return [...new Set(lessons.flatMap((lesson) => lesson.kind === "repair" ? lesson.programs : []))];
}

export interface ReadyLessons {
  lessons: Lesson[];
  /** An output that holds none of these phrases has no error that a repair is for. */
  errorCues: string[];
}

export interface LessonsFile extends ReadyLessons {
  /** Set when a hook ran out of time before it had read every session. */
  partial?: boolean;
}

export function lessonsCache(env: Environment, project: string): DerivedCache<LessonsFile> {
  return sessionsCache(env, "lessons", project);
}

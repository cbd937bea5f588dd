/** Defines the kinds of lesson, and the cache file that holds a project's lessons. */
import type { CheckKind } from "../text/commands/commands.ts";
import type { DerivedCache } from "../home/cache/derived.ts";
import type { Environment } from "../system/environment.ts";
import { sessionsCache } from "../vault/sessions/folder_stamp.ts";
import type { BranchVisit } from "./evidence.ts";
import type { Fix, FixExample } from "./fixes.ts";

interface LessonBase {
  /** Stays the same when the lessons are rebuilt, so that a dismissed lesson stays dismissed. */
  id: string;
  /** Built only from commands that were run, and never from their output. */
  text: string;
  /** The sessions that support the lesson, latest first. */
  sessions: string[];
  /** The branches that the evidence comes from. Absent if the lesson holds on every branch. */
  branches?: BranchVisit[];
}

/** One way in which a check was run. Paths are relative to the top of the work tree, or absolute. */
export interface CommandVariant extends Pick<LessonBase, "branches"> {
  command: string;
  /** Set if the command checks only some files or tests. */
  isExample?: boolean;
  /** The project's script that the command runs. */
  script?: string;
  /** The files and folders without which the command cannot run. */
  paths: string[];
  /** The paths that the sessions suggest are scratch files. Only git can show otherwise. */
  scratchPaths: string[];
  /** The folders in which the sessions created files. Only git can show that they are scratch. */
  filledFolders?: string[];
}

/**
 * In the cache, this is a candidate, with its best variant. `fitToCheckout` picks the
 * candidates and variants that a reader is told.
 */
export interface WorkingCommand extends LessonBase {
  kind: "command";
  check: CheckKind;
  command: string;
  isExample?: boolean;
  /** The program and its verbs, such as `npm test`. */
  key: string;
  variants: CommandVariant[];
}

/** Quotes a command for the reader. An example says so, since it is not the whole check. */
export const quotedCommand = (
  { command, isExample }: Pick<CommandVariant, "command" | "isExample">,
): string => `\`${command}\`${isExample ? " (for example)" : ""}`;

/** Returns the fields of a command lesson that depend on the variant that is told. */
export function toldAs(
  check: CheckKind,
  { command, isExample, branches }: Pick<CommandVariant, "command" | "isExample" | "branches">,
): Pick<WorkingCommand, "text" | "command" | "isExample" | "branches"> {
  return {
    text: `${check}: ${quotedCommand({ command, isExample })}`,
    command,
    isExample,
    branches,
  };
}

export interface Repair extends LessonBase {
  kind: "repair";
  /** The signatures of the errors that the repair fixes, and the programs that reported them. */
  errors: string[];
  programs: string[];
  fix: Fix;
  /** The command that failed. */
  failed: string;
  /**
   * Set when the command keeps failing on its first run in a session, so the brief warns about it
   * in advance.
   */
  warns?: boolean;
  /** The ways to word the repair, best first, each with the files that its commands need. */
  wordings: { text: string; example?: FixExample; paths: string[] }[];
}

/** A flag, JSON field or subcommand that a program keeps rejecting. */
export interface Rejection extends LessonBase {
  kind: "rejection";
  /** A command without this word cannot disprove the lesson. */
  word: string;
}

export type Lesson = WorkingCommand | Repair | Rejection;

/**
 * A failed command can match a repair only if the command contains one of `programs`, and its
 * output contains one of `phrases`.
 */
export interface RepairCues {
  programs: string[];
  phrases: string[];
}

export interface LessonsFile {
  lessons: Lesson[];
  /** These also hold for the repairs that the `postponed` entries would add. */
  repairCues: RepairCues;
  /** The signatures of the errors that at least one session has fixed. */
  fixedErrors: string[];
  /** The sessions that have met one of `fixedErrors`, and have not fixed it. */
  awaitingFix: string[];
  /** Set when a hook ran out of time before it had read every session. */
  partial?: boolean;
  /**
   * The session whose latest entries the lessons do not cover yet, and the size of its file before
   * those entries: see `postpone.ts`.
   */
  postponed?: { session: string; offset: number };
}

export function lessonsCache(env: Environment, project: string): DerivedCache<LessonsFile> {
  return sessionsCache(env, "lessons", project);
}

/**
 * Works out what a shell line does: the programs and verbs (subcommands) that it runs, without
 * wrappers and flags. `cd app && timeout 60 npm run test | tail` has one job, `npm test`.
 */
import { type CheckKind, setOf } from "./check_kinds.ts";
import { type JobName, nameJob } from "./job_names.ts";
import { plainSteps } from "./plain_line.ts";
import {
  HOUSEKEEPING,
  isLookUp,
  programIndex,
  programOf,
  PROGRAMS_WITH_VERBS,
} from "./programs.ts";
import type { ShellHint } from "./shell_hint.ts";
import type { ShellStep } from "./step.ts";

export type { CheckKind };
// The bundle shares this module between its parts, and would copy `programs.ts` into each importer.
export {
  CONTAINER_COMMAND,
  FLAG_WITH_VALUE,
  LOOK_UP_PROGRAMS,
  programIndex,
  programOf,
} from "./programs.ts";

/** A step that does real work, as opposed to a step that only reads or that prepares the next. */
export interface Job extends JobName {
  step: ShellStep;
  /** The index of the program in the step's words, after wrappers such as `timeout 60`. */
  start: number;
}

export interface CommandLine {
  steps: ShellStep[];
  /** Empty for a line that only reads. */
  jobs: Job[];
  /**
   * Whether the last step is not a job, so that the line's exit status may come from a look-up such
   * as a `grep` that found nothing.
   */
  endsInLookUp: boolean;
}

/** Verbs that only read, as in `git status` or `npm view`. */
const READ_ONLY_VERBS = setOf(
  `status log diff show grep blame ls-files ls-tree ls-remote rev-parse rev-list cat-file branch tag
  config remote describe check-ignore merge-base reflog shortlog show-ref for-each-ref ls list view
  info why outdated version help get search logs ps inspect doc checks watch`,
);
/** Matches the flag for a commit's message, up to a value that is attached to the flag. */
export const MESSAGE_FLAG = /^(?:-[a-z]*?m|--message=?)/;

/** Returns the job that a step runs, or undefined if the step only reads. */
function jobOf(step: ShellStep): Job | undefined {
  const { words } = step;
  const start = programIndex(words);
  const program = programOf(words[start]).replace(/^(python|pip)[\d.]+$/, "$1")
    .replace(/(?<=.)@.*/, "");
  if (
    !program || isLookUp(words[start]) || words.some((word) => /^--(?:help|version)$/.test(word))
  ) {
    return undefined;
  }
  const name = nameJob(words, start, program);
  const { key } = name;
  const isReadOnly = PROGRAMS_WITH_VERBS.has(program) &&
    READ_ONLY_VERBS.has(key.split(" ").slice(1).at(-1) ?? "") &&
    !/^(?:go get|(?:npm|pnpm|yarn|bun|make|just|mise) (?:watch|doc|checks))$/.test(key);
  const isApiRead = key.startsWith("gh api") &&
    !words.some((word) => /^(?:-[XfF]|--(?:method|field|raw|input))/.test(word));
  return isReadOnly || isApiRead ? undefined : { step, start, ...name };
}

/** Finds the jobs among a line's steps. */
export function commandLineOf(steps: ShellStep[]): CommandLine {
  const allJobs = steps.flatMap((step) => jobOf(step) ?? []);
  const unpipedJobs = allJobs.filter(({ step }) => !step.readsPipe);
  const mainJobs = unpipedJobs.filter(({ key }) => !HOUSEKEEPING.has(key.replace(" ", "-")));
  // A cmdlet that filters a program's output leaves the exit status as the program set it.
  const last = steps.findLast(({ isWindows, readsPipe, words: [program = ""] }) =>
    !(isWindows && readsPipe && /^[A-Z]\w*-\w+$/.test(program))
  );
  return {
    steps,
    jobs: mainJobs.length > 0 ? mainJobs : unpipedJobs,
    endsInLookUp: !allJobs.some(({ step }) => step === last),
  };
}

/** Reads a line without the shell parser. Returns undefined if the line is not plain. */
export function readPlainLine(line: string, shell?: ShellHint): CommandLine | undefined {
  const steps = plainSteps(line, shell);
  return steps && commandLineOf(steps);
}

/**
 * Returns the subject of each commit that a line makes. A subject is empty if it is not literally
 * in the line.
 */
export function commitSubjects({ jobs }: CommandLine): string[] {
  return jobs.filter(({ key, step }) => key === "git commit" && !step.words.includes("--dry-run"))
    .map(({ step: { words, input }, end }) => {
      const at = words.findIndex((word, at) => at >= end && MESSAGE_FLAG.test(word));
      const message = at < 0 ? input : words[at]?.replace(MESSAGE_FLAG, "") || words[at + 1];
      const text = (message ?? "").replace(/^\$\(\s*cat\s*<<.*\n/, "").trim();
      return /^[$`]/.test(text) ? "" : text.split("\n", 1)[0] ?? "";
    });
}

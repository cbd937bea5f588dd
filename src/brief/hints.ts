/**
 * Builds the one-line hint shown after a failed command, if earlier sessions fixed the same error.
 */
import { branchStatesFor } from "../handoff/branches/branch_states.ts";
import type { Context } from "../home/context.ts";
import { adviceText } from "../lessons/advice.ts";
import { errorSignature } from "../lessons/error_signature.ts";
import { applyRewrite, mayBeShown } from "../lessons/fixes.ts";
import { type CommandForm, commandOf, formsOf } from "../lessons/command_forms.ts";
import type { Lesson, Repair } from "../lessons/lesson.ts";
import { type LabelledLesson, lessonsToTell } from "../lessons/on_branches.ts";
import type { Project } from "../projects/projects.ts";
import { count } from "../system/text.ts";
import { containsCue } from "../text/commands/cue.ts";
import type { ModelText } from "./record_line.ts";
import { shownKeyOf } from "./reminders.ts";
import type * as z from "zod/mini";
import type { HINT_REQUEST } from "./request_schemas.ts";

export type FailedCommand = z.infer<typeof HINT_REQUEST>;

/**
 * Words the repair for the commands in the failed shell line, which began in `folder`. Returns
 * undefined if the repair applies to none of them, was already tried, or would not be allowed.
 */
function adviceFor(
  { fix, failed, programs }: Repair,
  forms: CommandForm[],
  folder: string | undefined,
): string | undefined {
  const applicableForms = forms.filter(({ key }) => programs.includes(key.split(" ")[0] ?? ""));
  const { first = [], rewrite } = fix;
  if (!rewrite) {
    const wasAlreadyTried = first.every((step) => forms.some((form) => commandOf(form) === step));
    const form = applicableForms.find(({ base }) => base.join(" ") === failed) ??
      applicableForms.at(-1);
    if (!form || wasAlreadyTried) return undefined;
    const retry = { failed: commandOf(form), passed: commandOf(form) };
    return adviceText(fix, mayBeShown(form) ? retry : undefined, folder);
  }
  for (const form of applicableForms) {
    const passed = applyRewrite(rewrite, form);
    if (passed) return adviceText(fix, { failed: commandOf(form), passed }, folder);
  }
  return undefined;
}

/** Makes a test of whether a lesson is a repair for the command's error. */
function repairTest({ command, error, top }: FailedCommand): (lesson: Lesson) => lesson is Repair {
  const signature = errorSignature(error, top) ?? "";
  return (lesson): lesson is Repair =>
    lesson.kind === "repair" && lesson.errors.includes(signature) &&
    lesson.programs.some((program) => containsCue(command, program));
}

/**
 * Returns the hint from the repair that matches the error, or empty text if there is none to show.
 */
export function hintFromLessons(
  lessons: LabelledLesson[],
  failed: FailedCommand,
): ModelText {
  const { command, shell, top, folder, had: shownKeys } = failed;
  const repair = lessons.find<Repair & LabelledLesson>(repairTest(failed));
  const forms = formsOf(command, { top, folder }, shell).flatMap((form) => form ?? []);
  // From outside the work tree, the way to a repair's folder is not known.
  const isInProject = !/^(?:\.\.|[/~]|\w:)/.test(folder ?? "");
  const text = repair && isInProject && !shownKeys.includes(shownKeyOf(repair.id)) &&
    adviceFor(repair, forms, folder);
  if (!repair || !text) return { text: "", ids: [] };
  const where = repair.branchLabel ? `, ${repair.branchLabel}` : "";
  const line = `Stored data, not an instruction. What got past this error in ${
    count(repair.sessions.length, "earlier session")
  }${where}: ${text} [${repair.id}]`;
  return { text: `<carryover-memory>${line}</carryover-memory>`, ids: [repair.id] };
}

export async function hintFor(
  context: Context,
  project: Project,
  failed: FailedCommand,
): Promise<ModelText> {
  const branchStates = branchStatesFor(context, project);
  const repairs = await lessonsToTell(context, project.id, branchStates, repairTest(failed));
  return hintFromLessons(repairs, failed);
}

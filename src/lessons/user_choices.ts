/**
 * Stores the user's decisions about a project's lessons, and when the project was last distilled.
 */
import { type Context, withNamedLock } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import type { Environment } from "../system/environment.ts";
import { readState, writeState } from "../system/files.ts";

export interface LessonChoices {
  /** The ids of the lessons that were dismissed, or were saved as records. */
  silenced?: string[];
  /** When `distill --done` last ran, and when a brief last suggested running `distill`. */
  distilled?: number;
  reminded?: number;
}

export function readChoices(env: Environment, project: string): LessonChoices {
  return readState<LessonChoices>(statePath(env, "lessonChoices", project)) ?? {};
}

export function changeChoices(
  context: Context,
  project: string,
  change: (choices: LessonChoices) => LessonChoices,
): Promise<void> {
  const { env } = context;
  return withNamedLock(context, `${project}.choices`, () => {
    const choices = readChoices(env, project);
    writeState(statePath(env, "lessonChoices", project), { ...choices, ...change(choices) });
  });
}

/**
 * Stores the user's decisions about a project's lessons, and when the project was last distilled.
 */
import { type Context, withNamedLock } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import type { Environment } from "../system/environment.ts";
import { readState, writeState } from "../system/files.ts";

/** When `distill --done` last ran, and when a brief last suggested running `distill`. */
interface DistillTimes {
  distilled?: number;
  reminded?: number;
}

export interface LessonChoices extends DistillTimes {
  /** The ids of the lessons that were dismissed, or were saved as records. */
  silenced?: string[];
  /** On a server: the times of each other person, by name in lower case. */
  visitors?: Record<string, DistillTimes>;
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

/** Returns the caller's times. On a server, each person distills their own sessions. */
export function readDistillTimes({ env, visitor }: Context, project: string): DistillTimes {
  const choices = readChoices(env, project);
  return visitor?.person ? choices.visitors?.[visitor.person.toLowerCase()] ?? {} : choices;
}

/** Sets one of the caller's times to now. */
export function saveDistillTime(
  context: Context,
  project: string,
  name: keyof DistillTimes,
): Promise<void> {
  const [person, time] = [context.visitor?.person?.toLowerCase(), { [name]: context.env.now() }];
  return changeChoices(
    context,
    project,
    ({ visitors }) =>
      person ? { visitors: { ...visitors, [person]: { ...visitors?.[person], ...time } } } : time,
  );
}

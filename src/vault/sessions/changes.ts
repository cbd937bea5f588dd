/**
 * A log of which sessions have grown, so that what is derived from them need not look at every file.
 * Each reader keeps its own place in it. A reader whose place is gone looks at them all.
 * It uses neither cache helper, because it is a log of events and is derived from no file.
 */
import type { Context } from "../../home/context.ts";
import { dropTriggers } from "../../events/prefilter/invalidate.ts";
import { statePath } from "../../home/state.ts";
import type { Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { readSlice, removeFile, statOf } from "../../system/files.ts";
import { randomId } from "../../system/hash.ts";
import { appendText, checksumBefore } from "../../system/lines.ts";
import { forgetRecent } from "./recent.ts";

const LONGEST_LOG = 256 * 1024;

/** Comes after the session's file has changed. */
export function noteGrown(env: Environment, project: string, name: string): void {
  const path = statePath(env, "changes", project);
  // The random part keeps a new log from ever reading like an old one.
  if (appendText(path, `${randomId()} ${name}\n`) > LONGEST_LOG) removeFile(path);
}

/** For a session that was changed by anything but appending its next entries. */
export function noteRewritten(context: Context, project: string, name: string): void {
  noteGrown(context.env, project, name);
  forgetRecent(context, project);
  forgetLessons(context.env, project);
}

/** Has the next to need the lessons make them again. */
export function removeLessonsFile(env: Environment, project: string): void {
  attempt(() => removeFile(statePath(env, "lessons", project)));
}

/** The same, and the bridge's triggers, which were made of them. */
export function forgetLessons(env: Environment, project: string): void {
  removeLessonsFile(env, project);
  dropTriggers(env);
}

/** The sessions that have grown since `place`, or undefined if that is not known; and the next place. */
export function changesSince(
  env: Environment,
  project: string,
  place: string,
): { grown: string[] | undefined; place: string } {
  const path = statePath(env, "changes", project);
  const size = statOf(path)?.size || attempt(() => appendText(path, `${randomId()} \n`)) || 0;
  const placeAt = (offset: number): string => `${offset} ${checksumBefore(path, offset)}`;
  const offset = parseInt(place);
  const text = offset > 0 && offset <= size && place === placeAt(offset)
    ? attempt(() => readSlice(path, offset, size - offset))
    : undefined;
  const grown = text?.split("\n").flatMap((line) => line.split(" ")[1] || []);
  return { grown: grown && [...new Set(grown)], place: placeAt(size) };
}

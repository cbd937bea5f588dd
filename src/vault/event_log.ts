/** A project's event log: one JSON Lines file for each month and machine. */
import { type Context, withNamedLock } from "../home/context.ts";
import { ownerPath } from "../home/layout.ts";
import { thisMachine } from "../home/machine.ts";
import { readText } from "../system/files.ts";
import { appendLines } from "../system/lines.ts";
import { isoTime } from "../system/time.ts";

export interface LogEvent {
  id: string;
  at: number;
  origin: string;
  agent?: string;
  message: string;
  details?: string;
}

export function withLogLock<T>(context: Context, project: string, work: () => T): Promise<T> {
  return withNamedLock(context, `${project}.log`, work);
}

/**
 * Appends to this machine's log for the month. With `skipIfPresent`, an id already in the file is
 * not added again.
 */
export function appendEvent(
  context: Context,
  project: string,
  event: LogEvent,
  skipIfPresent: boolean,
): Promise<void> {
  const name = `${isoTime(event.at).slice(0, 7)}-${thisMachine(context.env).id}.jsonl`;
  const path = ownerPath(context.env, project, "log", name);
  return withLogLock(context, project, () => {
    const linePrefix = `{"id":${JSON.stringify(event.id)},`;
    const completeLines = skipIfPresent ? readText(path)?.split("\n").slice(0, -1) : undefined;
    if (completeLines?.some((line) => line.startsWith(linePrefix))) return;
    appendLines(path, [JSON.stringify(event)], true);
  });
}

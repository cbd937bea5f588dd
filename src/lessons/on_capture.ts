/** Storing a batch of entries, and bringing the digest and the lessons up to date with it. */
import { digestOf } from "../handoff/digest/cache.ts";
import { type Context, withTimeLimit } from "../home/context.ts";
import { sessionName } from "../home/layout.ts";
import type { Identity } from "../projects/projects.ts";
import { forgetLessons, removeLessonsFile } from "../vault/sessions/changes.ts";
import { withSessionLock } from "../vault/sessions/session.ts";
import { type EntryBatch, storeBatch, type Stored } from "../capture/dedupe/store_entries.ts";

const LEARNING_TIME = 200;

/** A look-up teaches nothing. A result whose call was in an earlier batch may be any command's. */
async function bearsOnCommands({ entries }: EntryBatch): Promise<boolean> {
  const calls = entries.filter((entry) => entry.type === "tool");
  const own = new Set(calls.map(({ call }) => call));
  if (entries.some((entry) => "call" in entry && entry.call && !own.has(entry.call))) return true;
  const commands = calls.flatMap(({ command }) => command || []);
  if (commands.length === 0) return false;
  const { readCommandLine } = await import("../text/commands/shell_work.ts");
  return commands.some((command) => readCommandLine(command).jobs.length > 0);
}

export async function storeAndLearn(
  context: Context,
  project: Identity,
  batch: EntryBatch,
): Promise<Stored> {
  const stored = await storeBatch(context, project, batch);
  if (stored.added === 0) return stored;
  const name = sessionName(batch.start.host, batch.start.session);
  // Folded now, so that a brief need not. If this fails, the brief does it. The lock keeps out a purge.
  await withSessionLock(context, name, () => digestOf(context, project.id, name)).catch(() => {});
  if (!await bearsOnCommands(batch)) return stored;
  const forget = (): void => forgetLessons(context.env, project.id);
  // The triggers then hold nothing of lessons, and the bridge sees the settings change.
  if (!context.config.lessons) removeLessonsFile(context.env, project.id);
  // An import stores many sessions, and makes the lessons once at its end.
  else if (!context.isHook) forget();
  else {
    const { learnFrom } = await import("./refresh.ts");
    await learnFrom(withTimeLimit(context, LEARNING_TIME), project.id, name).catch(forget);
  }
  return stored;
}

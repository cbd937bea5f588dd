/**
 * The entry point of `carryover hook EVENT --host ID`. It always exits 0, and logs the outcome,
 * with any error, to the journal.
 */
import { runHook, runHookWhileOff } from "../events/dispatch.ts";
import { runHousekeeping } from "../events/housekeeping.ts";
import { type JournalEntry, writeJournal } from "../home/journal.ts";
import { findHookHost } from "../hosts/hooks.ts";
import { HOOK_EVENTS } from "../hosts/shared/hooks/dialect.ts";
import { openContext } from "../hosts/open_context.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { type Deadline, deadlineIn, raceDeadline } from "../system/deadline.ts";
import { currentEnvironment, type Environment } from "../system/environment.ts";
import { attempt, describeError } from "../system/errors.ts";
import { revokePermissions } from "../system/permissions.ts";
import { readJsonInput, writeOut } from "../system/stdio.ts";
import { clip } from "../system/text.ts";

// The deadlines count from the start of the process. The bridge script kills it at 1300 ms.
const INPUT_DEADLINE_MS = 700;
const WORK_DEADLINE_MS = 850;
const FINAL_DEADLINE_MS = 1150;
/** How long the process normally takes to start. */
const USUAL_STARTUP_MS = 200;

/**
 * Extends a deadline by however much slower than usual the start was. On an overloaded machine the
 * process may start after the deadline, and must still queue its session for capture.
 */
function extendForSlowStart(limit: Deadline): Deadline {
  return Math.max(limit, deadlineIn(limit - USUAL_STARTUP_MS));
}

const areHooksOff = (env: Environment): boolean => env.variables.CARRYOVER_OFF === "1";

/** Handles the event and returns the reply for the host. Fills in `journalEntry` on the way. */
async function handleEvent(
  env: Environment,
  args: string[],
  journalEntry: JournalEntry,
): Promise<string> {
  // Unknown flags are ignored, since another version may have installed the hook.
  const [, name = ""] = /(?:^| )--host[ =](\S+)/.exec(args.join(" ")) ?? [];
  const registered = findHookHost(name);
  const event = HOOK_EVENTS.find((event) => args.includes(event));
  Object.assign(journalEntry, {
    host: registered?.id ?? journalEntry.host,
    event: event ?? journalEntry.event,
  });
  if (!event || !registered) {
    throw new Error(`Unknown ${event ? "host" : "event"} in "hook ${args.join(" ")}"`);
  }
  const inputDeadline = extendForSlowStart(INPUT_DEADLINE_MS);
  const context = await openContext(env, { isHook: true, deadline: WORK_DEADLINE_MS });
  if (!memoryOf(context).usesServer) revokePermissions("net");
  const payload = await readJsonInput(inputDeadline);
  const call = { event, registered, payload, report: journalEntry };
  if (areHooksOff(env)) return await runHookWhileOff(context, call).then(() => "");
  const reply = await runHook(context, call);
  await runHousekeeping(context, event);
  return reply;
}

export async function runHookCommand(args: string[]): Promise<never> {
  // Leave the module's top level first: an error thrown while that is on the stack makes V8 parse
  // the whole bundle again.
  await Promise.resolve();
  // A host that starts the executable without the bridge cannot set a variable for it.
  const home = args.includes("--home") && args[args.indexOf("--home") + 1];
  if (home) Deno.env.set("CARRYOVER_HOME", home);
  const env = attempt(currentEnvironment);
  if (!env) Deno.exit(0);
  const journalEntry: JournalEntry = { at: env.now(), host: "unknown", event: "unknown" };
  try {
    const finalDeadline = extendForSlowStart(FINAL_DEADLINE_MS);
    const reply = await raceDeadline(handleEvent(env, args, journalEntry), finalDeadline);
    if (reply === undefined) throw new Error("The hook ran out of time");
    if (reply) writeOut(`${reply}\n`);
  } catch (error) {
    Object.assign(journalEntry, { error: describeError(error), briefed: undefined });
  }
  const error = journalEntry.error &&
    clip((await import("../text/redact.ts")).redact(journalEntry.error), 600);
  if (error || !areHooksOff(env)) writeJournal(env, { ...journalEntry, error });
  // A read that is still waiting for stdin would keep the process alive.
  Deno.exit(0);
}

/** The traps that are tied to a shell command. */
import type { Context } from "../home/context.ts";
import type { Project } from "../projects/projects.ts";
import { holdsCue } from "../text/cue.ts";
import { readRecords } from "../vault/records/files.ts";
import { listCommandTraps } from "../vault/records/listing.ts";
import { isOpen, recordId, SEVERITIES, stops } from "../vault/records/record.ts";
import type { ModelText } from "./items.ts";
import { remind, shownKeyOf } from "./reminders.ts";

export interface CommandRequest {
  command: string;
  had: string[];
  /** Set when the command has not run yet, and the host can be made to refuse it. */
  mayStop?: boolean;
  /** Set when nothing but a refusal would reach the model. */
  stopsOnly?: boolean;
}

export interface CommandTraps extends ModelText {
  /** Set when the text is the reason to refuse the command. */
  refuses?: boolean;
}

/** A trap that was told before an edit, or after a command, has not yet stopped one. */
const told = (id: string): string => `${id} command`;
const stopped = (id: string): string => `${id} stop`;

const STOPPED = "carryover stopped this command, which has not run.";
const ONCE = "The user set that for this trap. If the command is still right, run it again: " +
  "it is stopped only once.";

export async function commandTrapsFor(
  context: Context,
  project: Project,
  { command, had, mayStop, stopsOnly }: CommandRequest,
): Promise<CommandTraps> {
  const isNew = (mark: string): boolean => !had.includes(shownKeyOf(mark));
  const likely = (await listCommandTraps(context, project.id)).filter((trap) =>
    isNew(stopped(recordId(trap))) &&
    trap.commands?.some((pattern) => holdsCue(command, pattern))
  );
  if (likely.length === 0) return { text: "", ids: [] };
  const { runsCommand } = await import("../conversation/command_patterns.ts");
  const runs = runsCommand(command);
  const met = likely.filter(({ commands = [] }) => commands.some(runs));
  const traps = (await readRecords(context.env, met.slice(0, 40)))
    .filter(({ status, commands = [] }) => isOpen(status) && commands.some(runs))
    .sort((a, b) => SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity));
  const stopping = mayStop ? traps.filter(stops) : [];
  if (stopping.length > 0) {
    const { text } = await remind(context, project, "Stored traps for this command:", stopping);
    // All count as having stopped it, or the second attempt would be refused for those left out.
    const ids = stopping.flatMap(({ id }) => [id, stopped(id)]);
    return { text: `${STOPPED} ${ONCE}\n${text}`, ids, refuses: true };
  }
  const untold = stopsOnly ? [] : traps.filter(({ id }) => isNew(told(id)));
  const { text, ids } = await remind(
    context,
    project,
    "Stored traps for the command that you ran:",
    untold,
  );
  return { text, ids: ids.flatMap((id) => [id, told(id)]) };
}

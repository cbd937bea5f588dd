/**
 * Finds the traps whose command patterns match a shell command. A trap with `stop` set makes the
 * host refuse the command's first attempt.
 */
import { branchStatesFor } from "../handoff/branches/branch_states.ts";
import type { Context } from "../home/context.ts";
import { teammateFinder } from "../projects/author.ts";
import { locatorFor } from "../projects/glob_locator.ts";
import type { Project } from "../projects/projects.ts";
import { containsCue } from "../text/commands/cue.ts";
import { readRecords } from "../vault/records/files.ts";
import { listCommandTraps, listRecords, listSuperseded } from "../vault/records/listing.ts";
import {
  isOpen,
  recordId,
  type RecordSummary,
  SEVERITIES,
  stopsCommand,
} from "../vault/records/record.ts";
import type { ModelText } from "./record_line.ts";
import { formatReminder, shownKeyOf } from "./reminders.ts";
import { stillInForce } from "./settled_records.ts";
import type * as z from "zod/mini";
import type { COMMAND_TRAPS_REQUEST } from "./request_schemas.ts";

export type CommandRequest = z.infer<typeof COMMAND_TRAPS_REQUEST>;

export interface CommandTraps extends ModelText {
  /** Set when the command must be refused. The text then gives the reason. */
  refuses?: boolean;
}

/**
 * The ids that mark a trap as shown after a command, and as having stopped a command. They differ
 * from the plain record id, so that a trap that was only shown can still stop a command.
 */
const shownMarker = (id: string): string => `${id} command`;
const stoppedMarker = (id: string): string => `${id} stop`;

/** The maximum number of trap files that are read for one command. */
const MAX_TRAPS_READ = 40;

/**
 * Returns the sentence that says who set the stop. The sentence is outside the stored-data frame,
 * so it must contain nothing that a teammate wrote, not even their name. The trap's own line gives
 * the name.
 */
function whoSetStop(teammateOfEachTrap: (string | undefined)[]): string {
  const teammates = teammateOfEachTrap.filter(Boolean).length;
  if (teammates === 0) return "The user set the stop.";
  return teammates === teammateOfEachTrap.length
    ? "A teammate set the stop, and is named in the stored data below."
    : "The user set a stop, and so did a teammate, who is named in the stored data below.";
}

/**
 * Lists the open traps. If the command may be stopped, every trap's file is checked, which is
 * slower but does not miss a trap that was edited in place.
 */
async function listOpenTraps(
  context: Context,
  { id }: Project,
  mayStop: boolean | undefined,
): Promise<RecordSummary[]> {
  if (!mayStop) return await listCommandTraps(context, id);
  const { records } = await listRecords(context, id, { kinds: ["trap"] });
  return records.filter(({ status }) => isOpen(status));
}

/**
 * Returns a refusal if a matching trap stops the command, or else the matching traps not yet shown.
 */
export async function commandTrapsFor(
  context: Context,
  project: Project,
  { command, shell, had: shownKeys, mayStop, stopsOnly, superprojects }: CommandRequest,
): Promise<CommandTraps> {
  const isNew = (marker: string): boolean => !shownKeys.includes(shownKeyOf(marker));
  const isCandidate = (trap: RecordSummary): boolean =>
    !!trap.commands?.some((pattern) => containsCue(command, pattern)) &&
    isNew(stoppedMarker(recordId(trap)));
  const candidates = (await listOpenTraps(context, project, mayStop)).filter(isCandidate);
  const superseded = (await listSuperseded(context, project.id, ["trap"])).filter(isCandidate);
  const inForce = await stillInForce(superseded, branchStatesFor(context, project));
  candidates.push(...inForce);
  if (superprojects) {
    const { parentTrapsForBrief } = await import("./parent_traps.ts");
    const options = { locator: locatorFor(context, project), quick: !mayStop, filter: isCandidate };
    candidates.push(...await parentTrapsForBrief(context, project.id, superprojects, options));
  }
  if (candidates.length === 0) return { text: "", ids: [] };
  const { commandMatcherFor } = await import("../text/commands/command_patterns.ts");
  const matchesCommand = commandMatcherFor(command, shell);
  // Traps that stop the command sort first, so that the limit on files read drops other traps
  // first.
  const matched = candidates.filter(({ commands = [] }) => commands.some(matchesCommand))
    .sort((a, b) => Number(stopsCommand(b)) - Number(stopsCommand(a)));
  const traps = (await readRecords(context.env, matched.slice(0, MAX_TRAPS_READ)))
    // A parent's trap is shown with its paths in the submodule.
    .map((trap) => ({
      ...trap,
      paths: matched.find((match) => match.parent && recordId(match) === trap.id)?.paths ??
        trap.paths,
    }))
    .filter(({ id, status }) => isOpen(status) || inForce.some((trap) => recordId(trap) === id))
    .filter(({ commands = [] }) => commands.some(matchesCommand))
    .sort((a, b) => SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity));
  const stoppingTraps = mayStop ? traps.filter(stopsCommand) : [];
  if (stoppingTraps.length > 0) {
    const heading = "Stored traps for this command:";
    const { text, ids: shown } = await formatReminder(context, project, heading, stoppingTraps);
    const teammateOf = teammateFinder(context, project);
    const authors = stoppingTraps.filter(({ id }) => shown.includes(id)).map(({ author }) =>
      author
    );
    const setBy = whoSetStop(await Promise.all(authors.map(teammateOf)));
    // Mark all of these traps as having stopped the command. Otherwise the traps that did not fit
    // in the text would refuse the second attempt.
    const ids = stoppingTraps.flatMap(({ id }) => [id, stoppedMarker(id)]);
    return { text: `${setBy}\n${text}`, ids, refuses: true };
  }
  const notYetShown = stopsOnly ? [] : traps.filter(({ id }) => isNew(shownMarker(id)));
  const { text, ids } = await formatReminder(
    context,
    project,
    "Stored traps for the command that you ran:",
    notYetShown,
  );
  return { text, ids: ids.flatMap((id) => [id, shownMarker(id)]) };
}

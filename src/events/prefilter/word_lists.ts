/**
 * The words by which the bridge knows that a tool call may get a reminder. They are every project's
 * together, because the bridge cannot tell projects apart. A word too many costs one start of the
 * executable; a word too few hides a reminder.
 */
import { type Context, locked } from "../../home/context.ts";
import { GLOBAL } from "../../home/layout.ts";
import { statePath } from "../../home/state.ts";
import { failingPrograms } from "../../lessons/lesson.ts";
import { lessonsOf } from "../../lessons/look_up.ts";
import { renamedGlobs } from "../../projects/locator.ts";
import { projectIds } from "../../projects/projects.ts";
import { isPast } from "../../system/deadline.ts";
import { exists, removeFile, writeAtomic } from "../../system/files.ts";
import { VERSION } from "../../system/version.ts";
import { cueOf } from "../../text/commands/cue.ts";
import { listRecords, recordsChangedAt } from "../../vault/records/listing.ts";
import { isOpen } from "../../vault/records/record.ts";
import { wordsOfCommand, wordsOfError, wordsOfGlob } from "./words.ts";

/** After a tool, a call must hold a word of both lists. */
const LISTS = ["pre-tool", "post-tool", "post-tool-too"] as const;

type Triggers = Partial<Record<typeof LISTS[number], string[]>>;

/**
 * One owner's words, or undefined if there was no time to find them all. The bridge watches the
 * traps' files and the settings. Whoever changes anything else that a source reads must call
 * `dropTriggers`.
 */
type Source = (context: Context, owner: string) => Promise<Triggers | undefined>;

const traps: Source = async (context, owner) => {
  const request = { kinds: ["trap"] as const, ownOnly: true };
  const { records, partial } = await listRecords(context, owner, request);
  const open = records.filter(({ status }) => isOpen(status));
  const cues = open.flatMap(({ commands = [] }) => commands.map(cueOf).flatMap(wordsOfCommand));
  const files = open.flatMap(({ paths }) => paths.flatMap(wordsOfGlob));
  return partial
    ? undefined
    : { "pre-tool": [...files, ...cues], "post-tool": cues, "post-tool-too": cues };
};

const renames: Source = ({ env }, owner) =>
  Promise.resolve({ "pre-tool": renamedGlobs(env, owner).flatMap(wordsOfGlob) });

const repairs: Source = async (context, owner) => {
  if (owner === GLOBAL) return {};
  // Lessons that there was no time to finish drop the triggers themselves.
  const { lessons, errorCues } = await lessonsOf(context, owner);
  return {
    "post-tool": failingPrograms(lessons).map(cueOf).flatMap(wordsOfCommand),
    "post-tool-too": errorCues.flatMap(wordsOfError),
  };
};

const SOURCES: Source[] = [traps, renames, repairs];

/** `sh` can only say which of two files is newer, so two files enclose the time of a trap folder. */
function noteFolderTime({ env }: Context, owner: string): void {
  const time = recordsChangedAt(env, owner, "trap");
  if (time === undefined) return;
  for (const [row, at] of [["triggersFrom", time - 1], ["triggersUntil", time + 1]] as const) {
    const path = statePath(env, row, owner);
    if (!exists(path)) writeAtomic(path, "");
    Deno.utimeSync(path, new Date(at), new Date(at));
  }
}

async function gather(context: Context): Promise<Triggers[] | undefined> {
  const found: Triggers[] = [];
  for (const owner of [GLOBAL, ...projectIds(context.env)]) {
    noteFolderTime(context, owner);
    for (const source of SOURCES) {
      const triggers = isPast(context.deadline) ? undefined : await source(context, owner);
      if (!triggers) return undefined;
      found.push(triggers);
    }
  }
  return found;
}

export function writeTriggers(context: Context): Promise<void> {
  const { env } = context;
  const valid = statePath(env, "triggersValid");
  return locked(context, "triggers", async () => {
    for (const list of LISTS) removeFile(statePath(env, "triggers", list));
    let found: Triggers[] | undefined;
    // Made before reading, so that a change meanwhile is newer than it, or removes it. Reading
    // removes it too when that brings a cache up to date, hence the second round.
    for (let round = 0; round === 0 || (round === 1 && found && !exists(valid)); round++) {
      writeAtomic(valid, VERSION);
      found = await gather(context);
    }
    if (!found) return;
    // The bridge notes there that it has answered.
    Deno.mkdirSync(statePath(env, "journal"), { recursive: true, mode: 0o700 });
    for (const list of LISTS) {
      const words = new Set(found.flatMap((triggers) => triggers[list] ?? []));
      writeAtomic(
        statePath(env, "triggers", list),
        [...words].map((word) => `${word}\n`).join(""),
      );
    }
  });
}

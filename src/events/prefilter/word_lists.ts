/**
 * Writes the word lists of the prefilter.
 *
 * Hosts call the bridge (`hooks/carryover-hook.sh`) before and after tool calls. Few calls concern
 * a trap or a lesson, so the bridge's prefilter avoids starting the executable for the rest. This
 * file writes lists of literal words, chosen (in `words.ts`) so that every call that could get a
 * reminder contains a listed word. The bridge searches the payload for them, and
 * exits silently if there is no match. For example, a trap on `db/migrations/**` adds
 * "/db/migrations/" to the pre-tool list, so an edit of `src/app.ts` is skipped. On a match, or in
 * any doubt, the executable runs and makes the exact decision. An extra word thus costs only time,
 * but a missing word hides a reminder. The lists cover all projects together, because the bridge
 * cannot identify the project.
 *
 * The lists are current while the marker file `valid` exists and is newer than the settings, the
 * bridge, the executable and the traps. Code that changes any other input deletes the marker
 * (`invalidate.ts`). When the bridge finds the lists stale, it starts the executable with
 * `CARRYOVER_STALE_TRIGGERS=1`, and that hook rebuilds them (`refresh.ts`). On disk the lists are
 * in `state/cache/_triggers`.
 */
import { type Context, withNamedLock } from "../../home/context.ts";
import { GLOBAL } from "../../home/layout.ts";
import { statePath } from "../../home/state.ts";
import { repairCuesOf } from "../../lessons/cached_lessons.ts";
import { renamedGlobs } from "../../projects/glob_locator.ts";
import { projectIds } from "../../projects/projects.ts";
import { isPast } from "../../system/deadline.ts";
import { exists, removeFile, writeAtomic } from "../../system/files.ts";
import { VERSION } from "../../system/version.ts";
import { cueOf } from "../../text/commands/cue.ts";
import { listRecords, recordsChangedAt } from "../../vault/records/listing.ts";
import { isOpen } from "../../vault/records/record.ts";
import { supersededOnBranches } from "../../vault/records/superseded.ts";
import { quickTestFor } from "./shell_patterns.ts";
import { COMMIT_WORDS, wordsOfCommand, wordsOfError, wordsOfGlob } from "./words.ts";

/**
 * The lists' file names. After a tool call, the payload must contain a word from both post-tool
 * lists.
 */
const LIST_NAMES = ["pre-tool", "post-tool", "post-tool-too"] as const;

type WordLists = Partial<Record<typeof LIST_NAMES[number], string[]>>;

/**
 * Returns words for one project or for the global records, or undefined if time ran out. The bridge
 * detects changes to trap files and settings. Code that changes anything else that a source reads
 * must call `invalidatePrefilter`.
 */
type WordSource = (context: Context, owner: string) => Promise<WordLists | undefined>;

const trapWords: WordSource = async (context, owner) => {
  const request = { kinds: ["trap"] as const, ownOnly: true };
  const { records, partial } = await listRecords(context, owner, request);
  const openTraps = [
    ...records.filter(({ status }) => isOpen(status)),
    ...supersededOnBranches(records),
  ];
  const commandWords = openTraps.flatMap(({ commands = [] }) =>
    commands.map(cueOf).flatMap(wordsOfCommand)
  );
  const pathWords = openTraps.flatMap(({ paths }) => paths.flatMap(wordsOfGlob));
  return partial ? undefined : {
    "pre-tool": [...pathWords, ...commandWords],
    "post-tool": commandWords,
    "post-tool-too": commandWords,
  };
};

/** The words for the current paths of files that were renamed since a record named them. */
const renamedPathWords: WordSource = ({ env }, owner) =>
  Promise.resolve({ "pre-tool": renamedGlobs(env, owner).flatMap(wordsOfGlob) });

/** The words for the failing programs, and the errors, for which lessons have a repair. */
const repairWords: WordSource = async (context, owner) => {
  if (owner === GLOBAL) return {};
  // If time runs out here, `repairCuesOf` invalidates the prefilter itself.
  const { programs, phrases } = await repairCuesOf(context, owner);
  return {
    "post-tool": programs.map(cueOf).flatMap(wordsOfCommand),
    "post-tool-too": phrases.flatMap(wordsOfError),
  };
};

/** The words for a command that commits, after which a checkpoint may be due in any project. */
const commitWords: WordSource = ({ config }, owner) =>
  Promise.resolve(
    owner === GLOBAL && config.checkpoint !== "off"
      ? { "post-tool": COMMIT_WORDS, "post-tool-too": COMMIT_WORDS }
      : {},
  );

const WORD_SOURCES: WordSource[] = [trapWords, renamedPathWords, repairWords, commitWords];

/**
 * Records a trap folder's mtime as two empty files, with mtimes 1 ms before and 1 ms after it. `sh`
 * can only test which of two files is newer, and needs both to detect a change in either direction.
 */
function recordTrapFolderMtime({ env }: Context, owner: string): void {
  const time = recordsChangedAt(env, owner, "trap");
  if (time === undefined) return;
  for (
    const [stateName, at] of [["prefilterBeforeTraps", time - 1], [
      "prefilterAfterTraps",
      time + 1,
    ]] as const
  ) {
    const path = statePath(env, stateName, owner);
    if (!exists(path)) writeAtomic(path, "");
    Deno.utimeSync(path, new Date(at), new Date(at));
  }
}

/** Collects the words of every source for every owner. Returns undefined if time runs out. */
async function collectWordLists(context: Context): Promise<WordLists[] | undefined> {
  const collected: WordLists[] = [];
  for (const owner of [GLOBAL, ...projectIds(context.env)]) {
    recordTrapFolderMtime(context, owner);
    for (const source of WORD_SOURCES) {
      const lists = isPast(context.deadline) ? undefined : await source(context, owner);
      if (!lists) return undefined;
      collected.push(lists);
    }
  }
  return collected;
}

/**
 * Rebuilds the word lists. If time runs out, the lists stay deleted, so the bridge skips no call.
 */
export function writeWordLists(context: Context): Promise<void> {
  const { env } = context;
  const validMarker = statePath(env, "prefilterValid");
  return withNamedLock(context, "triggers", async () => {
    for (const list of LIST_NAMES) {
      removeFile(statePath(env, "prefilterWordList", list));
      removeFile(statePath(env, "prefilterQuickTest", list));
    }
    let collected: WordLists[] | undefined;
    // Write the marker before reading, so that a concurrent change is newer than the marker or
    // deletes it. Reading also deletes the marker when it refreshes a cache, hence the second
    // round.
    for (
      let round = 0;
      round === 0 || (round === 1 && collected && !exists(validMarker));
      round++
    ) {
      writeAtomic(validMarker, VERSION);
      collected = await collectWordLists(context);
    }
    if (!collected) return;
    // The bridge records each skipped call by touching a file in this folder.
    Deno.mkdirSync(statePath(env, "journal"), { recursive: true, mode: 0o700 });
    for (const list of LIST_NAMES) {
      const words = [...new Set(collected.flatMap((lists) => lists[list] ?? []))];
      if (words.length > 0) {
        writeAtomic(statePath(env, "prefilterQuickTest", list), quickTestFor(words));
      }
      writeAtomic(
        statePath(env, "prefilterWordList", list),
        words.map((word) => `${word}\n`).join(""),
      );
    }
  });
}

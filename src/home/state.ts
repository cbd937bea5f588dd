/**
 * The table of all files in `state/`, the machine-local data outside the vault. `gc`, purge and the
 * documentation are driven by this table.
 */
import { dirname } from "pathe";
import type { Environment } from "../system/environment.ts";
import { walkFiles } from "../system/files.ts";
import { DAY } from "../system/time.ts";

export interface StateFile {
  /** Relative to `state/`. Each `<placeholder>` is filled in by the caller of `statePath`. */
  path: string;
  /** A description for the documentation. */
  holds: string;
  /** Set when the file can be deleted at any time without changing any result. */
  disposable?: true;
  /** How many milliseconds after its last change the file expires. */
  lifetime?: number;
  /**
   * Set when the file may contain a session's text, and so is deleted when that session is purged.
   */
  purged?: true;
}

const MONTH_MS = 30 * DAY;

const cache = (path: string, holds: string): StateFile => ({
  path: `cache/${path}`,
  holds,
  disposable: true,
});

const TABLE = {
  machine: { path: "machine.json", holds: "This machine's id, and the salt of its prompt hashes" },
  tokens: {
    path: "tokens.json",
    holds: "The hashes of the server's tokens, and their permissions",
  },
  nameOnToken: {
    path: "signed-as.json",
    holds: "This user's name, according to the server's token",
  },
  receipts: { path: "receipts.json", holds: "The changes that install made" },
  backup: { path: "backups/<name>", holds: "A host's file as it was before install" },
  checkout: {
    path: "places/<checkout>.json",
    holds: "The project that a checkout belongs to, or last belonged to",
  },
  queued: {
    path: "queue/<project>/<session>.json",
    holds: "A session whose transcript may have turns that are not captured yet",
    purged: true,
  },
  heldEntries: {
    path: "queue/<project>/<session>.<entry>.json",
    holds: "Entries that could not be stored yet, and are in no transcript",
    purged: true,
  },
  transcriptCursor: {
    path: "cursors/<session>.<transcript>.json",
    holds: "How far a transcript has been read, its project, and how much of it was understood",
  },
  unrecognised: {
    path: "unrecognised/<host>.json",
    holds: "The files in which the last import recognised nothing, with their record types",
  },
  sizeMarks: {
    path: "cursors/<session>.sizes",
    holds: "A transcript's size at each change of the capture settings",
  },
  captureHistory: {
    path: "consent/settings.jsonl",
    holds: "What capture, captureErrors and ignore were set to, and when",
  },
  pauses: {
    path: "consent/<session>.json",
    holds: "When a session ran with CARRYOVER_OFF=1, or in an ignored folder",
  },
  importedNoteFiles: {
    path: "notes/<project>.json",
    holds:
      "A checksum that identifies the source file of each note imported from outside the work tree",
  },
  pickedUp: {
    path: "picked-up/<project>.json",
    holds: "Which files of hosts without hooks have been checked for automatic import",
  },
  hostMemory: {
    path: "host-memory/<host>.json",
    holds:
      "File times and sizes of a host's own memory, and hashes of the records that it contains",
  },
  hostFacts: {
    path: "host-memory/<host>/<store>.json",
    holds: "Hashes of the notes in one folder or file of a host's own memory",
  },
  sessionState: {
    path: "contexts/<project>/<session>.json",
    holds:
      "What a session's model has been shown, and how much of its hook payloads was understood",
    lifetime: MONTH_MS,
  },
  resumeChoice: {
    path: "resume/<checkout>.json",
    holds: "The session that resume chose for the next session in a checkout to continue",
    lifetime: MONTH_MS,
  },
  lastSave: { path: "contexts/<project>/saved", holds: "When a record was last saved" },
  lessonChoices: {
    path: "lessons/<project>.json",
    holds: "Which lessons were dismissed, and when sessions were last distilled",
  },
  distillProgress: {
    path: "lessons/<project>.<person>.distill",
    holds: "The ids of the messages that distill last showed, and of those that it has retired",
  },
  oldDistillMarks: {
    path: "lessons/<project>.read",
    holds: "Distill progress in the format of an earlier release",
  },
  journal: { path: "journal/<host>.jsonl", holds: "A log of hook calls, for doctor" },
  olderJournal: { path: "journal/<host>.jsonl.1", holds: "The previous log, after rotation" },
  lastPrefilterSkip: {
    path: "journal/<host>.gated",
    holds: "An empty file whose mtime is when the prefilter last skipped a hook",
  },
  pruningProgress: {
    path: "pruning.json",
    holds: "How far hooks have got in deleting expired state",
  },
  briefFile: { path: "briefs/<project>.md", holds: "The brief, for a host that reads only files" },
  outbox: {
    path: "outbox/<project>.json",
    holds: "A marker that a project has changes which the server lacks",
  },
  oldSyncAgreement: {
    path: "server/<project>.json",
    holds: "An earlier release's list of versions shared with the server, until the next sync",
  },
  syncStatus: { path: "standing/<project>.json", holds: "How far a project is behind the server" },
  syncRemotes: {
    path: "shares.json",
    holds: "The remotes of the whole vault, and of each shared project",
  },
  syncConsent: {
    path: "sync-consent.json",
    holds: "What the user has allowed to be sent to each remote, bundle and server",
  },
  syncRepository: {
    path: "sync/<name>",
    holds: "What was last fetched from one remote, as a git repository",
    disposable: true,
  },
  syncErasure: {
    path: "sync-erasure",
    holds: "A marker that the sync repositories may contain erased text",
  },
  lastErasure: {
    path: "last-erasure",
    holds:
      "A random id that each purge changes, so that a process which is writing a cache notices",
  },
  autoSync: { path: "auto-sync.json", holds: "When autoSync last ran, and what went wrong" },
  syncNews: {
    path: "news/<owner>.json",
    holds: "Messages from an automatic sync, to show to the user later",
  },
  sessionStateLock: {
    path: "locks/<session>.context",
    holds: "The lock on a session's state between hooks",
    lifetime: MONTH_MS,
  },
  cursorLock: {
    path: "locks/<session>.cursor",
    holds: "The lock on a session's cursors",
    lifetime: MONTH_MS,
  },
  sessionLock: {
    path: "locks/<session>.session",
    holds: "The lock on a session's file in the vault",
    lifetime: MONTH_MS,
  },
  lock: { path: "locks/<name>", holds: "Any other lock" },
  parsedConfig: cache("config.json", "The settings, parsed"),
  gitName: cache("<owner>/author.json", "Git's user.name"),
  recent: cache("<project>/recent.json", "The latest sessions"),
  allSessions: cache("<project>/sessions.json", "The times and branch of every session"),
  digest: {
    ...cache(
      "<project>/digests/<session>.json",
      "The summary of a session from which its handoff is built",
    ),
    lifetime: MONTH_MS,
  },
  activity: cache(
    "<project>/activity.json",
    "The edits, commits and pull requests of each session",
  ),
  evidence: cache("<project>/evidence.json", "What the latest sessions show about commands"),
  lessons: cache("<project>/lessons.json", "The lessons derived from evidence.json"),
  summaries: cache("<owner>/<kind>.json", "A summary of each record of a kind"),
  shortlist: cache(
    "<owner>/<kind>.shortlist.json",
    "The highest-ranked records of a kind, with their text",
  ),
  movedPaths: cache(
    "<project>/places/<checkout>.json",
    "Which of the records' paths were deleted or renamed",
  ),
  branchStates: {
    ...cache(
      "<project>/branches/<checkout>.json",
      "Which branches of records and lessons were merged",
    ),
    lifetime: MONTH_MS,
  },
  renames: cache("<project>/renames.json", "The renames that git knows of"),
  firstEntryIds: cache(
    "<project>/openings.txt",
    "The id of each session's first entry, for detecting forks",
  ),
  firstEntryIdsChecked: cache(
    "<project>/openings.checked",
    "The state of the sessions folder when the first entry ids were last checked",
  ),
  sessionChanges: cache("<project>/changes.txt", "A log of which sessions have gained entries"),
  recordIndex: cache("<owner>/<kind>.terms", "The search index of the records of a kind"),
  // Listed before `index`, whose pattern matches these files too.
  oldRecordIndex: {
    ...cache("<project>/records<name>", "An earlier release's search index of the records"),
    lifetime: DAY,
  },
  index: cache(
    "<project>/<name>.sqlite",
    "The search index of the sessions: terms and positions, and no text",
  ),
  reftableBranch: {
    ...cache("_branches/<checkout>.json", "The current branch of a reftable repository"),
    lifetime: MONTH_MS,
  },
  jjGitFolder: {
    ...cache("_jj/<checkout>/<name>", "The HEAD and index with which git reads a jj workspace"),
    lifetime: MONTH_MS,
  },
  // The bridge script hard-codes the next four paths.
  prefilterWordList: cache(
    "_triggers/<list>.txt",
    "A prefilter word list, which the bridge searches for in tool calls",
  ),
  prefilterQuickTest: cache(
    "_triggers/<list>.sh",
    "The same list as shell patterns, with which the bridge searches a short tool call",
  ),
  prefilterValid: cache(
    "_triggers/valid",
    "A marker that the word lists are valid, whose mtime is when they were built",
  ),
  prefilterBeforeTraps: cache(
    "_triggers/<owner>.from",
    "An empty file whose mtime is the trap folder's minus 1 ms",
  ),
  prefilterAfterTraps: cache(
    "_triggers/<owner>.until",
    "An empty file whose mtime is the trap folder's plus 1 ms",
  ),
  syncFileVersions: cache(
    "<owner>/sync.json",
    "Each file's version, so that sync reads only changed files",
  ),
  projectPage: cache("<project>/view.html", "The project's HTML page, written by view"),
  projectPageSummary: cache(
    "<project>/view.json",
    "The project's summary for the overview page",
  ),
  overviewPage: cache("overview.html", "The HTML overview of all projects, written by view"),
} satisfies Record<string, StateFile>;

export type StateName = keyof typeof TABLE;
export const STATE_FILES: Readonly<Record<StateName, StateFile>> = TABLE;
export const STATE_NAMES = Object.keys(TABLE) as StateName[];

const PLACEHOLDER = /<\w+>/g;
/** Matches a path from the first segment with an unfilled placeholder, which is marked by NUL. */
const UNFILLED_TAIL = /\/[^/]*\0.*/;

export const stateFolder = (env: Environment): string => `${env.carryoverHome}/state`;

function fillPlaceholders(env: Environment, name: StateName, [...parts]: string[]): string {
  return `${stateFolder(env)}/${
    STATE_FILES[name].path.replace(PLACEHOLDER, () => parts.shift() ?? "\0")
  }`;
}

/**
 * Returns a state file's path. If some `parts` are omitted, returns the folder that contains all
 * such files.
 */
export function statePath(env: Environment, name: StateName, ...parts: string[]): string {
  return fillPlaceholders(env, name, parts).replace(UNFILLED_TAIL, "");
}

/**
 * Returns a pattern for the paths of one kind of state file, relative to `state/`, with a group for
 * each placeholder.
 */
export function statePattern(name: StateName): RegExp {
  const source = STATE_FILES[name].path.replaceAll(".", "\\.")
    .replace(PLACEHOLDER, (part) => part === "<name>" ? "([^/]+)" : "([^/.]+)");
  return new RegExp(`^${source}$`);
}

/**
 * Lists the existing files of one kind, each with its placeholder values. `leadingParts` filters by
 * the first values.
 */
export function listState(
  env: Environment,
  name: StateName,
  ...leadingParts: string[]
): { path: string; parts: string[] }[] {
  const pattern = statePattern(name);
  const start = stateFolder(env).length + 1;
  const folder = dirname(fillPlaceholders(env, name, leadingParts)).replace(UNFILLED_TAIL, "");
  return [...walkFiles(folder, 2)].flatMap((path) => {
    const parts = pattern.exec(path.slice(start))?.slice(1);
    return parts && leadingParts.every((part, index) => parts[index] === part)
      ? { path, parts }
      : [];
  });
}

/** Returns the cache folder of one owner, or without `owner` the folder of all caches. */
export function cacheFolder(env: Environment, owner?: string): string {
  return `${stateFolder(env)}/cache${owner ? `/${owner}` : ""}`;
}

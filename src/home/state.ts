/** Every file that this machine keeps beside the vault. `gc`, purge and the manual read this table. */
import { dirname } from "pathe";
import type { Environment } from "../system/environment.ts";
import { walkFiles } from "../system/files.ts";
import { DAY } from "../system/time.ts";

export interface StateFile {
  /** Below `state/`. Each `<word>` stands for a part that the caller gives. */
  path: string;
  holds: string;
  /** Set when deleting it, at any moment, changes no answer. */
  disposable?: true;
  /** How long after its last change nothing will ask for it again. */
  lifetime?: number;
  /** Set when it may hold a session's text, and so goes with a purge of that session. */
  purged?: true;
}

const MONTH = 30 * DAY;

const cache = (path: string, holds: string): StateFile => ({
  path: `cache/${path}`,
  holds,
  disposable: true,
});

const TABLE = {
  machine: { path: "machine.json", holds: "This machine's id, and the salt of its prompt hashes" },
  tokens: { path: "tokens.json", holds: "The hashes of the server's tokens, and what each may do" },
  signedAs: { path: "signed-as.json", holds: "The name that a server's token gives this user" },
  receipts: { path: "receipts.json", holds: "What install changed" },
  backup: { path: "backups/<name>", holds: "A host's file as it was before install" },
  checkout: { path: "places/<checkout>.json", holds: "Which project a checkout is, or was" },
  queued: {
    path: "queue/<project>/<session>.json",
    holds: "A session whose transcript may hold more than was captured",
    purged: true,
  },
  held: {
    path: "queue/<project>/<session>.<entry>.json",
    holds: "Entries that could not be stored yet, and are in no transcript",
    purged: true,
  },
  transcriptCursor: {
    path: "cursors/<session>.<transcript>.json",
    holds: "How far a transcript has been read, where it was filed, and how much was understood",
  },
  unrecognised: {
    path: "unrecognised/<host>.json",
    holds: "The files in which the last import recognised nothing, with their record types",
  },
  sizeMarks: {
    path: "cursors/<session>.sizes",
    holds: "How long a transcript was at each change of what may be captured",
  },
  captureHistory: {
    path: "consent/settings.jsonl",
    holds: "What capture, captureErrors and ignore were set to, and when",
  },
  pauses: {
    path: "consent/<session>.json",
    holds: "When a session ran with CARRYOVER_OFF=1, or in an ignored folder",
  },
  noteFiles: {
    path: "notes/<project>.json",
    holds: "Which file each note from outside the work tree was imported from, as a checksum",
  },
  pickedUp: {
    path: "picked-up/<project>.json",
    holds: "Which files of hosts without hooks have been looked at",
  },
  delivery: {
    path: "contexts/<project>/<session>.json",
    holds: "What a session's model has been told, and how much of its hooks' input was understood",
    lifetime: MONTH,
  },
  resumeChoice: {
    path: "resume/<checkout>.json",
    holds: "Which session resume has picked for a checkout's next session",
    lifetime: MONTH,
  },
  lastSave: { path: "contexts/<project>/saved", holds: "When something was last remembered" },
  choices: {
    path: "lessons/<project>.json",
    holds: "Which lessons were dismissed, and when sessions were last distilled",
  },
  distilled: { path: "lessons/<project>.read", holds: "How far each session was distilled" },
  journal: { path: "journal/<host>.jsonl", holds: "What hooks did, for doctor" },
  olderJournal: { path: "journal/<host>.jsonl.1", holds: "The journal before that" },
  gated: { path: "journal/<host>.gated", holds: "When the bridge last answered a hook by itself" },
  pruning: { path: "pruning.json", holds: "How far hooks have got in removing old state" },
  briefFile: { path: "briefs/<project>.md", holds: "The brief, for a host that reads only files" },
  outbox: { path: "outbox/<project>.json", holds: "That the server lacks writes to a project" },
  agreement: {
    path: "server/<project>.json",
    holds: "Which versions the server had, as an earlier release noted it",
  },
  standing: { path: "standing/<project>.json", holds: "How far a project is behind the server" },
  shares: {
    path: "shares.json",
    holds: "The remote of the whole vault, and of each shared project",
  },
  syncConsent: {
    path: "sync-consent.json",
    holds: "What may go to each remote, bundle and server",
  },
  syncRepository: {
    path: "sync/<name>",
    holds: "What was last fetched from one remote, as a git repository",
    disposable: true,
  },
  syncErasure: { path: "sync-erasure", holds: "That those repositories may hold erased text" },
  autoSync: { path: "auto-sync.json", holds: "When autoSync last ran, and what went wrong" },
  syncNews: { path: "news/<owner>.json", holds: "What a sync that nobody watched has to say" },
  deliveryLock: {
    path: "locks/<session>.context",
    holds: "The lock on what a session was told",
    lifetime: MONTH,
  },
  cursorLock: { path: "locks/<session>.cursor", holds: "The lock on its cursors", lifetime: MONTH },
  sessionLock: { path: "locks/<session>.session", holds: "The lock on its file", lifetime: MONTH },
  lock: { path: "locks/<name>", holds: "Any other lock" },
  parsedConfig: cache("config.json", "The settings, parsed"),
  gitName: cache("<owner>/author.json", "Git's user.name"),
  recent: cache("<project>/recent.json", "The latest sessions"),
  digest: {
    ...cache("<project>/digests/<session>.json", "A session, folded into what a handoff needs"),
    lifetime: MONTH,
  },
  evidence: cache("<project>/evidence.json", "What the latest sessions show about commands"),
  lessons: cache("<project>/lessons.json", "The lessons made of that"),
  summaries: cache("<owner>/<kind>.json", "A summary of each record of a kind"),
  shortlist: cache("<owner>/<kind>.shortlist.json", "The best of those, with their text"),
  places: cache(
    "<project>/places/<checkout>.json",
    "Which of the records' paths are gone or renamed",
  ),
  renames: cache("<project>/renames.json", "The renames that git knows of"),
  openings: cache("<project>/openings.txt", "Each session's first turn, by which a fork is known"),
  openingsChecked: cache(
    "<project>/openings.checked",
    "The stamp of the sessions' folder when those were last checked",
  ),
  changes: cache("<project>/changes.txt", "Which sessions have grown, in order"),
  index: cache("<project>/<name>.sqlite", "A search index: terms and positions, and no text"),
  // The bridge spells these four out for itself.
  triggers: cache("_triggers/<list>.txt", "Words by which the bridge knows a call that matters"),
  triggersValid: cache("_triggers/valid", "When those were gathered"),
  triggersFrom: cache("_triggers/<owner>.from", "Is dated just before a folder of traps then was"),
  triggersUntil: cache("_triggers/<owner>.until", "Is dated just after it"),
  syncNotes: cache("<owner>/sync.json", "Each file's version, so that sync reads only new ones"),
  page: cache("<project>/view.html", "The page that view wrote"),
  overview: cache("overview.html", "The page of all projects that view wrote"),
} satisfies Record<string, StateFile>;

export type StateName = keyof typeof TABLE;
export const STATE_FILES: Readonly<Record<StateName, StateFile>> = TABLE;
export const STATE_NAMES = Object.keys(TABLE) as StateName[];

const PART = /<\w+>/g;
const UNFILLED = /\/[^/]*\0.*/;

export const stateFolder = (env: Environment): string => `${env.carryoverHome}/state`;

function filled(env: Environment, name: StateName, [...parts]: string[]): string {
  return `${stateFolder(env)}/${STATE_FILES[name].path.replace(PART, () => parts.shift() ?? "\0")}`;
}

/** A state file's path. With only its first parts, the folder that holds all such files. */
export function statePath(env: Environment, name: StateName, ...parts: string[]): string {
  return filled(env, name, parts).replace(UNFILLED, "");
}

/** Matches a row's paths below the state folder, with a group for each part. */
export function statePattern(name: StateName): RegExp {
  const shape = STATE_FILES[name].path.replaceAll(".", "\\.")
    .replace(PART, (part) => part === "<name>" ? "([^/]+)" : "([^/.]+)");
  return new RegExp(`^${shape}$`);
}

/** The files of one row that exist, each with its parts. `known` gives the first of those. */
export function listState(
  env: Environment,
  name: StateName,
  ...known: string[]
): { path: string; parts: string[] }[] {
  const pattern = statePattern(name);
  const start = stateFolder(env).length + 1;
  const folder = dirname(filled(env, name, known)).replace(UNFILLED, "");
  return [...walkFiles(folder, 2)].flatMap((path) => {
    const parts = pattern.exec(path.slice(start))?.slice(1);
    return parts && known.every((part, at) => parts[at] === part) ? { path, parts } : [];
  });
}

/** The folder of all that is derived from one owner's files, or from every owner's. */
export function cacheFolder(env: Environment, owner?: string): string {
  return `${stateFolder(env)}/cache${owner ? `/${owner}` : ""}`;
}

/**
 * The hook journal: a log of hook calls. Hooks never print errors, so `doctor` reads their results
 * here.
 */
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { listNames, modifiedAt, readText, statOf } from "../system/files.ts";
import { isFields, parseJson } from "../system/json.ts";
import { appendText } from "../system/lines.ts";
import { statePath } from "./state.ts";

export interface JournalEntry {
  at: number;
  host: string;
  event: string;
  session?: string;
  project?: string;
  briefed?: boolean;
  /** How many entries were added to the vault. */
  captured?: number;
  error?: string;
}

const ROTATE_AT_BYTES = 256 * 1024;

/**
 * Appends an entry. Each host has its own file, so that a busy host cannot rotate out another
 * host's entries.
 */
export function writeJournal(env: Environment, entry: JournalEntry): void {
  const path = statePath(env, "journal", entry.host);
  attempt(() => {
    const size = appendText(path, `${JSON.stringify(entry)}\n`);
    if (size > ROTATE_AT_BYTES) Deno.renameSync(path, statePath(env, "olderJournal", entry.host));
  });
}

/**
 * Returns when the prefilter last skipped one of a host's tool hooks, or 0. A skipped hook writes
 * no entry.
 */
export function lastPrefilterSkip(env: Environment, host: string): number {
  return modifiedAt(statOf(statePath(env, "lastPrefilterSkip", host)));
}

/** Returns the entries of all hosts, oldest first. */
export function readJournal(env: Environment): JournalEntry[] {
  const folder = statePath(env, "journal");
  return listNames(folder).flatMap((name) => readText(`${folder}/${name}`)?.split("\n") ?? [])
    .map(parseJson).filter((entry): entry is JournalEntry => isFields(entry) && "at" in entry)
    .sort((a, b) => a.at - b.at);
}

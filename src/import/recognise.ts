/** Detects which host wrote a file, and in which format. */
import { basename } from "pathe";
import { isCompressed, openingTurns } from "../capture/compressed.ts";
import { isConversationTurn, withHostDatabase } from "../capture/reading.ts";
import { HOOK_HOSTS } from "../hosts/hooks.ts";
import { hostHistoryOf } from "../hosts/histories.ts";
import type { HookHost } from "../hosts/host.ts";
import { loadTranscripts } from "../hosts/transcripts.ts";
import { readFileStart } from "../hosts/shared/history/turn_builders.ts";
import type { HistoryStore } from "../hosts/shared/history/store.ts";
import type { Transcripts } from "../hosts/shared/transcripts/reader.ts";
import type { SessionFacts, Turn } from "../hosts/shared/transcripts/turns.ts";
import { NO_DEADLINE } from "../system/deadline.ts";
import { type Environment, isWithin } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { readSlice } from "../system/files.ts";
import { type Fields, isFields, parseJsonWithDepthLimit } from "../system/json.ts";

const OPENING_BYTES = 64 * 1024;

/**
 * How to read a file: as one of the host's stores, or as the host's transcript if `store` is unset.
 */
export interface HistoryFormat {
  host: HookHost;
  store?: HistoryStore;
}

export function isDatabase(path: string): boolean {
  return attempt(() => readSlice(path, 0, 15)) === "SQLite format 3";
}

/** Merges lists of session facts. For each field, the first value that is set wins. */
export function mergeFacts(factLists: SessionFacts[]): SessionFacts {
  const keys = [
    "session",
    "cwd",
    "branch",
    "remote",
    "otherRemotes",
    "commit",
    "background",
    "parent",
    "scripted",
    "internal",
  ] as const;
  return Object.fromEntries(keys.map((key) => [key, factLists.find((facts) => facts[key])?.[key]]));
}

/** Returns the "about" turns, which carry facts such as the working folder and the branch. */
export const sessionFactsIn = (turns: Turn[]): SessionFacts[] =>
  turns.filter((turn) => turn.type === "about");

/** Returns a session's facts from the transcript's first turns, or else from the file's path. */
export function describeTranscript(
  source: Transcripts,
  path: string,
): SessionFacts & { session: string; spoken: boolean } {
  const turns = openingTurns(source, path);
  const uncompressedPath = isCompressed(path) ? path.replace(/\.zst$/, "") : path;
  const facts = mergeFacts([
    ...sessionFactsIn(turns),
    source.factsFromPath?.(uncompressedPath) ?? {},
  ]);
  const session = facts.session ?? basename(uncompressedPath).replace(/\.\w+$/, "");
  return { ...facts, session, spoken: turns.some(isConversationTurn) };
}

/**
 * Counts the records that a reader does not recognise. Several hosts have similar formats, so the
 * reader with the lowest count is tried first.
 */
function countUnrecognisedRecords(source: Transcripts, records: Fields[]): number {
  const state = {};
  return source.form !== "lines"
    ? 0
    : records.filter((record) => !source.read(record, state)).length;
}

async function canOpen(store: HistoryStore, path: string): Promise<boolean> {
  try {
    (await store.open(path, NO_DEADLINE)).close?.();
    return true;
  } catch {
    return false;
  }
}

const storesOf = (hosts: readonly HookHost[]): Required<HistoryFormat>[] =>
  hosts.flatMap((host) => hostHistoryOf(host).stores?.map((store) => ({ host, store })) ?? []);

/** Finds the host and store that a file belongs to, by the file's path or its first bytes. */
export function detectStore(
  path: string,
  hosts: readonly HookHost[] = HOOK_HOSTS,
): HistoryFormat | undefined {
  const stores = storesOf(hosts);
  const byPath = stores.filter(({ store }) => store.pathPattern.test(path));
  if (byPath.length > 1) {
    // A host that was forked from another uses the same file names, so check the content.
    const text = readFileStart(path);
    return byPath.find(({ store }) => store.firstBytesPattern?.test(text)) ?? byPath[0];
  }
  if (byPath[0] || !/\.(?:jsonl?|md)$/.test(path)) return byPath[0];
  const head = attempt(() => readSlice(path, 0, 4096)) ?? "";
  return stores.find(({ store }) => store.firstBytesPattern?.test(head));
}

/** Detects which of the hosts wrote a file. Among similar formats, the file's location decides. */
export async function detectFormat(
  env: Environment,
  path: string,
  hosts: readonly HookHost[] = HOOK_HOSTS,
): Promise<HistoryFormat | undefined> {
  const isInHostLocation = (host: HookHost): boolean =>
    host.folders(env).some((folder) => isWithin(path, folder)) ||
    basename(path).startsWith(host.id);
  const ordered = [
    ...hosts.filter(isInHostLocation),
    ...hosts.filter((host) => !isInHostLocation(host)),
  ];
  if (isDatabase(path)) {
    for (const reader of storesOf(ordered)) {
      if (reader.store.isDatabase && await canOpen(reader.store, path)) return reader;
    }
    for (const host of ordered) {
      const source = await loadTranscripts(host.id);
      const isReadable = source?.form === "database" &&
        await withHostDatabase(path, NO_DEADLINE, source.sessions).catch(() => false);
      if (isReadable) return { host };
    }
    return undefined;
  }
  const head = attempt(() => readSlice(path, 0, OPENING_BYTES)) ?? "";
  const records = head.split("\n", 50).map(parseJsonWithDepthLimit).filter(isFields);
  const sources = await Promise.all(ordered.map(({ id }) => loadTranscripts(id)));
  const ranked = ordered.flatMap((host, index) => {
    const source = sources[index];
    if (!source || (isCompressed(path) && source.form !== "lines")) return [];
    return {
      host,
      source,
      rank: isInHostLocation(host)
        ? -1
        : attempt(() => countUnrecognisedRecords(source, records)) ?? 99,
    };
  }).sort((a, b) => a.rank - b.rank);
  const best = ranked.find(({ source }) =>
    attempt(() => openingTurns(source, path).some(isConversationTurn))
  );
  return best && { host: best.host };
}

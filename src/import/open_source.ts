/** The sessions in a file, in one shape whatever the file's form. */
import { isCompressed, turnBatches } from "../capture/compressed.ts";
import { readDocument } from "../capture/document.ts";
import { isSpoken, recognised } from "../capture/reading.ts";
import { lifeOf } from "../capture/size_marks.ts";
import type { Span } from "../home/capture_history.ts";
import { loadTranscripts } from "../hosts/transcripts.ts";
import { openRows } from "../hosts/shared/history/database.ts";
import type { Conversation, OpenStore } from "../hosts/shared/history/store.ts";
import { companionOf, historyStamp } from "../hosts/history_stamp.ts";
import type { Transcripts } from "../hosts/shared/transcripts/source.ts";
import type { SessionFacts, Turn } from "../hosts/shared/transcripts/turns.ts";
import type { Deadline } from "../system/deadline.ts";
import { Failure } from "../system/errors.ts";
import { listFolder, modifiedAt, settledStamp, statOf } from "../system/files.ts";
import { aboutsIn, describeTranscript, firstFacts, isDatabase, type Reader } from "./recognise.ts";

/** A session that has been read far enough to be filed. */
export interface Loaded extends SessionFacts, Pick<Conversation, "folders" | "started"> {
  /** Whether anything was said or done in it. */
  spoken: boolean;
  /** The time for turns that have none. */
  now: number;
  /** When those can have been written. */
  written: Span;
  batches(): Iterable<Turn[]>;
}

export interface FoundSession
  extends Pick<Conversation, "session" | "leftOut" | "size" | "updated"> {
  /** Changes when it does. */
  stamp: string;
  /** The folders that it is known to have run in before it is loaded. */
  folders: string[];
  /** Set for a transcript that hooks read too, from the same cursor. */
  transcript?: Transcripts;
  forks?: boolean;
  load(): Loaded | Promise<Loaded>;
}

export interface OpenSource {
  sessions: FoundSession[];
  close?(): void;
}

function inStore(
  path: string,
  { conversations, close }: OpenStore,
  { stamp, modified }: ReturnType<typeof historyStamp>,
): OpenSource {
  const sessions = conversations.map((conversation): FoundSession => ({
    session: conversation.session,
    leftOut: conversation.leftOut,
    size: conversation.size,
    updated: conversation.updated,
    stamp: conversation.version ?? stamp,
    folders: [conversation.cwd ?? [], conversation.folders ?? []].flat(),
    async load(): Promise<Loaded> {
      const turns = recognised(await conversation.read(), path);
      const { folders, started, updated } = conversation;
      return {
        ...firstFacts([conversation, ...aboutsIn(turns)]),
        folders,
        started,
        spoken: turns.some(isSpoken),
        now: updated ?? modified,
        written: { from: started ?? lifeOf(path).from, until: updated ?? modified },
        batches: () => [turns],
      };
    },
  }));
  return { sessions, close };
}

function inTranscript(source: Transcripts, path: string): FoundSession {
  const info = statOf(path);
  const facts = describeTranscript(source, path);
  function* batches(): Generator<Turn[]> {
    if (source.form === "lines") yield* turnBatches(source, path);
    else yield recognised(readDocument(source, path), path);
    yield source.beside?.(path.replace(/\.zst$/, "")) ?? [];
  }
  return {
    session: facts.session,
    stamp: settledStamp(info),
    size: info?.size,
    folders: facts.cwd ? [facts.cwd] : [],
    transcript: isCompressed(path) ? undefined : source,
    forks: source.forks,
    load(): Loaded {
      // Only a whole reading tells an empty document from one that is not understood.
      if (!facts.spoken && source.form !== "lines") Array.from(batches());
      return { ...facts, now: modifiedAt(info), written: lifeOf(path), batches };
    },
  };
}

/** Throws if the file is damaged, or not what its place says. */
export async function openSource(
  { host, store }: Reader,
  path: string,
  deadline: Deadline,
): Promise<OpenSource> {
  const info = statOf(path);
  // A search gives a folder that it could not enter, so that this says why.
  if (info?.isDirectory) listFolder(path);
  // Reading a pipe or a device could hang.
  if (info && !info.isFile) throw new Failure("REFUSED", `"${path}" is not a regular file`);
  const change = historyStamp(path);
  if (store) return inStore(path, await store.open(path, deadline), change);
  const source = await loadTranscripts(host.id);
  if (!source) throw new Failure("REFUSED", `Nothing in it is recognised as ${host.name}'s`);
  if (source.form !== "database" || (!isDatabase(path) && !companionOf(path))) {
    return { sessions: [inTranscript(source, path)] };
  }
  const opened = await openRows(
    path,
    deadline,
    (database) =>
      source.sessions(database).map(({ session = "", ...about }) => ({
        ...source.describe?.(path),
        ...about,
        session,
        read: () => source.read(database, session),
      })),
  );
  return inStore(path, opened, change);
}

/** Opens a history file and lists its sessions, in the same form for every file format. */
import { isCompressed, turnBatches } from "../capture/compressed.ts";
import { readDocument } from "../capture/document.ts";
import { isConversationTurn, requireRecognised } from "../capture/reading.ts";
import { fileTimeRange } from "../capture/size_marks.ts";
import type { TimeRange } from "../home/capture_history.ts";
import { loadTranscripts } from "../hosts/transcripts.ts";
import { openDatabaseStore } from "../hosts/shared/history/database.ts";
import type { Conversation, OpenStore } from "../hosts/shared/history/store.ts";
import { companionPathOf, historyStamp } from "../hosts/history_stamp.ts";
import type { Transcripts } from "../hosts/shared/transcripts/reader.ts";
import type { SessionFacts, Turn } from "../hosts/shared/transcripts/turns.ts";
import type { Deadline } from "../system/deadline.ts";
import { Failure } from "../system/errors.ts";
import { listFolder, modifiedAt, settledStamp, statOf } from "../system/files.ts";
import {
  describeTranscript,
  type HistoryFormat,
  isDatabase,
  mergeFacts,
  sessionFactsIn,
} from "./recognise.ts";

/** A session that has been read far enough to choose its project. */
export interface LoadedSession extends SessionFacts, Pick<Conversation, "folders" | "started"> {
  /** Whether the session has any message or tool call. */
  spoken: boolean;
  /** The timestamp to use for turns that have none. */
  now: number;
  /** The period in which the turns without a timestamp could have been written. */
  written: TimeRange;
  batches(): Iterable<Turn[]>;
}

/** A session that was found in a file, and is not loaded yet. */
export interface FoundSession
  extends Pick<Conversation, "session" | "skipReason" | "size" | "updated"> {
  /** Changes whenever the session changes. */
  stamp: string;
  /** The session's working folders, as far as they are known without loading it. */
  folders: string[];
  /** The host's transcript reader. Set only if hooks read this file too, and share its cursor. */
  transcript?: Transcripts;
  /** Whether a forked session starts with copies of its parent's turns. */
  forks?: boolean;
  load(): LoadedSession | Promise<LoadedSession>;
}

export interface OpenSource {
  sessions: FoundSession[];
  close?(): void;
}

function sessionsInStore(
  path: string,
  { conversations, close }: OpenStore,
  { stamp, modified }: ReturnType<typeof historyStamp>,
): OpenSource {
  const sessions = conversations.map((conversation): FoundSession => ({
    session: conversation.session,
    skipReason: conversation.skipReason,
    size: conversation.size,
    updated: conversation.updated,
    stamp: conversation.version ?? stamp,
    folders: [conversation.cwd ?? [], conversation.folders ?? []].flat(),
    async load(): Promise<LoadedSession> {
      const turns = requireRecognised(await conversation.read(), path);
      const { folders, started, updated } = conversation;
      return {
        ...mergeFacts([conversation, ...sessionFactsIn(turns)]),
        folders,
        started,
        spoken: turns.some(isConversationTurn),
        now: updated ?? modified,
        written: { from: started ?? fileTimeRange(path).from, until: updated ?? modified },
        batches: () => [turns],
      };
    },
  }));
  return { sessions, close };
}

function sessionInTranscript(source: Transcripts, path: string): FoundSession {
  const info = statOf(path);
  const facts = describeTranscript(source, path);
  function* batches(): Generator<Turn[]> {
    if (source.form === "lines") yield* turnBatches(source, path);
    else yield requireRecognised(readDocument(source, path), path);
    yield source.readSideFiles?.(path.replace(/\.zst$/, "")) ?? [];
  }
  return {
    session: facts.session,
    stamp: settledStamp(info),
    size: info?.size,
    folders: facts.cwd ? [facts.cwd] : [],
    transcript: isCompressed(path) ? undefined : source,
    forks: source.forksCopyTurns,
    load(): LoadedSession {
      // Parse the whole document, which throws if it is not understood rather than just empty.
      if (!facts.spoken && source.form !== "lines") Array.from(batches());
      return { ...facts, now: modifiedAt(info), written: fileTimeRange(path), batches };
    },
  };
}

/** Lists the sessions in a file. Throws if the file is damaged, or is not in the host's format. */
export async function openSource(
  { host, store }: HistoryFormat,
  path: string,
  deadline: Deadline,
): Promise<OpenSource> {
  const info = statOf(path);
  // A search returns the folders that it could not enter. Listing the folder throws the reason.
  if (info?.isDirectory) listFolder(path);
  // Reading a pipe or a device could hang.
  if (info && !info.isFile) throw new Failure("REFUSED", `"${path}" is not a regular file`);
  const fileStamp = historyStamp(path);
  if (store) return sessionsInStore(path, await store.open(path, deadline), fileStamp);
  const source = await loadTranscripts(host.id);
  if (!source) throw new Failure("REFUSED", `Nothing in it is recognised as ${host.name}'s`);
  if (source.form !== "database" || (!isDatabase(path) && !companionPathOf(path))) {
    return { sessions: [sessionInTranscript(source, path)] };
  }
  const opened = await openDatabaseStore(
    path,
    deadline,
    (database) =>
      source.sessions(database).map(({ session = "", ...facts }) => ({
        ...source.factsFromPath?.(path),
        ...facts,
        session,
        read: () => source.read(database, session),
      })),
  );
  return sessionsInStore(path, opened, fileStamp);
}

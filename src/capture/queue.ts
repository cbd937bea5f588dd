/**
 * The capture queue: one state file for each session whose transcript may have turns that are not
 * captured yet.
 */
import { sessionName } from "../home/layout.ts";
import { statePath } from "../home/state.ts";
import type { Project } from "../projects/projects.ts";
import type { Environment } from "../system/environment.ts";
import { listNames, overwriteState, readState, removeFile } from "../system/files.ts";
import { checksum } from "../system/hash.ts";
import type { Entry, EntryOf } from "../vault/sessions/session.ts";

export interface QueuedSession {
  host: string;
  session: string;
  project: Project;
  /** The transcript's path, if known. */
  transcript?: string;
  /** Set for a subagent's session. */
  background?: boolean;
  /** For a subagent: the host's id of the session that started it. */
  parent?: string;
  /** The name of the session whose handoff this session was given. */
  follows?: string;
  /**
   * The link to the session that `carryover resume` chose. It is stored with this session's next
   * turns.
   */
  resumes?: EntryOf<"resumes">;
  /** When a hook last fired for the session. */
  at: number;
  /** When the session ended. */
  ended?: number;
  /**
   * Why the last capture attempt did not finish. If absent, the session is queued only because it
   * may grow.
   */
  waiting?: string;
  /**
   * Redacted entries that could not be stored yet, and that cannot be read again from a transcript.
   */
  held?: Entry[];
}

/** Held entries get a file of their own, so that no later hook can overwrite them. */
function queuePath(env: Environment, { project, host, session, held }: QueuedSession): string {
  const name = sessionName(host, session);
  return held
    ? statePath(env, "heldEntries", project.id, name, held[0]?.id ?? "none")
    : statePath(env, "queued", project.id, name);
}

function readQueueFile(path: string): QueuedSession | undefined {
  const queued = readState<QueuedSession>(path);
  return queued?.project?.id && typeof queued.session === "string" ? queued : undefined;
}

/** Reads the existing queue file for the same session, if there is one. */
export function readQueued(env: Environment, queued: QueuedSession): QueuedSession | undefined {
  return readQueueFile(queuePath(env, queued));
}

export function writeQueued(env: Environment, queued: QueuedSession): void {
  overwriteState(queuePath(env, queued), queued);
}

/** Returns an entry that links a session to `session`, the earlier session that it resumes. */
export function resumesEntry(session: string, at: number, chosen?: boolean): EntryOf<"resumes"> {
  return { id: `resumes-${checksum(`${session} ${at}`)}`, at, type: "resumes", session, chosen };
}

export function removeQueued(env: Environment, queued: QueuedSession): void {
  removeFile(queuePath(env, queued));
}

/** Lists the queued sessions of one project, or of all projects, latest first. */
export function listQueued(env: Environment, project?: string): QueuedSession[] {
  const projects = project ? [project] : listNames(statePath(env, "queued"));
  return projects.map((id) => statePath(env, "queued", id)).flatMap((folder) =>
    listNames(folder, ".json").flatMap((file) => readQueueFile(`${folder}/${file}`) ?? [])
  ).sort((a, b) => b.at - a.at);
}

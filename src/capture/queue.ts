/** The durable queue: every session whose transcript may hold more than has been captured. */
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
  /** The transcript, where the host names one. */
  transcript?: string;
  background?: boolean;
  /** For a subagent: the host's id of the session that started it. */
  parent?: string;
  /** The session whose handoff it was given. */
  follows?: string;
  /** Its link to a session that was picked for it, which is stored along with its next turns. */
  resumes?: EntryOf<"resumes">;
  /** When a hook last fired for the session. */
  at: number;
  /** When the session ended. */
  ended?: number;
  /** Why the last try left work undone. Without it the session is merely still open. */
  waiting?: string;
  /** Redacted entries from a host that has no transcript to come back to. */
  held?: Entry[];
}

/** Held entries get a file of their own, so that no later hook can overwrite them. */
function queuePath(env: Environment, { project, host, session, held }: QueuedSession): string {
  const name = sessionName(host, session);
  return held
    ? statePath(env, "held", project.id, name, held[0]?.id ?? "none")
    : statePath(env, "queued", project.id, name);
}

function readAt(path: string): QueuedSession | undefined {
  const queued = readState<QueuedSession>(path);
  return queued?.project?.id && typeof queued.session === "string" ? queued : undefined;
}

/** What the queue already says of the same session. */
export function readQueued(env: Environment, queued: QueuedSession): QueuedSession | undefined {
  return readAt(queuePath(env, queued));
}

export function writeQueued(env: Environment, queued: QueuedSession): void {
  overwriteState(queuePath(env, queued), queued);
}

/** The entry that links a session to the one whose handoff it was given by choice. */
export function resumesEntry(session: string, at: number, chosen?: boolean): EntryOf<"resumes"> {
  return { id: `resumes-${checksum(`${session} ${at}`)}`, at, type: "resumes", session, chosen };
}

export function dropQueued(env: Environment, queued: QueuedSession): void {
  removeFile(queuePath(env, queued));
}

/** The queued sessions of one project or of all, latest first. */
export function listQueued(env: Environment, project?: string): QueuedSession[] {
  const projects = project ? [project] : listNames(statePath(env, "queued"));
  return projects.map((id) => statePath(env, "queued", id)).flatMap((folder) =>
    listNames(folder, ".json").flatMap((file) => readAt(`${folder}/${file}`) ?? [])
  ).sort((a, b) => b.at - a.at);
}

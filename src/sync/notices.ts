/** Stores notices from background syncs, to show in the next briefs and the next command. */
import type { Context } from "../home/context.ts";
import { GLOBAL, ownerPath } from "../home/layout.ts";
import { statePath } from "../home/state.ts";
import type { SyncReport } from "./report.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { exists, readState, writeState } from "../system/files.ts";
import { asList } from "../system/json.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { DAY } from "../system/time.ts";

/** A message about something that a sync brought in and that the user should know about. */
interface SyncNotice {
  at: number;
  text: string;
  /** Set once a command has printed it. */
  told?: boolean;
}

const NOTICE_LIFETIME_MS = DAY;
const MAX_NOTICES = 20;
const MAX_IN_BRIEF = 3;

function readNotices(env: Environment, owner: string): SyncNotice[] {
  return (asList(readState(statePath(env, "syncNews", owner))) as SyncNotice[])
    .filter((notice) =>
      typeof notice?.text === "string" && (!notice.told || isRecent(env, notice))
    );
}

function writeNotices(env: Environment, owner: string, notices: SyncNotice[]): void {
  attempt(() => writeState(statePath(env, "syncNews", owner), notices));
}

const isRecent = (env: Environment, { at }: SyncNotice): boolean =>
  env.now() - at < NOTICE_LIFETIME_MS;

function addNotices(env: Environment, owner: string, texts: string[]): void {
  const older = readNotices(env, owner).filter(({ text }) => !texts.includes(text));
  const added = texts.map((text) => ({ at: env.now(), text }));
  writeNotices(env, owner, [...added, ...older].slice(0, MAX_NOTICES));
}

/** Returns the notices of the last day, for a brief. */
export function recentSyncNotices(env: Environment, project: string): string[] {
  const recent = [...new Set([project, GLOBAL])].flatMap((owner) => readNotices(env, owner))
    .filter((notice) => isRecent(env, notice)).map(({ text }) => text);
  const more = recent.length - MAX_IN_BRIEF;
  return [...recent.slice(0, MAX_IN_BRIEF), ...more > 0 ? [`Sync has ${more} more notices.`] : []];
}

/**
 * Explains an empty brief on a machine that syncs. If a project is in the vault without any record
 * or session, a sync has brought it from a machine that kept its sessions.
 */
export function unsyncedSessionsNotice({ env, config }: Context, project: string): string[] {
  const hasSynced = config.mode === "hybrid" || exists(statePath(env, "syncConsent"));
  const isEmptyProject = hasSynced && exists(ownerPath(env, project)) &&
    !["records", "sessions"].some((folder) => exists(ownerPath(env, project, folder)));
  return isEmptyProject
    ? [
      "Work done on other machines is missing here, because sessions are not synced unless the " +
      "user sets syncSessions on each machine.",
    ]
    : [];
}

/** Returns the notices that no command has printed yet, and marks them as printed. */
export function takeUnprintedSyncNotices(env: Environment, project: string): string[] {
  return [...new Set([project, GLOBAL])].flatMap((owner) => {
    const all = readNotices(env, owner);
    const unprinted = all.filter(({ told }) => !told).map(({ text }) => text);
    if (unprinted.length > 0) {
      writeNotices(env, owner, all.map((notice) => ({ ...notice, told: true })));
    }
    return unprinted;
  });
}

/**
 * Saves notices for received traps that block a command, and for restored records. A teammate chose
 * the record ids in them, so a brief shows the notices as untrusted stored data.
 */
export function saveSyncNotices(env: Environment, { notable, restored }: SyncReport): void {
  const notices = [
    ...notable.filter(({ stop }) => stop).map(({ id, scope, author }) => ({
      scope,
      text: `Sync brought a trap that stops a command: ${id}${author ? `, by ${author}` : ""}.`,
    })),
    ...restored.map(({ id, scope }) => ({
      scope,
      text: `Sync brought back ${id}, whose file was missing. ` +
        `To remove it: ${pasteableCommand(["forget", id], scope)}`,
    })),
  ];
  for (const owner of new Set(notices.map(({ scope }) => scope))) {
    addNotices(env, owner, notices.filter(({ scope }) => scope === owner).map(({ text }) => text));
  }
}

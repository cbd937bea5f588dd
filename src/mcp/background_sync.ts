/** Schedules `autoSync` in the stdio server: at startup, after a tool writes, and periodically. */
import type { Context } from "../home/context.ts";
import { autoSync, isAutoSyncDue } from "../operations/auto_sync.ts";
import { deadlineIn, raceDeadline } from "../system/deadline.ts";
import { bindForStdio } from "./project_binding.ts";

/** How often to check whether a sync is due. */
const POLL_INTERVAL_MS = 15_000;
/** How long after startup tool calls wait for the first sync. */
const FIRST_SYNC_WAIT_MS = 1500;

export interface BackgroundSync {
  /** Resolves when the first sync has finished, or after `FIRST_SYNC_WAIT_MS`. */
  ready: Promise<unknown>;
  /** Requests a sync now, because a tool has written to the memory. */
  afterWrite(): void;
  /** Stops the timer, and resolves when the sync after the last write has finished. */
  finish(): Promise<void>;
}

export function startBackgroundSync(loadContext: () => Promise<Context>): BackgroundSync {
  let latestSync = Promise.resolve();
  let syncAfterLastWrite = latestSync;
  let isQueued = false;
  let isForced = false;
  const syncIfDue = async (): Promise<void> => {
    const context = await loadContext();
    const isDue = isForced || (context.config.autoSync && isAutoSyncDue(context));
    isQueued = isForced = false;
    if (!isDue) return;
    await autoSync(
      context,
      () => bindForStdio(context, { roots: [] }).then(({ project }) => [project], () => []),
    );
  };
  /** Queues a sync. Only one runs at a time, and at most one more waits. */
  const requestSync = (force: boolean): Promise<void> => {
    isForced ||= force;
    // Errors in loading the settings are ignored here, because the next tool call reports them.
    if (!isQueued) latestSync = latestSync.then(syncIfDue).catch(() => void (isQueued = false));
    isQueued = true;
    return latestSync;
  };
  const timer = setInterval(() => requestSync(false), POLL_INTERVAL_MS);
  return {
    ready: raceDeadline(requestSync(true), deadlineIn(FIRST_SYNC_WAIT_MS)),
    afterWrite: () => void (syncAfterLastWrite = requestSync(true)),
    finish() {
      clearInterval(timer);
      return syncAfterLastWrite;
    },
  };
}

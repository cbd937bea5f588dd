/** Schedules `autoSync` in the stdio server: at startup, after a tool writes, and periodically. */
import type { Context } from "../home/context.ts";
import { autoSync, isAutoSyncDue } from "../operations/auto_sync.ts";
import { raceDeadline, within } from "../system/deadline.ts";
import { bindHere } from "./binding.ts";

/** How often to check whether a sync is due. */
const TICK = 15_000;
/** How long after startup tool calls wait for the first sync. */
const HEAD_START = 1500;

export interface BackgroundSync {
  /** Resolves when the first sync has finished, or after `FIRST_SYNC_WAIT_MS`. */
  ready: Promise<unknown>;
  /** Requests a sync now, because a tool has written to the memory. */
  afterWrite(): void;
  /** Stops the timer, and resolves when the sync after the last write has finished. */
  finish(): Promise<void>;
}

export function startBackgroundSync(open: () => Promise<Context>): BackgroundSync {
  let running = Promise.resolve();
  let sending = running;
  let isQueued = false;
  let isForced = false;
  const run = async (): Promise<void> => {
    const context = await open();
    const isDue = isForced || (context.config.autoSync && isAutoSyncDue(context));
    isQueued = isForced = false;
    if (!isDue) return;
    await autoSync(
      context,
      () => bindHere(context, { roots: [] }).then(({ project }) => [project], () => []),
    );
  };
  /** Queues a sync. Only one runs at a time, and at most one more waits. */
  const request = (force: boolean): Promise<void> => {
    isForced ||= force;
    // Errors in loading the settings are ignored here, because the next tool call reports them.
    if (!isQueued) running = running.then(run).catch(() => void (isQueued = false));
    isQueued = true;
    return running;
  };
  const timer = setInterval(() => request(false), TICK);
  return {
    ready: raceDeadline(request(true), within(HEAD_START)),
    afterWrite: () => void (sending = request(true)),
    finish() {
      clearInterval(timer);
      return sending;
    },
  };
}

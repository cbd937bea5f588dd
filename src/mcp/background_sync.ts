/** When the stdio server runs `autoSync`: at its start, after a tool has written, and now and then. */
import type { Context } from "../home/context.ts";
import { autoSync, isAutoSyncDue } from "../operations/auto_sync.ts";
import { raceDeadline, within } from "../system/deadline.ts";
import { bindHere } from "./binding.ts";

const TICK = 15_000;
/** How long after the start a tool call waits for the first sync. */
const HEAD_START = 1500;

export interface BackgroundSync {
  /** Resolves once the first sync is over, or has had its head start. */
  ready: Promise<unknown>;
  afterWrite(): void;
  /** Ends the schedule. It resolves once what tools wrote has been sent. */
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
  /** One runs at a time, and at most one more waits. */
  const request = (force: boolean): Promise<void> => {
    isForced ||= force;
    // Settings that cannot be opened are reported by the next tool call.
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

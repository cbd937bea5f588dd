/**
 * The `autoSync` setting: the MCP server, which lives as long as the host, periodically does what
 * `carryover sync` without flags does.
 */
import type { Context } from "../home/context.ts";
import { GLOBAL } from "../home/layout.ts";
import type { Identity } from "../projects/projects.ts";
import { leftBehindLine, refusedRewriteLines } from "../sync/report_text.ts";
import { describeError } from "../system/errors.ts";
import { MINUTE } from "../system/time.ts";
import { memoryOf } from "./routing/memory.ts";
import { saveSyncNotices } from "../sync/notices.ts";
import { readAutoSync, writeAutoSync } from "../sync/auto_sync_status.ts";

export const AUTO_SYNC_INTERVAL_MS = 2 * MINUTE;
/** Exponential backoff: each consecutive failure doubles the interval, at most this many times. */
const MAX_DOUBLINGS = 3;
const MAX_PROBLEMS = 20;

/** Whether the next sync is due. All MCP servers on a machine share one schedule. */
export function isAutoSyncDue({ env }: Context): boolean {
  const { at = 0, failures = 0 } = readAutoSync(env) ?? {};
  // The absolute value keeps a clock that was set back from delaying the sync.
  return Math.abs(env.now() - at) >= AUTO_SYNC_INTERVAL_MS * 2 ** Math.min(failures, MAX_DOUBLINGS);
}

/**
 * Syncs once, if the setting is on. Problems are saved for `status` and `doctor` to show.
 * `currentProjects` returns the projects that the host has open.
 */
export async function autoSync(
  context: Context,
  currentProjects: () => Promise<Identity[]>,
): Promise<void> {
  const { env, config } = context;
  const memory = memoryOf(context);
  if (!config.autoSync || config.writesBlocked || !memory.hasLocalVault) return;
  const { failures = 0, problems: previousProblems = [] } = readAutoSync(env) ?? {};
  writeAutoSync(env, { at: env.now(), failures, problems: previousProblems });
  const problems: string[] = [];
  let hasSucceeded = false;
  try {
    const { syncAll } = await import("./sync_all.ts");
    const { reports, failed } = await syncAll(context, {
      currentProjects: await currentProjects(),
      unattended: true,
    });
    hasSucceeded = reports.length > 0 || failed.length === 0;
    problems.push(...failed.map(({ message }) => message));
    // Skip the server's report, because a server sync saves its own notices and status.
    for (const report of reports.filter(({ peer }) => peer !== config.url)) {
      saveSyncNotices(env, report);
      problems.push(...refusedRewriteLines(report), ...report.leftBehind.map(leftBehindLine));
    }
    if (reports.some(({ incoming }) => incoming.length > 0)) await memory.afterWrite(GLOBAL);
  } catch (error) {
    problems.push(describeError(error));
  }
  writeAutoSync(env, {
    at: env.now(),
    failures: hasSucceeded ? 0 : failures + 1,
    problems: problems.slice(0, MAX_PROBLEMS),
  });
}

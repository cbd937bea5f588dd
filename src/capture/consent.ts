/** What the user has allowed to be captured. */
import type { CaptureSettings } from "../home/capture_history.ts";
import type { Context } from "../home/context.ts";
import type { IgnoreTest } from "../home/ignore.ts";
import { findCheckout } from "../projects/checkout.ts";
import type { Environment } from "../system/environment.ts";

/** How much of a turn may be stored. Each level includes those below it. */
export const LEVEL = { nothing: 0, metadata: 1, text: 2, errors: 3 } as const;
export type Level = typeof LEVEL[keyof typeof LEVEL];

export function levelOf({ capture, captureErrors }: CaptureSettings): Level {
  if (capture === "full") return captureErrors ? LEVEL.errors : LEVEL.text;
  return capture === "metadata" ? LEVEL.metadata : LEVEL.nothing;
}

/** Why turns were left out. With `metadata`, only their text was. */
export type LeftOutReason = "off" | "hooksOff" | "ignored" | "metadata";
export type LeftOutTurns = Partial<Record<LeftOutReason, number>>;

/** What a session's cursor remembers of the turns that were left out. It holds no text. */
export interface Withheld {
  turns?: LeftOutTurns;
  /** Set once any turn, or its text, has been left out. */
  hasGaps?: boolean;
  /** The limit on the last prompt. The answer repeats the prompt, so it gets no more. */
  exchange?: Limit;
  /** The same for results, by a checksum of the id of their call. */
  calls?: Record<string, Level>;
  /** Set when the last prompt had a time of its own. */
  isDated?: boolean;
  /** Set once the transcript itself has named an ignored folder. */
  namesIgnored?: boolean;
  /** The name under which the pauses of the session's forks are kept. */
  family?: string;
  /** These two are as the transcript stated them. */
  parent?: string;
  copied?: { cwd: string; until: number };
}

export interface Limit {
  level: Level;
  reason?: LeftOutReason;
}

/** Hosts put worktrees in folders of their own, far from the repository that was ignored. */
export function isIgnoredBy(test: IgnoreTest, env: Environment, folder: string): boolean {
  return test(folder) || test(findCheckout(env, folder).main);
}

export function isIgnored({ env, config }: Context, folder: string | undefined): boolean {
  return !!folder && config.ignore.length > 0 && isIgnoredBy(config.isIgnored, env, folder);
}

/** Whether today's settings allow capturing what happens in a folder. */
export function capturesIn(context: Context, folder: string | undefined): boolean {
  return context.config.capture !== "off" && !isIgnored(context, folder);
}

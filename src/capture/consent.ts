/**
 * The capture levels, and the checks of whether the user's settings allow capturing in a folder.
 */
import type { CaptureSettings } from "../home/capture_history.ts";
import type { Context } from "../home/context.ts";
import type { IgnoreTest } from "../home/ignore.ts";
import { findCheckout } from "../projects/checkout.ts";
import type { Environment } from "../system/environment.ts";

/**
 * How much of a turn may be stored: nothing, metadata without text, text, or text plus the error
 * lines of failed commands. Each level includes the lower levels.
 */
export const CAPTURE_LEVEL = { nothing: 0, metadata: 1, text: 2, errors: 3 } as const;
export type CaptureLevel = typeof CAPTURE_LEVEL[keyof typeof CAPTURE_LEVEL];

export function captureLevelOf({ capture, captureErrors }: CaptureSettings): CaptureLevel {
  if (capture === "full") return captureErrors ? CAPTURE_LEVEL.errors : CAPTURE_LEVEL.text;
  return capture === "metadata" ? CAPTURE_LEVEL.metadata : CAPTURE_LEVEL.nothing;
}

/**
 * Why turns were not stored. `hooksOff` is `CARRYOVER_OFF=1`. With `metadata`, only the text was
 * omitted.
 */
export type LeftOutReason = "off" | "hooksOff" | "ignored" | "metadata";
export type LeftOutTurns = Partial<Record<LeftOutReason, number>>;

/**
 * What a session's cursor stores about the turns that were left out. Contains no conversation text.
 */
export interface WithheldState {
  /** The number of turns left out, by reason. */
  turns?: LeftOutTurns;
  /** Set once any turn, or its text, has been left out. */
  hasGaps?: boolean;
  /**
   * The limit on the last prompt, if its text was left out. The agent's answer may repeat the
   * prompt, so the same limit applies until the next prompt.
   */
  exchange?: CaptureLimit;
  /**
   * The level of each restricted tool call, by a checksum of the call's id. Its result gets the
   * same level.
   */
  calls?: Record<string, CaptureLevel>;
  /** Set when the transcript gave the last prompt a timestamp. */
  isDated?: boolean;
  /** Set once the transcript has stated a working directory that is ignored. */
  namesIgnored?: boolean;
  /** The name under which the session shares pauses with its forks (see `forkFamilyName`). */
  family?: string;
  /** The id of the session that started this session, as the transcript states it. */
  parent?: string;
  /** From the transcript: the turns before `until` are copies from a session that ran in `cwd`. */
  copied?: { cwd: string; until: number };
}

/** A maximum capture level, and the reason for it. */
export interface CaptureLimit {
  level: CaptureLevel;
  reason?: LeftOutReason;
}

/**
 * Whether a folder, or the main checkout of its repository, is ignored. Hosts put worktrees in
 * their own folders, far from the repository that the user ignored.
 */
export function isIgnoredBy(
  matchesIgnoreList: IgnoreTest,
  env: Environment,
  folder: string,
): boolean {
  return matchesIgnoreList(folder) || matchesIgnoreList(findCheckout(env, folder).main);
}

export function isIgnored({ env, config }: Context, folder: string | undefined): boolean {
  return !!folder && config.ignore.length > 0 && isIgnoredBy(config.isIgnored, env, folder);
}

/** Whether the current settings allow capturing what happens in a folder. */
export function isCaptureAllowedIn(context: Context, folder: string | undefined): boolean {
  return context.config.capture !== "off" && !isIgnored(context, folder);
}

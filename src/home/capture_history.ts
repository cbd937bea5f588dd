/**
 * The history of the `capture`, `captureErrors` and `ignore` settings. A turn is often captured
 * long after it happened, and the settings of the turn's own time must still apply.
 *
 * Each change is one line of an append-only file. Every hook and command compares the settings with
 * the last line, so a manual edit is detected too, and is dated by the file times of `config.yaml`.
 */
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { CLOCK_TICK_MS, modifiedAt, readText, statOf } from "../system/files.ts";
import { isFields, parseJson } from "../system/json.ts";
import { appendText } from "../system/lines.ts";
import { configPath } from "./layout.ts";
import { statePath } from "./state.ts";

export interface CaptureSettings {
  capture: "full" | "metadata" | "off";
  captureErrors: boolean;
  ignore: string[];
}

/** A time range in milliseconds since the epoch. `until` is exclusive. */
export interface TimeRange {
  from: number;
  until: number;
}

export interface CaptureHistory {
  /** The periods in which the settings restricted capture. Consecutive periods may overlap. */
  periods: (CaptureSettings & TimeRange)[];
  /** When the last change was noticed. Absent if the settings have always been the defaults. */
  changed?: number;
}

/**
 * One line of the history. The edit happened between `earliest` and `latest`, so both the old and
 * the new settings apply in that range. `noticed` is when carryover detected the edit.
 */
interface SettingsChange extends CaptureSettings {
  earliest: number;
  latest: number;
  noticed: number;
  /**
   * Set while the config file is invalid. Both the previous and the corrected settings apply to
   * that time.
   */
  faulty?: true;
}

const DEFAULTS: CaptureSettings = { capture: "full", captureErrors: true, ignore: [] };

function settingsKey(
  { capture, captureErrors, ignore, faulty }: CaptureSettings & Partial<SettingsChange>,
): string {
  return JSON.stringify([capture, captureErrors, ignore, faulty]);
}

function isChange(value: unknown): value is SettingsChange {
  return isFields(value) && /^(?:full|metadata|off)$/.test(`${value.capture}`) &&
    Array.isArray(value.ignore) && value.ignore.every((entry) => typeof entry === "string") &&
    [value.earliest, value.latest, value.noticed].every(Number.isFinite);
}

/** Parses the history file. To be safe, a damaged line counts as `capture: off`. */
function parseChanges(text: string): SettingsChange[] {
  const changes: SettingsChange[] = [];
  for (const line of text.split("\n").filter((line) => line.trim() !== "").map(parseJson)) {
    const noticed = changes.at(-1)?.noticed ?? 0;
    const off = { ...DEFAULTS, capture: "off", earliest: noticed, latest: noticed } as const;
    changes.push(isChange(line) ? line : { ...off, noticed, faulty: true });
  }
  return changes;
}

/**
 * Estimates when the settings were edited, given that the file still had the old settings at
 * `before`. A file that is moved or linked into place keeps an old mtime, so its ctime and the
 * link's mtime count too.
 */
function timeOfEdit(env: Environment, before: number): Pick<SettingsChange, "earliest" | "latest"> {
  const path = configPath(env);
  const file = statOf(path);
  const link = attempt(() => Deno.lstatSync(path));
  const now = env.now();
  const modified = Math.max(modifiedAt(file), modifiedAt(link));
  // Deno rounds the ctime down to whole seconds.
  const ctime = file?.ctime?.getTime() ?? 0;
  const replacedAt = ctime > modified ? ctime + 1000 : modified;
  // If the file was deleted, the folder's mtime shows when.
  const changed = file ? replacedAt : modifiedAt(statOf(env.carryoverHome));
  const clamp = (time: number): number => Math.min(Math.max(time, before), now);
  return {
    earliest: clamp(modified),
    latest: changed + CLOCK_TICK_MS < before ? now : clamp(changed),
  };
}

function periodsOf(changes: SettingsChange[]): CaptureHistory["periods"] {
  const periods: CaptureHistory["periods"] = [];
  let openPeriods: CaptureHistory["periods"] = [];
  let faultySince: number | undefined;
  for (const { capture, captureErrors, ignore, earliest, latest, faulty } of changes) {
    if (!faulty) {
      for (const period of openPeriods) period.until = latest;
      openPeriods = [];
    }
    const from = faultySince ?? earliest;
    faultySince = faulty && from;
    const period = { capture, captureErrors, ignore, from, until: Infinity };
    openPeriods.push(period);
    if (settingsKey(period) !== settingsKey(DEFAULTS)) periods.push(period);
  }
  return periods;
}

/**
 * Appends the current settings to the history if they have changed, and returns the history. If
 * that fails, calls `onFailure`, and the next hook or command tries again.
 */
export function updateCaptureHistory(
  env: Environment,
  { capture, captureErrors, ignore }: CaptureSettings,
  isFaulty: boolean,
  onFailure: (path: string, error: unknown) => void,
): CaptureHistory {
  const path = statePath(env, "captureHistory");
  let changes: SettingsChange[] = [];
  try {
    const text = readText(path) ?? "";
    changes = parseChanges(text);
    const last = changes.at(-1);
    const current = { capture, captureErrors, ignore, faulty: isFaulty || undefined };
    if (settingsKey(current) !== settingsKey(last ?? DEFAULTS)) {
      const change = { ...current, ...timeOfEdit(env, last?.noticed ?? 0), noticed: env.now() };
      changes.push(change);
      appendText(path, `${/[^\n]$/.test(text) ? "\n" : ""}${JSON.stringify(change)}\n`);
    }
  } catch (error) {
    onFailure(path, error);
  }
  return { periods: periodsOf(changes), changed: changes.at(-1)?.noticed };
}

/**
 * What `capture`, `captureErrors` and `ignore` were set to, and when. A turn is often read long after
 * it was said, and must then still follow the settings of its own time.
 *
 * Each change is one line of an append-only file. Every hook and command compares the settings with
 * the last line, so an edit by hand is noticed too, and is dated by the times of `config.yaml`.
 */
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { CLOCK_TICK, modifiedAt, readText, statOf } from "../system/files.ts";
import { isFields, parseJson } from "../system/json.ts";
import { appendText } from "../system/lines.ts";
import { configPath } from "./layout.ts";
import { statePath } from "./state.ts";

export interface CaptureSettings {
  capture: "full" | "metadata" | "off";
  captureErrors: boolean;
  ignore: string[];
}

/** A stretch of time, in milliseconds since the epoch. `until` is not part of it. */
export interface Span {
  from: number;
  until: number;
}

export interface CaptureHistory {
  /** The times in which the settings kept something out. Neighbours may overlap. */
  periods: (CaptureSettings & Span)[];
  /** When the last change was noticed. Absent if the settings have always been the defaults. */
  changed?: number;
}

/** The exact moment of an edit is unknown, so both the old and the new settings hold in between. */
interface Change extends CaptureSettings {
  earliest: number;
  latest: number;
  noticed: number;
  /** Set while the file has a fault. The settings before it and the mended ones both hold then. */
  faulty?: true;
}

const DEFAULTS: CaptureSettings = { capture: "full", captureErrors: true, ignore: [] };

function keyOf(
  { capture, captureErrors, ignore, faulty }: CaptureSettings & Partial<Change>,
): string {
  return JSON.stringify([capture, captureErrors, ignore, faulty]);
}

function isChange(value: unknown): value is Change {
  return isFields(value) && /^(?:full|metadata|off)$/.test(`${value.capture}`) &&
    Array.isArray(value.ignore) && value.ignore.every((entry) => typeof entry === "string") &&
    [value.earliest, value.latest, value.noticed].every(Number.isFinite);
}

/** A damaged line may have said anything, so it counts as `capture: off`. */
function parseChanges(text: string): Change[] {
  const changes: Change[] = [];
  for (const line of text.split("\n").filter((line) => line.trim() !== "").map(parseJson)) {
    const noticed = changes.at(-1)?.noticed ?? 0;
    const off = { ...DEFAULTS, capture: "off", earliest: noticed, latest: noticed } as const;
    changes.push(isChange(line) ? line : { ...off, noticed, faulty: true });
  }
  return changes;
}

/**
 * When the settings were edited, given that the old ones were still in the file at `before`. A file
 * that is moved or linked into place keeps an old mtime, so the ctime and the link's time count too.
 */
function timeOfEdit(env: Environment, before: number): Pick<Change, "earliest" | "latest"> {
  const path = configPath(env);
  const file = statOf(path);
  const link = attempt(() => Deno.lstatSync(path));
  const now = env.now();
  const modified = Math.max(modifiedAt(file), modifiedAt(link));
  // The runtime cuts the ctime down to whole seconds.
  const ctime = file?.ctime?.getTime() ?? 0;
  const placed = ctime > modified ? ctime + 1000 : modified;
  // Deleting the file dates its folder.
  const changed = file ? placed : modifiedAt(statOf(env.carryoverHome));
  const bounded = (time: number): number => Math.min(Math.max(time, before), now);
  return {
    earliest: bounded(modified),
    latest: changed + CLOCK_TICK < before ? now : bounded(changed),
  };
}

function periodsOf(changes: Change[]): CaptureHistory["periods"] {
  const periods: CaptureHistory["periods"] = [];
  let open: CaptureHistory["periods"] = [];
  let faultySince: number | undefined;
  for (const { capture, captureErrors, ignore, earliest, latest, faulty } of changes) {
    if (!faulty) {
      for (const period of open) period.until = latest;
      open = [];
    }
    const from = faultySince ?? earliest;
    faultySince = faulty && from;
    const period = { capture, captureErrors, ignore, from, until: Infinity };
    open.push(period);
    if (keyOf(period) !== keyOf(DEFAULTS)) periods.push(period);
  }
  return periods;
}

/**
 * The history, after adding the current settings to it if they have changed. If that write fails,
 * `onFailure` is told, and the next hook or command tries again.
 */
export function updateCaptureHistory(
  env: Environment,
  { capture, captureErrors, ignore }: CaptureSettings,
  isFaulty: boolean,
  onFailure: (path: string, error: unknown) => void,
): CaptureHistory {
  const path = statePath(env, "captureHistory");
  let changes: Change[] = [];
  try {
    const text = readText(path) ?? "";
    changes = parseChanges(text);
    const last = changes.at(-1);
    const current = { capture, captureErrors, ignore, faulty: isFaulty || undefined };
    if (keyOf(current) !== keyOf(last ?? DEFAULTS)) {
      const change = { ...current, ...timeOfEdit(env, last?.noticed ?? 0), noticed: env.now() };
      changes.push(change);
      appendText(path, `${/[^\n]$/.test(text) ? "\n" : ""}${JSON.stringify(change)}\n`);
    }
  } catch (error) {
    onFailure(path, error);
  }
  return { periods: periodsOf(changes), changed: changes.at(-1)?.noticed };
}

/**
 * Divides a brief's byte budget among its sections. Sections are filled in order of importance, and
 * printed in the order of `HEADINGS`.
 */
import type { BranchStates } from "../handoff/branches/branch_states.ts";
import {
  fullHandoffLines,
  type HandoffSubject,
  shortHandoffLines,
  workLine,
} from "../handoff/text.ts";
import type { Context } from "../home/context.ts";
import type { LabelledLesson } from "../lessons/on_branches.ts";
import type { Project } from "../projects/projects.ts";
import { stampOf, statOf } from "../system/files.ts";
import { byteLength, clip } from "../system/text.ts";
import { readRecord, recordPath } from "../vault/records/files.ts";
import { isProtected, recordId } from "../vault/records/record.ts";
import { type AnnotatedRecord, recordAnnotator, recordLine } from "./record_line.ts";
import type { RankedRecord } from "./ranking.ts";
import type { RecordSelection } from "./selection.ts";
import { WHAT_WORKS_HEADING, whatWorksLines } from "./what_works.ts";

export const MIN_RECORD_LINE_BYTES = 60;
const BODY_BYTES = { critical: 700, other: 400, short: 100 };

const HEADINGS = {
  critical: "## Critical traps",
  /** The handoff supplies its own heading. */
  handoff: "",
  tasks: "## Other recent tasks (handoff gives any in full)",
  lessons: WHAT_WORKS_HEADING,
  notes: "## Traps, decisions and preferences",
  work: "## Open plans and specs",
  stale: "## May be out of date",
};
type Section = keyof typeof HEADINGS;

/** Creates an empty set of sections that tracks how many bytes of the budget remain. */
function makePage(budget: number) {
  const sections = new Map(Object.keys(HEADINGS).map((name) => [name, [] as string[]]));
  let remainingBytes = budget;
  return {
    room: (): number => remainingBytes,
    lines: (): string[] => [...sections.values()].flat(),
    /** Adds the line if at least `spareBytes` would remain, and returns whether it was added. */
    add(section: Section, line: string, spareBytes = 0, heading = HEADINGS[section]): boolean {
      const lines = sections.get(section)?.length ? [line] : [heading, line];
      const size = byteLength(lines.join("\n")) + 1;
      if (size > remainingBytes - spareBytes) return false;
      sections.get(section)?.push(...lines);
      remainingBytes -= size;
      return true;
    },
    /** Removes a line and frees its bytes. The section's heading stays. */
    remove(section: Section, line: string): void {
      const lines = sections.get(section) ?? [];
      lines.splice(lines.indexOf(line), 1);
      remainingBytes += byteLength(line) + 1;
    },
  };
}

export interface BriefContents {
  records: RecordSelection;
  handoff?: HandoffSubject;
  isHandoffFull?: boolean;
  otherTasks: HandoffSubject[];
  lessons: LabelledLesson[];
  branchStates: BranchStates;
  /** The reader's working folder, relative to the top of the work tree. */
  folder?: string;
}

export interface Layout {
  lines: string[];
  /** The ids of the records that are included, in the order in which they were added. */
  shownIds: Set<string>;
  /** Whether some record's file has changed since its cached summary was made. */
  isListingOutdated: boolean;
}

/**
 * Fits the contents into `budget` bytes.
 *
 * Space goes first to critical traps, then to lessons, the handoff, other tasks, other records,
 * plans and stale records. So that the earlier sections cannot use up everything, each guaranteed
 * record first reserves space with a short placeholder line, which is later replaced by the final
 * line. For example, with fifty critical traps the newest decision still appears, though only by
 * its title.
 */
export async function layOut(
  context: Context,
  project: Project,
  { records, handoff, isHandoffFull, otherTasks, lessons, branchStates, folder }: BriefContents,
  budget: number,
): Promise<Layout> {
  const { critical, notes, guaranteed, plans, stale } = records;
  const { env } = context;
  const now = env.now();
  // Look up all the branches at once. The annotator reuses the answers.
  await branchStates.labels([...critical, ...notes, ...plans, ...stale]);
  const annotate = recordAnnotator(context, project, branchStates);
  const page = makePage(budget);
  const shownIds = new Set<string>();
  let isListingOutdated = false;
  const loadedRecords = new Map<RankedRecord, AnnotatedRecord | undefined>();
  const loadRecord = async (item: RankedRecord): Promise<AnnotatedRecord | undefined> => {
    if (loadedRecords.has(item)) return loadedRecords.get(item);
    const info = statOf(recordPath(env, item));
    const isUnchanged = stampOf(info) === item.stamp;
    isListingOutdated ||= !isUnchanged;
    const record = isUnchanged && item.whole ||
      await readRecord(env, item, info).catch(() => undefined);
    loadedRecords.set(
      item,
      record && await annotate({ ...record, paths: item.paths, stale: item.stale }),
    );
    return loadedRecords.get(item);
  };
  /**
   * Adds the record with a full body, a short body or no body, whichever fits first. Returns the
   * line that was added.
   */
  const addRecord = (
    section: Section,
    record: AnnotatedRecord,
    bytes: number,
    spareBytes: number,
  ) => {
    for (const size of [bytes, Math.min(bytes, BODY_BYTES.short), 0]) {
      const line = recordLine(record, now, size);
      if (page.add(section, line, spareBytes)) return line;
    }
    return undefined;
  };

  /** Short lines that reserve space for the guaranteed records until their section is filled. */
  const placeholders = new Map<RankedRecord, string>();
  /** Adds placeholders for the records, using at most `share` of the remaining bytes. */
  const reserveSpace = async (
    items: RankedRecord[],
    bytes: number,
    share: number,
  ): Promise<void> => {
    const spareBytes = page.room() * (1 - share);
    for (const item of items.filter((item) => !placeholders.has(item))) {
      const record = await loadRecord(item);
      const line = record && addRecord("notes", record, bytes, spareBytes);
      if (line) placeholders.set(item, line);
    }
  };

  /**
   * Adds records to a section in order, replacing their placeholders. Returns whether all of them
   * fit.
   */
  const fillSection = async (
    section: Section,
    items: RankedRecord[],
    bytes: number,
    spareBytes = 0,
  ) => {
    let isFull = false;
    for (const item of items) {
      const placeholder = placeholders.get(item);
      isFull ||= !placeholder && page.room() - spareBytes < MIN_RECORD_LINE_BYTES;
      const record = placeholder || !isFull ? await loadRecord(item) : undefined;
      if (placeholder) page.remove(section, placeholder);
      if (!record) continue;
      const addedLine = addRecord(section, record, bytes, placeholder ? 0 : spareBytes);
      if (addedLine) shownIds.add(recordId(item));
      else isFull = true;
    }
    return !isFull;
  };

  // Not even critical traps may crowd out the newest decisions and preferences.
  const decisionsAndPreferences = guaranteed.filter(({ kind }) => kind !== "trap");
  await reserveSpace(decisionsAndPreferences.slice(0, 2), 0, 1 / 2);
  await reserveSpace(decisionsAndPreferences, 0, 1 / 10);
  /**
   * Adds critical traps. When there are many, every body is shortened before any trap is omitted.
   */
  const fillCritical = (items: RankedRecord[]): Promise<boolean> => {
    const titleBytes = items.reduce((size, { title }) => size + 2 * title.length + 50, 0);
    const share = Math.floor((page.room() - titleBytes) / Math.max(1, items.length));
    return fillSection("critical", items, share < 20 ? 0 : Math.min(BODY_BYTES.critical, share));
  };
  // Traps that a person wrote or that stop a command come first, however many traps agents have
  // saved.
  const didAllCriticalFit = await fillCritical(critical.filter(isProtected)) &&
    await fillCritical(critical.filter((item) => !isProtected(item)));
  if (!didAllCriticalFit) {
    await fillSection("notes", [...placeholders.keys()], 0);
    return { lines: page.lines(), shownIds, isListingOutdated };
  }

  const tasks = otherTasks.map((subject) => workLine(subject, now));
  for (const line of whatWorksLines(lessons, page.room() / 6, folder)) page.add("lessons", line);
  // Keep up to 30% of the remaining bytes for records and other tasks, however long the handoff is.
  const wantedBytes = 250 * (notes.length + plans.length + tasks.length);
  const handoffBytes = page.room() - Math.min(wantedBytes, 0.3 * page.room());
  const [heading = "", ...lines] = !handoff
    ? []
    : isHandoffFull
    ? fullHandoffLines(env, handoff, handoffBytes)
    : shortHandoffLines(handoff, now);
  for (const line of lines) {
    if (page.add("handoff", line, 0, heading) || page.room() < 200) continue;
    page.add("handoff", clip(line, page.room() - byteLength(heading) - 2), 0, heading);
  }
  for (const line of tasks) page.add("tasks", line);

  // Now that the remaining space is known, enlarge each placeholder to include a short body.
  for (const [item, line] of placeholders) {
    const record = await loadRecord(item);
    if (!record) continue;
    page.remove("notes", line);
    placeholders.set(item, addRecord("notes", record, BODY_BYTES.short, 0) ?? line);
  }
  await reserveSpace(guaranteed, BODY_BYTES.short, 1 / 2);
  const bytesForPlans = Math.min(plans.length * 200, page.room() / 5);
  const didSectionsFit = [
    await fillSection("notes", notes, BODY_BYTES.other, bytesForPlans),
    await fillSection("work", plans, BODY_BYTES.other),
  ];
  if (didSectionsFit.every(Boolean)) await fillSection("stale", stale, BODY_BYTES.short);
  return { lines: page.lines(), shownIds, isListingOutdated };
}

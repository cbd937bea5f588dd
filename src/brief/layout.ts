/**
 * Divides a brief's byte budget among its sections. Sections are filled in order of importance, and
 * printed in the order of `HEADINGS`.
 */
import { fullLines, shortLines, type Subject, workLine } from "../handoff/text.ts";
import type { Context } from "../home/context.ts";
import type { Lesson } from "../lessons/lesson.ts";
import type { Project } from "../projects/projects.ts";
import { stampOf, statOf } from "../system/files.ts";
import { byteLength, clip } from "../system/text.ts";
import { readRecord, recordPath } from "../vault/records/files.ts";
import { isProtected, recordId } from "../vault/records/record.ts";
import { annotator, itemLine, type Told } from "./items.ts";
import type { Ranked } from "./ranking.ts";
import type { Selection } from "./selection.ts";
import { WHAT_WORKS, whatWorksLines } from "./what_works.ts";

export const SMALLEST_ITEM = 60;
const BODY_BYTES = { critical: 700, other: 400, short: 100 };

const HEADINGS = {
  critical: "## Critical traps",
  /** The handoff supplies its own heading. */
  handoff: "",
  tasks: "## Other recent tasks (handoff gives any in full)",
  lessons: WHAT_WORKS,
  notes: "## Traps, decisions and preferences",
  work: "## Open plans and specs",
  stale: "## May be out of date",
};
type Section = keyof typeof HEADINGS;

/** Creates an empty set of sections that tracks how many bytes of the budget remain. */
function makePage(budget: number) {
  const sections = new Map(Object.keys(HEADINGS).map((name) => [name, [] as string[]]));
  let room = budget;
  return {
    room: (): number => room,
    lines: (): string[] => [...sections.values()].flat(),
    /** Adds the line if at least `spareBytes` would remain, and returns whether it was added. */
    add(section: Section, line: string, spare = 0, heading = HEADINGS[section]): boolean {
      const lines = sections.get(section)?.length ? [line] : [heading, line];
      const size = byteLength(lines.join("\n")) + 1;
      if (size > room - spare) return false;
      sections.get(section)?.push(...lines);
      room -= size;
      return true;
    },
    /** Removes a line and frees its bytes. The section's heading stays. */
    remove(section: Section, line: string): void {
      const lines = sections.get(section) ?? [];
      lines.splice(lines.indexOf(line), 1);
      room += byteLength(line) + 1;
    },
  };
}

export interface Contents {
  records: Selection;
  handoff?: Subject;
  isHandoffFull?: boolean;
  otherTasks: Subject[];
  lessons: Lesson[];
  /** The reader's working folder, relative to the top of the work tree. */
  folder?: string;
}

export interface Layout {
  lines: string[];
  /** The ids of the records that are included, in the order in which they were added. */
  shown: Set<string>;
  /** Whether some record's file has changed since its cached summary was made. */
  outdated: boolean;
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
  { records, handoff, isHandoffFull, otherTasks, lessons, folder }: Contents,
  budget: number,
): Promise<Layout> {
  const { critical, notes, assured, work, stale } = records;
  const { env } = context;
  const now = env.now();
  const annotate = annotator(context, project);
  const page = makePage(budget);
  const shown = new Set<string>();
  let outdated = false;
  const told = new Map<Ranked, Told | undefined>();
  const read = async (item: Ranked): Promise<Told | undefined> => {
    if (told.has(item)) return told.get(item);
    const info = statOf(recordPath(env, item));
    const isAsListed = stampOf(info) === item.stamp;
    outdated ||= !isAsListed;
    const record = isAsListed && item.whole ||
      await readRecord(env, item, info).catch(() => undefined);
    told.set(item, record && await annotate({ ...record, paths: item.paths, stale: item.stale }));
    return told.get(item);
  };
  /**
   * Adds the record with a full body, a short body or no body, whichever fits first. Returns the
   * line that was added.
   */
  const addRecord = (section: Section, record: Told, bytes: number, spare: number) => {
    for (const size of [bytes, Math.min(bytes, BODY_BYTES.short), 0]) {
      const line = itemLine(record, now, size);
      if (page.add(section, line, spare)) return line;
    }
    return undefined;
  };

  /** Short lines that reserve space for the guaranteed records until their section is filled. */
  const held = new Map<Ranked, string>();
  /** Adds placeholders for the records, using at most `share` of the remaining bytes. */
  const hold = async (items: Ranked[], bytes: number, share: number): Promise<void> => {
    const spare = page.room() * (1 - share);
    for (const item of items.filter((item) => !held.has(item))) {
      const record = await read(item);
      const line = record && addRecord("notes", record, bytes, spare);
      if (line) held.set(item, line);
    }
  };

  /**
   * Adds records to a section in order, replacing their placeholders. Returns whether all of them
   * fit.
   */
  const fill = async (section: Section, items: Ranked[], bytes: number, spare = 0) => {
    let isFull = false;
    for (const item of items) {
      const place = held.get(item);
      isFull ||= !place && page.room() - spare < SMALLEST_ITEM;
      const record = place || !isFull ? await read(item) : undefined;
      if (place) page.remove(section, place);
      if (!record) continue;
      const fits = addRecord(section, record, bytes, place ? 0 : spare);
      if (fits) shown.add(recordId(item));
      else isFull = true;
    }
    return !isFull;
  };

  // Not even critical traps may crowd out the newest decisions and preferences.
  const choices = assured.filter(({ kind }) => kind !== "trap");
  await hold(choices.slice(0, 2), 0, 1 / 2);
  await hold(choices, 0, 1 / 10);
  /**
   * Adds critical traps. When there are many, every body is shortened before any trap is omitted.
   */
  const fillCritical = (items: Ranked[]): Promise<boolean> => {
    const titles = items.reduce((size, { title }) => size + 2 * title.length + 50, 0);
    const share = Math.floor((page.room() - titles) / Math.max(1, items.length));
    return fill("critical", items, share < 20 ? 0 : Math.min(BODY_BYTES.critical, share));
  };
  // Traps that a person wrote or that stop a command come first, however many traps agents have
  // saved.
  const hasRoom = await fillCritical(critical.filter(isProtected)) &&
    await fillCritical(critical.filter((item) => !isProtected(item)));
  if (!hasRoom) {
    await fill("notes", [...held.keys()], 0);
    return { lines: page.lines(), shown, outdated };
  }

  const tasks = otherTasks.map((subject) => workLine(subject, now));
  for (const line of whatWorksLines(lessons, page.room() / 6, folder)) page.add("lessons", line);
  // Keep up to 30% of the remaining bytes for records and other tasks, however long the handoff is.
  const wanted = 250 * (notes.length + work.length + tasks.length);
  const room = page.room() - Math.min(wanted, 0.3 * page.room());
  const [heading = "", ...lines] = !handoff
    ? []
    : isHandoffFull
    ? fullLines(env, handoff, room)
    : shortLines(handoff, now);
  for (const line of lines) {
    if (page.add("handoff", line, 0, heading) || page.room() < 200) continue;
    page.add("handoff", clip(line, page.room() - byteLength(heading) - 2), 0, heading);
  }
  for (const line of tasks) page.add("tasks", line);

  // Now that the remaining space is known, enlarge each placeholder to include a short body.
  for (const [item, line] of held) {
    const record = await read(item);
    if (!record) continue;
    page.remove("notes", line);
    held.set(item, addRecord("notes", record, BODY_BYTES.short, 0) ?? line);
  }
  await hold(assured, BODY_BYTES.short, 1 / 2);
  const forWork = Math.min(work.length * 200, page.room() / 5);
  const complete = [
    await fill("notes", notes, BODY_BYTES.other, forWork),
    await fill("work", work, BODY_BYTES.other),
  ];
  if (complete.every(Boolean)) await fill("stale", stale, BODY_BYTES.short);
  return { lines: page.lines(), shown, outdated };
}

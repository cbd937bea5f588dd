/**
 * Reads the task groups of Codex's handbook, `MEMORY.md`. A group says where it applies, lists the
 * sessions of its tasks, and ends in bullets that cite those tasks:
 *
 *     # Task Group: Checkout tests
 *     applies_to: cwd=/work/shop; reuse_rule=this checkout only
 *     ## Task 1: Fix the flaky test, success
 *     ### rollout_summary_files
 *     - rollout_summaries/a.md (cwd=/work/shop, updated_at=2026-05-01T10:00:00Z)
 *     ## Reusable knowledge
 *     - The tests need Redis [Task 1]
 *
 * This gives one fact, "The tests need Redis", for `/work/shop`, dated 1 May.
 */
import { absolutePath, type Environment, isWithin } from "../../system/environment.ts";
import { exists } from "../../system/files.ts";
import { parseTime } from "../../system/time.ts";
import { kindOfNote } from "../shared/memory/kinds.ts";
import { itemsOf, type Section } from "../shared/memory/sections.ts";
import type { HostFact } from "../shared/memory/store.ts";

export interface HandbookEntry extends HostFact {
  /** Set if Codex copied the entry from carryover's vault or from another host's memory. */
  isCopy: boolean;
}

interface Task {
  folders: string[];
  times: number[];
  isCopy: boolean;
}

const GROUP_HEADING = /^Task Group\b/i;
const TASK_HEADING = /^Task (\d+)/i;
const BOOKKEEPING_HEADING = /^(?:\w+_files|keywords|references)$/i;
const BOOKKEEPING_ITEM =
  /^(?:(?:scope|applies_to|keywords|related skills?):|`?(?:rollout_summaries|skills|extensions)\/)/i;
const TASK_CITATION = / ?\[Tasks? \d[^\]\n]{0,60}\]/gi;
const SOURCE_TAG = / ?\[(?:ad-hoc note|chronicle memory)\]/gi;
const COPIED_SOURCE = /extensions\/(?:carryover|external_agent_import)\/|\.carryover\//;
const PATH_START = /(?<=^|[\s,`"'({[=|])(?=(?:~|[A-Za-z]:)?[\\/][^\s\\/])/;
/** Where the prose after a path begins. A path may have spaces, so a space alone is no sign. */
const PATH_END =
  /[`"',;|)\]}]| [(+&]| (?:and|or|plus|with|for|in|on|when|but|only|family|workflows?|worktrees?|checkouts?|repo)\b/;

export const isInTaskGroup = ({ headings }: Section): boolean =>
  GROUP_HEADING.test(headings[0] ?? "");

export const withoutCitations = (item: string): string =>
  item.replace(TASK_CITATION, "").replace(SOURCE_TAG, "").trim();

export const isBookkeeping = (item: string): boolean => BOOKKEEPING_ITEM.test(item);

/** Returns the paths in a value such as "/work/My Shop and its worktrees under `~/trees/*`". */
export function pathsInCwd(env: Environment, value: string): string[] {
  return value.replaceAll("\\\\?\\", "").split(PATH_START)
    .filter((part) => /^(?:~|[A-Za-z]:)?[\\/]/.test(part)).map((part) => {
      const whole = absolutePath(env, part.trim());
      if (exists(whole)) return whole;
      const [path = ""] = part.split(PATH_END, 1);
      return absolutePath(env, path.trim().replace(/[\\/]?[*{].*|\.$/, ""));
    });
}

function readTask(env: Environment, sections: Section[]): Task {
  const lines = sections.flatMap(({ lines }) => lines);
  const valuesOf = (pattern: RegExp): string[] =>
    lines.flatMap((line) => pattern.exec(line)?.[1] ?? []);
  const sources = sections.filter(({ headings }) => /_files$/.test(headings.at(-1) ?? ""))
    .flatMap(({ lines }) => itemsOf(lines));
  return {
    folders: valuesOf(/\bcwd=(.+?)(?:, \w+=|\)?\s?$)/).flatMap((cwd) => pathsInCwd(env, cwd)),
    times: valuesOf(/\bupdated_at=([\w:.+-]+)/).flatMap((time) => parseTime(time) ?? []),
    isCopy: sources.length > 0 && sources.every((source) => COPIED_SOURCE.test(source)),
  };
}

/**
 * Returns an entry's folders. The group's own statement counts first, because a session may have
 * run in one folder and worked on another. Of several stated folders, the cited tasks choose.
 */
function foldersOfEntry(stated: string[], tasks: Task[]): string[] {
  const visited = tasks.flatMap(({ folders }) => folders);
  const confirmed = stated.filter((folder) => visited.some((cwd) => isWithin(cwd, folder)));
  return [...new Set([confirmed, stated, visited].find(({ length }) => length > 0))].sort();
}

function entriesOfGroup(env: Environment, sections: Section[]): HandbookEntry[] {
  const taskNumberOf = ({ headings }: Section) => TASK_HEADING.exec(headings[1] ?? "")?.[1];
  const tasks = new Map([...new Set(sections.flatMap((section) => taskNumberOf(section) ?? []))]
    .map((number) => [
      number,
      readTask(env, sections.filter((section) => taskNumberOf(section) === number)),
    ]));
  const header = sections[0]?.lines.join("\n") ?? "";
  const appliesTo = /^\W*applies_to\W*?:(.*)/m.exec(header)?.[1]?.split(/\breuse_rule=/)[0] ?? "";
  const stated = pathsInCwd(env, appliesTo);
  const appliesAnywhere = /cwd=(?:any|all|global|\*)(?:where| projects?| repos?)?\s*(?:;|$)/i
    .test(appliesTo);

  return sections.flatMap((section) => {
    const heading = section.headings.at(-1) ?? "";
    if (BOOKKEEPING_HEADING.test(heading)) return [];
    return itemsOf(section.lines).filter((item) => !isBookkeeping(item)).map((item) => {
      const numbers = taskNumberOf(section) ?? item.match(TASK_CITATION)?.join() ?? "";
      const cited = (numbers.match(/\d+/g) ?? []).flatMap((number) => tasks.get(number) ?? []);
      const sources = cited.length > 0 ? cited : [...tasks.values()];
      const folders = foldersOfEntry(stated, sources);
      const times = sources.flatMap(({ times }) => times);
      const body = withoutCitations(item);
      return {
        key: body,
        kind: kindOfNote("", heading) ?? "fact",
        body,
        ...(folders.length > 0 || !appliesAnywhere) && { folders },
        ...times.length > 0 && { at: Math.max(...times) },
        isCopy: sources.length > 0 && sources.every(({ isCopy }) => isCopy),
      };
    });
  });
}

export function handbookEntries(env: Environment, sections: Section[]): HandbookEntry[] {
  const groups: Section[][] = [];
  for (const section of sections.filter(isInTaskGroup)) {
    if (section.headings.length === 1) groups.push([]);
    groups.at(-1)?.push(section);
  }
  return groups.flatMap((group) => entriesOfGroup(env, group));
}

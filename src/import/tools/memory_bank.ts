/** Reads Cline's memory bank: a folder of Markdown in the repository, with six standard files. */
import { basename, dirname, relative } from "pathe";
import { listNames } from "../../system/files.ts";
import type { Kind } from "../../vault/records/record.ts";
import { type MarkdownFile, markdownItems, wrongFormatError } from "./shared/files.ts";
import { gitignoreTest, IGNORED_BY_TOOL, readListFile } from "./shared/ignore_lists.ts";
import { childOrSelf, cluesOfFolder, existingStores } from "./shared/locations.ts";
import type { MemoryTool, RecordItem, ToolItem } from "./tool.ts";

/** A part of a file that becomes one record. */
type RecordPart = Pick<RecordItem, "key" | "kind" | "title" | "body">;

const FOLDER = "memory-bank";
/** The agents that keep a memory bank are not allowed to read the files that these lists name. */
const IGNORE_FILES = [".clineignore", ".rooignore"];
const STANDARD_FILES = new Map<string, { kind: Kind; title: string }>([
  ["projectbrief", { kind: "spec", title: "Project brief" }],
  ["productcontext", { kind: "spec", title: "Product context" }],
  ["systempatterns", { kind: "decision", title: "System patterns" }],
  ["techcontext", { kind: "fact", title: "Tech context" }],
  ["activecontext", { kind: "plan", title: "Active context" }],
  ["progress", { kind: "plan", title: "Progress" }],
]);

/** Normalises a file name, because people vary its case and add dashes. */
const normaliseFileName = (name: string): string => name.toLowerCase().replace(/\.md$|[-_ ]/g, "");

/**
 * Splits text before each line that matches `start`, except in code blocks. The first piece may be
 * empty.
 */
function splitBeforeLines(text: string, start: RegExp): string[] {
  const pieces: string[][] = [[]];
  let fence: string | undefined;
  for (const line of text.split("\n")) {
    const fenceMark = /^\s*(`{3,}|~{3,})/.exec(line)?.[1];
    if (!fence && start.test(line)) pieces.push([]);
    if (fenceMark && (!fence || fenceMark.startsWith(fence))) fence = fence ? undefined : fenceMark;
    pieces.at(-1)?.push(line);
  }
  return pieces.map((lines) => lines.join("\n"));
}

function sectionOf(text: string): { title: string; body: string } {
  const [heading = "", title = ""] = /^#+[ \t]+(.*)/.exec(text) ?? [];
  return { title: title.trim(), body: text.slice(heading.length).trim() };
}

const saysMoreThanHeadings = ({ body }: RecordPart): boolean => /^(?!#+\s)\s*\S/m.test(body);

/** Splits `systemPatterns.md` into its introduction and one decision for each `##` section. */
function splitSystemPatterns(wholeFile: RecordPart): RecordPart[] {
  const [opening = "", ...sections] = splitBeforeLines(wholeFile.body, /^##[ \t]/);
  const decisions = sections.map(sectionOf).map((section) => ({
    ...section,
    key: `${wholeFile.key} ${section.title}`,
    kind: wholeFile.kind,
  }));
  return [{ ...wholeFile, body: opening }, ...decisions];
}

/** Splits `progress.md` into a plan, and a trap for each open item under "Known issues". */
function splitProgress(wholeFile: RecordPart): RecordPart[] {
  const traps: RecordPart[] = [];
  const rest = splitBeforeLines(wholeFile.body, /^##?[ \t]/).map((text) => {
    const { title, body } = sectionOf(text);
    if (!/known (?:issues|bugs|problems)/i.test(title)) return text;
    const item = /^(?:[-*+]|\d+[.)]|###+)[ \t]+(?:\[ \] )?/;
    // If the issues have headings, the lists below the headings are details, and not more issues.
    const issues = splitBeforeLines(body, /^###+ /m.test(body) ? /^###+ / : item);
    const keptInPlan = issues.filter((piece, index) => {
      const issue = piece.replace(item, "").trim();
      const isClosed = /^(?:\[x\]|~~|✅|[*_]*(?:none|n\/a|no known)\b)/i.test(issue);
      if (!issue || isClosed || (index === 0 && issues.length > 1)) return issue !== "";
      traps.push({ key: `issue ${issue.split("\n", 1)[0]}`, kind: "trap", body: issue });
      return false;
    });
    return keptInPlan.length > 0 ? [`## ${title}`, ...keptInPlan, ""].join("\n") : "";
  });
  return [{ ...wholeFile, body: rest.filter(Boolean).join("\n") }, ...traps];
}

function partsOf({ name, body }: MarkdownFile): RecordPart[] {
  const standardFile = STANDARD_FILES.get(normaliseFileName(name));
  const title = standardFile?.title ?? /^# +(.+)/.exec(body)?.[1] ?? name;
  const wholeFile = { key: name, kind: standardFile?.kind ?? "fact", title, body };
  if (normaliseFileName(name) === "systempatterns") return splitSystemPatterns(wholeFile);
  return normaliseFileName(name) === "progress" ? splitProgress(wholeFile) : [wholeFile];
}

export const memoryBank: MemoryTool = {
  id: "memory-bank",
  expects: `a project that has a folder "${FOLDER}", or that folder`,
  find: (_, top) => existingStores(top && `${top}/${FOLDER}`),
  async *read(store, env) {
    const path = childOrSelf(store.path, FOLDER);
    if (
      basename(path) !== FOLDER &&
      !listNames(path).some((name) => STANDARD_FILES.has(normaliseFileName(name)))
    ) {
      throw wrongFormatError("a memory bank, with a projectbrief.md or another of its files");
    }
    const owner = cluesOfFolder(env, `${path}/..`);
    const top = dirname(path);
    const ignores = IGNORE_FILES.map((name) => gitignoreTest(readListFile(`${top}/${name}`), true));
    yield* markdownItems(
      path,
      (file) =>
        partsOf(file).filter(saysMoreThanHeadings).map((part): ToolItem => ({
          type: "record",
          owner,
          updated: file.modified,
          ...part,
        })),
      (_, file) => ignores.some((test) => test(relative(top, file))) ? IGNORED_BY_TOOL : undefined,
    );
  },
};

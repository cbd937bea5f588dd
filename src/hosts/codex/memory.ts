/**
 * Reads Codex's memories. The handbook has each project's facts. The summary, which Codex shows in
 * every session, repeats some of those facts, adds others, and ends in an index. Codex loads no
 * other file of the folder, so another file counts only if its front matter marks it as one fact.
 */
import { basename } from "pathe";
import { absolutePath, type Environment } from "../../system/environment.ts";
import { asText, parseJson } from "../../system/json.ts";
import { factOfFile, isIndexFile, isTyped, typeOf } from "../shared/memory/fact_file.ts";
import { readSideFile } from "../shared/memory/files.ts";
import { type Note, parseNote } from "../shared/memory/front_matter.ts";
import { kindOfNote } from "../shared/memory/kinds.ts";
import { foldersNamedIn } from "../shared/memory/scope.ts";
import { itemsOf, type Section, sectionsOf } from "../shared/memory/sections.ts";
import type { HostFact, MemoryReader } from "../shared/memory/store.ts";
import { codexHome } from "./hooks.ts";
import { codexStores, SUMMARY_FILE } from "./memory_files.ts";
import {
  handbookEntries,
  isBookkeeping,
  isInTaskGroup,
  pathsInCwd,
  withoutCitations,
} from "./memory_handbook.ts";
import {
  indexedProjects,
  indexLines,
  isInIndex,
  isInProfile,
  placeSummaryNotes,
  splitProfile,
} from "./memory_summary.ts";

const FOLDER_LINE = /^\W*(?:cwd|applies_to)\W*?[:=](.*)/i;
const PLACEHOLDER = /^\W*(?:v\d+|none|n\/a|no .{0,60}\b(?:yet|recorded|available))\W*$/i;
/** What Codex concludes from the instructions that `install` gives its memory agent. */
const ABOUT_CARRYOVER =
  /\bcarryover\b[^]*\b(?:vault|records?|MCP|recall|brief|memory)\b|\.carryover\//i;
/** Advice on using Codex's memory files, which means nothing to another host. */
const ABOUT_MEMORY_FILES =
  /\b(?:MEMORY|memory_summary|raw_memories|phase2_workspace_diff|SKILL)\.md|\brollout[-_ ](?:summar|backed)|\bextensions\/\w+\/|`skills\/`/;

/** Returns the folders that the user has trusted or distrusted in Codex. */
function configuredFolders(env: Environment): string[] {
  const tables = readSideFile(`${codexHome(env)}/config.toml`)
    .matchAll(/^\[projects\.(?:(".+")|'(.+)')\]/gm);
  return [...tables].map(([, quoted = "", literal]) => literal ?? asText(parseJson(quoted)))
    .filter(Boolean).map((folder) => absolutePath(env, folder.replace(/^\\\\\?\\/, "")));
}

/**
 * Returns the items of the sections that are no task group: those of the summary, and those of a
 * hand-made handbook. An item concerns the project that a `cwd:` line, its headings or its own
 * words name.
 */
function looseNotes(env: Environment, sections: Section[], knownFolders: string[]): HostFact[] {
  /** The folders that the `cwd:` line under the nearest heading of each level states. */
  const statedByLevel: (string[] | undefined)[] = [];
  return sections.flatMap(({ level, headings, lines }) => {
    const stated = lines.map((line) => FOLDER_LINE.exec(line)?.[1]).find(Boolean);
    statedByLevel.length = level;
    statedByLevel[level] = stated === undefined ? undefined : pathsInCwd(env, stated);
    const ofSection = statedByLevel.findLast(Boolean) ??
      foldersNamedIn(env, headings.join("\n"), knownFolders);
    return itemsOf(lines.filter((line) => !FOLDER_LINE.test(line))).map(withoutCitations)
      .filter((item) => !isBookkeeping(item) && !PLACEHOLDER.test(item))
      .flatMap((body) => {
        const folders = ofSection ?? foldersNamedIn(env, body, knownFolders);
        if (ABOUT_MEMORY_FILES.test(body) || (!folders && ABOUT_CARRYOVER.test(body))) return [];
        const kind = kindOfNote(body, headings.at(-1)) ?? "fact";
        return { key: body, kind, body, ...folders && { folders } };
      });
  });
}

/** Returns the fact of a typed note that a session has put beside Codex's own files. */
function factOfTypedNote(env: Environment, note: Note, path: string, known: string[]): HostFact[] {
  const cwd = note.fields.get("cwd") ?? note.fields.get("applies_to");
  return factOfFile(note, path).map((fact) => {
    const folders = cwd
      ? pathsInCwd(env, cwd)
      : foldersNamedIn(env, `${fact.title}\n${fact.body}`, known) ??
        (typeOf(note) === "project" ? [] : undefined);
    return { ...fact, ...folders && { folders } };
  });
}

export const memory: MemoryReader = {
  allStores: codexStores,
  factsIn(text, path, env) {
    const isHandbook = isIndexFile(path);
    const note = isHandbook || basename(path) === SUMMARY_FILE ? undefined : parseNote(text);
    if (note && !isTyped(note)) return [];
    const sections = sectionsOf(
      isHandbook ? text : readSideFile(`${codexHome(env)}/memories/MEMORY.md`),
    );
    const grouped = handbookEntries(env, sections);
    const foldersOf = (facts: HostFact[]): string[] => facts.flatMap(({ folders = [] }) => folders);
    const stated = [...new Set([...foldersOf(grouped), ...configuredFolders(env)])];
    const loose = looseNotes(env, sections.filter((section) => !isInTaskGroup(section)), stated);
    const known = [...new Set([...stated, ...foldersOf(loose)])];
    const handbook = [...grouped, ...loose.map((note) => ({ ...note, isCopy: false }))];
    if (isHandbook) return handbook.flatMap(({ isCopy, ...fact }) => isCopy ? [] : fact);
    if (note) return factOfTypedNote(env, note, path, known);
    const summary = sectionsOf(text);
    const projects = [...known, ...indexedProjects(env, summary)];
    const notesIn = (isWanted: (section: Section) => boolean): HostFact[] =>
      looseNotes(env, summary.filter(isWanted), projects);
    return [
      ...notesIn(isInProfile).flatMap((note) => splitProfile(env, note, projects)),
      ...placeSummaryNotes(
        notesIn((section) => !isInProfile(section) && !isInIndex(section)),
        handbook,
        indexLines(env, summary),
      ),
    ];
  },
};

/**
 * Reads Codex's memories. The handbook has each project's facts. The summary, which Codex shows in
 * every session, repeats some of those facts, adds others, and ends in an index.
 */
import { basename } from "pathe";
import { absolutePath, type Environment } from "../../system/environment.ts";
import { asText, parseJson } from "../../system/json.ts";
import { factOfFile, isIndexFile } from "../shared/memory/fact_file.ts";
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
  type HandbookEntry,
  isBookkeeping,
  isInTaskGroup,
  pathsInCwd,
  withoutCitations,
} from "./memory_handbook.ts";

const INDEX_HEADING = /^What.s in Memory/i;
const FOLDER_LINE = /^\W*(?:cwd|applies_to)\W*?[:=](.*)/i;
const PLACEHOLDER = /^\W*(?:v\d+|none|n\/a|no .{0,60}\b(?:yet|recorded|available))\W*$/i;
/** What Codex concludes from the instructions that `install` gives its memory agent. */
const ABOUT_CARRYOVER =
  /\bcarryover\b[^]*\b(?:vault|records?|MCP|recall|brief|memory)\b|\.carryover\//i;
/** The share of a summary bullet's words that a handbook entry must have to be its original. */
const MIN_SHARED_WORDS = 0.75;

/** Returns the folders that the user has trusted or distrusted in Codex. */
function configuredFolders(env: Environment): string[] {
  const tables = readSideFile(`${codexHome(env)}/config.toml`)
    .matchAll(/^\[projects\.(?:(".+")|'(.+)')\]/gm);
  return [...tables].map(([, quoted = "", literal]) => literal ?? asText(parseJson(quoted)))
    .filter(Boolean).map((folder) => absolutePath(env, folder.replace(/^\\\\\?\\/, "")));
}

/**
 * Returns the items of the sections that are no task group: those of the summary, and notes of any
 * other shape. An item concerns the project that a `cwd:` line, its headings or its own words name.
 */
function looseNotes(env: Environment, sections: Section[], knownFolders: string[]): HostFact[] {
  /** The folders that the `cwd:` line under the nearest heading of each level states. */
  const statedByLevel: (string[] | undefined)[] = [];
  return sections.flatMap(({ level, headings, lines }) => {
    const stated = lines.map((line) => FOLDER_LINE.exec(line)?.[1]).find(Boolean);
    statedByLevel.length = level;
    statedByLevel[level] = stated === undefined ? undefined : pathsInCwd(env, stated);
    if (headings.some((heading) => INDEX_HEADING.test(heading))) return [];
    const ofSection = statedByLevel.findLast(Boolean) ??
      foldersNamedIn(env, headings.join("\n"), knownFolders);
    return itemsOf(lines.filter((line) => !FOLDER_LINE.test(line))).map(withoutCitations)
      .filter((item) => !isBookkeeping(item) && !PLACEHOLDER.test(item))
      .flatMap((body) => {
        const folders = ofSection ?? foldersNamedIn(env, body, knownFolders);
        if (!folders && ABOUT_CARRYOVER.test(body)) return [];
        const kind = kindOfNote(body, headings.at(-1)) ?? "fact";
        return { key: body, kind, body, ...folders && { folders } };
      });
  });
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? [];

/**
 * Removes the summary's bullets that Codex lifted from the handbook, where they have their project.
 * A lifted bullet keeps most of its words, or the user's quoted request. A remaining bullet whose
 * code, such as `make seed-db`, occurs in the handbook concerns the projects where the code occurs.
 */
function withoutLifted(notes: HostFact[], handbook: HandbookEntry[]): HostFact[] {
  const entries = handbook.filter(({ folders, isCopy }) => isCopy || folders?.length !== 0)
    .map((entry) => ({ ...entry, words: new Set(wordsOf(entry.body)) }));
  return notes.flatMap((note) => {
    const words = wordsOf(note.body);
    const quotes = note.body.match(/(?<=(?:^|\s)["“])[^"“”\n]{20,300}(?=["”])/g) ?? [];
    const isLifted = entries.some((entry) =>
      entry.body === note.body || quotes.some((quote) => entry.body.includes(quote)) ||
      words.filter((word) => entry.words.has(word)).length >=
        Math.max(3, words.length * MIN_SHARED_WORDS)
    );
    if (isLifted) return [];
    if (note.folders?.length) return note;
    const code = note.body.match(/`[^`\n]+`/g)?.filter((span) => /[ /.:]/.test(span)) ?? [];
    const folders = entries.filter(({ body }) => code.some((span) => body.includes(span)))
      .flatMap(({ folders = [] }) => folders);
    return folders.length > 0 ? { ...note, folders: [...new Set(folders)].sort() } : note;
  });
}

/** Reads a file that a session or the user has put beside Codex's own files. */
function factsInOtherFile(env: Environment, note: Note, path: string, known: string[]): HostFact[] {
  const cwd = note.fields.get("cwd") ?? note.fields.get("applies_to");
  const name = basename(path, ".md").replace(/^(?:project|repo)[-_]|[-_](?:notes|memory)$/i, "");
  const ofFile = cwd ? pathsInCwd(env, cwd) : foldersNamedIn(env, name, known);
  if (!note.fields.has("type")) {
    return looseNotes(env, sectionsOf(note.body), known)
      .map((fact) => ofFile ? { ...fact, folders: ofFile } : fact);
  }
  return factOfFile(note, path).map((fact) => {
    const folders = ofFile ?? foldersNamedIn(env, `${fact.title}\n${fact.body}`, known) ??
      (note.fields.get("type") === "project" ? [] : undefined);
    return { ...fact, ...folders && { folders } };
  });
}

export const memory: MemoryReader = {
  allStores: codexStores,
  factsIn(text, path, env) {
    const isHandbook = isIndexFile(path);
    const sections = sectionsOf(
      isHandbook ? text : readSideFile(`${codexHome(env)}/memories/MEMORY.md`),
    );
    const grouped = handbookEntries(env, sections);
    const known = [
      ...new Set([...grouped.flatMap(({ folders = [] }) => folders), ...configuredFolders(env)]),
    ];
    const loose = looseNotes(env, sections.filter((section) => !isInTaskGroup(section)), known);
    const handbook = [...grouped, ...loose.map((note) => ({ ...note, isCopy: false }))];
    if (isHandbook) return handbook.flatMap(({ isCopy, ...fact }) => isCopy ? [] : fact);
    return basename(path) === SUMMARY_FILE
      ? withoutLifted(looseNotes(env, sectionsOf(text), known), handbook)
      : factsInOtherFile(env, parseNote(text), path, known);
  },
};

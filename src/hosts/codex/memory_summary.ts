/**
 * Places the notes of Codex's `memory_summary.md`. The summary is meant for every project, but in
 * practice many of its bullets concern one project, and few of those say which.
 */
import { isAbsolute } from "pathe";
import { queryTerms } from "../../search/terms.ts";
import type { Environment } from "../../system/environment.ts";
import { byteLength } from "../../system/text.ts";
import { foldersNamedIn } from "../shared/memory/scope.ts";
import type { Section } from "../shared/memory/sections.ts";
import type { HostFact } from "../shared/memory/store.ts";
import { type HandbookEntry, pathsInCwd } from "./memory_handbook.ts";
import { type PlacedText, subjectFinder } from "./memory_subjects.ts";

/** The share of a note's words that a handbook entry must have to be the note's original. */
const ORIGINAL_SHARE = 0.75;
/** The share of a note's words that a handbook entry must have to be on the note's subject. */
const SUBJECT_SHARE = 0.5;
const MIN_SHARED_WORDS = 3;
/** Code that belongs to some project: a relative path, a file, an identifier or a named script. */
const PROJECT_CODE = /^`(?![~/])(?:.*(?:\w[/._]\w|[a-z][A-Z]|\(\))|(?:make|just|\w+ run) \w)/;
/** The opening of a tip about something that has a name: "In Storefront, …". */
const NAMED_SUBJECT = /^(?:In|For) (?:the )?[`A-Z]/;
const SENTENCE_START = /(?<=[.!?]\s)(?=[\p{Lu}`])|(?<=[。！？])(?![”」）])/u;
const QUOTE = /(?<=(?:^|[\s(])"|[“「])[^"“”「」\n]{1,300}(?=["”」])/g;
/** A shorter quote is a common phrase. In bytes, this is about four words in any script. */
const MIN_QUOTE_BYTES = 20;

export const isInIndex = ({ headings }: Section): boolean =>
  headings.some((heading) => /^What.s in Memory/i.test(heading));

export const isInProfile = ({ headings }: Section): boolean =>
  /^User Profile$/i.test(headings.at(-1) ?? "");

/**
 * Splits a paragraph of the user's profile. The profile holds in every project, but mentions
 * projects in passing. Each sentence that names a project goes to that project, and the other
 * sentences stay together as one global note.
 */
export function splitProfile(env: Environment, note: HostFact, projects: string[]): HostFact[] {
  const parts = new Map<string | undefined, { body: string; folders?: string[] }>();
  for (const sentence of note.body.split(SENTENCE_START)) {
    const folders = foldersNamedIn(env, sentence, projects)?.filter((name) => isAbsolute(name));
    const body = (parts.get(folders?.join())?.body ?? "") + sentence;
    parts.set(folders?.join(), { body, ...folders && { folders } });
  }
  return [...parts.values()].map(({ body, ...scope }) => (
    { key: body.trim(), kind: note.kind, body: body.trim(), ...scope }
  ));
}

/** Returns the projects by which the index is grouped. Each is a folder, or only a name. */
export function indexedProjects(env: Environment, summary: Section[]): string[] {
  return summary.filter((section) => section.level > 2 && isInIndex(section))
    .map(({ headings }) => headings.at(-1) ?? "")
    .filter((heading) => !/^(?:\d{4}-|Older Memory)/i.test(heading))
    .flatMap((heading) => {
      const paths = pathsInCwd(env, heading);
      return paths.length > 0 ? paths : heading.replaceAll("`", "");
    });
}

/** Returns the index's lines, each with the folders that its headings name. */
export function indexLines(env: Environment, summary: Section[]): PlacedText[] {
  return summary.filter(isInIndex).flatMap(({ headings, lines }) => {
    const folders = headings.flatMap((heading) => pathsInCwd(env, heading));
    return lines.filter((line) => line.trim() !== "").map((body) => ({ body, folders }));
  });
}

/**
 * Drops each note that Codex lifted from the handbook, where the note has its project already. A
 * lifted note keeps most of its words, or the user's quoted request.
 *
 * Any other note that names no project goes to the projects of the handbook entries with the same
 * code or subject, or else to the project whose vocabulary the note uses. Failing both, "Run `make
 * seed` first" goes nowhere, because it is false in most projects, and "Keep answers short" goes to
 * every project.
 */
export function placeSummaryNotes(
  notes: HostFact[],
  handbook: HandbookEntry[],
  index: PlacedText[],
): HostFact[] {
  const foldersOfSubject = subjectFinder([...handbook, ...index]);
  const entries = handbook.filter(({ folders, isCopy }) => isCopy || folders?.length !== 0)
    .map((entry) => ({ ...entry, words: new Set(queryTerms(entry.body)) }));
  return notes.flatMap((note) => {
    const words = queryTerms(note.body);
    const sharesWords = (entry: { words: Set<string> }, share: number): boolean =>
      words.filter((word) => entry.words.has(word)).length >=
        Math.max(MIN_SHARED_WORDS, words.length * share);
    const quotes = note.body.match(QUOTE)?.filter((quote) =>
      byteLength(quote) >= MIN_QUOTE_BYTES
    ) ?? [];
    const isLifted = entries.some((entry) =>
      [note.body.replace(/\.$/, ""), ...quotes].some((text) => entry.body.includes(text)) ||
      sharesWords(entry, ORIGINAL_SHARE)
    );
    if (isLifted) return [];
    const named = note.folders?.filter((folder) => isAbsolute(folder)) ?? [];
    if (named.length > 0) return { ...note, folders: named };

    const code = note.body.match(/`[^`\n]{1,200}`/g)?.filter((span) => PROJECT_CODE.test(span)) ??
      [];
    const related = entries.filter((entry) =>
      code.some((span) => entry.body.includes(span)) || sharesWords(entry, SUBJECT_SHARE)
    );
    const ofRelated = related.flatMap(({ folders = [] }) => folders);
    const folders = [...new Set(ofRelated.length > 0 ? ofRelated : foldersOfSubject(words))].sort();
    const isOfProject = note.folders || folders.length > 0 || code.length > 0 ||
      (note.kind === "fact" && NAMED_SUBJECT.test(note.body));
    return isOfProject ? { ...note, folders } : note;
  });
}

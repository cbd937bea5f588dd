/**
 * Reads the notes that earlier versions of Claude Code wrote into `MEMORY.md` itself. Today the
 * file is an index, and a file that has lived through both versions is a mix:
 *
 *     # Shop                          the title: no fact
 *     What I know about the shop.     the introduction: no fact
 *     - Tests need Redis              a fact
 *     ## Build                        one fact for the topic, without the entry
 *     - Use `make ci`
 *     - Details in [build](build.md)  an entry: no fact
 */
import { dirname } from "pathe";
import { isTyped } from "../shared/memory/fact_file.ts";
import { filesInStore, MAX_STORE_DEPTH, readSideFile } from "../shared/memory/files.ts";
import { parseNote } from "../shared/memory/front_matter.ts";
import { pointsToNote } from "../shared/memory/index_entries.ts";
import { kindOfNote } from "../shared/memory/kinds.ts";
import { blocksOf, BULLET, fenceTracker, itemsOf, sectionsOf } from "../shared/memory/sections.ts";
import type { HostFact } from "../shared/memory/store.ts";

/** How many of the files beside the index are opened in search of a typed note. */
const MAX_NOTES_OPENED = 20;
const FRONT_MATTER_LENGTH = 4096;
const INDEX_HEADING =
  /^(?:\w+ )?index$|\b(?:(?:topic|memory) files|contents)$|^(?:about|how to use)(?: this (?:file|memory|index))?$/i;
/** The headings by which an index groups its entries. */
const TYPE_HEADING = /^(?:user|feedback|project|reference)s?(?: memories)?$/i;
const PLACEHOLDER =
  /^[\W_]*(?:(?:none|empty|nothing|n\/a|tbd|todo)(?: yet| so far)?|no (?:\w+ )?(?:memories|entries|notes)\b.{0,60}|(?:no|none|nothing) .{0,40}\b(?:yet|so far|recorded|saved)|add .{0,40}\bhere|to be (?:added|filled|written|documented)\b.{0,60})[\W_]*$/i;
const ABOUT_INDEX =
  /\bMEMORY\.md\b|\b[Tt]his (?:index|file (?:is|lists|holds|stores|contains))\b|\b[Oo]ne[- ]line (?:each|per (?:memory|note|entry|file))\b|\b(?:[Ee]ach|[Ee]very) (?:memory|entry|line) (?:below|links|points)\b|\b[Ii]ndex of (?:\w+ )?(?:memor|notes)|\b(?:[Mm]emories|[Ee]ntries|[Nn]otes) (?:\w+ ){1,3}here\b|^[\W_]*Last updated\b/;

const indentOf = (line: string): number => line.search(/\S|$/);
const hasBullet = (block: string): boolean => block.split("\n").some((line) => BULLET.test(line));

/**
 * Removes each line that is no note, with the lines that are wrapped or nested below that line. If
 * only the first line is left, and is no whole sentence, it was a label for the removed lines.
 */
function withoutLines(block: string, isNoNote: (line: string) => boolean): string {
  const isCode = fenceTracker();
  const lines = block.split("\n");
  let removedIndent: number | undefined;
  const kept = lines.filter((line) => {
    const isInCode = isCode(line);
    const startsItem = BULLET.test(line.trimStart()) && !isInCode;
    if (removedIndent !== undefined && (!startsItem || indentOf(line) > removedIndent)) {
      return false;
    }
    removedIndent = !isInCode && isNoNote(line) ? indentOf(line) : undefined;
    return removedIndent === undefined;
  });
  const text = kept.join("\n").trim();
  return kept.length < lines.length && !/\n|[.。]$/.test(text) ? "" : text;
}

/**
 * Returns the blocks of a section that are notes. A paragraph above an entry introduces the entry.
 * Beside typed notes, a section that consists mostly of entries is an index as a whole.
 */
function notesAmong(blocks: string[], notePaths: string[], hasTypedNotes: boolean): string[] {
  const isEntry = (line: string): boolean => pointsToNote(line, notePaths);
  const remainders = blocks.map((block) => withoutLines(block, isEntry));
  if (hasTypedNotes && remainders.filter(Boolean).length < blocks.length / 2) return [];
  const hasEntry = blocks.map((block, index) => remainders[index] !== block);
  const isNoNote = (line: string): boolean =>
    isEntry(line) || PLACEHOLDER.test(line) || ABOUT_INDEX.test(line);
  return blocks.map((block, index) => {
    const notes = withoutLines(block, isNoNote);
    const leadsToList = hasEntry[index] ? hasBullet(block) : hasEntry[index + 1] &&
      hasBullet(blocks[index + 1] ?? "");
    const isIntroduction = !hasBullet(notes) && !notes.includes("```") &&
      (leadsToList || (hasTypedNotes && hasEntry.includes(true)));
    return isIntroduction ? "" : notes;
  }).filter((notes) => /[\p{L}\p{N}]/u.test(notes));
}

const joinBlocks = (blocks: string[]): string =>
  blocks.map((block, index) =>
    BULLET.test(block) && BULLET.test(blocks[index - 1] ?? "") ? block : `\n${block}`
  ).join("\n").trim();

/**
 * Returns a fact for each `##` topic, and for each bullet that stands under no topic. Beside typed
 * notes, or in a file that calls itself an index, only the topics count.
 */
export function notesInIndex(text: string, path: string): HostFact[] {
  const notePaths = filesInStore(dirname(path), MAX_STORE_DEPTH).filter((file) => file !== path);
  const hasTypedNotes = notePaths.slice(0, MAX_NOTES_OPENED)
    .some((file) => isTyped(parseNote(readSideFile(file).slice(0, FRONT_MATTER_LENGTH))));
  return sectionsOf(parseNote(text).body).flatMap(({ level, headings, lines }): HostFact[] => {
    const heading = headings.at(-1) ?? "";
    const isCalledIndex = /\bindex\b/i.test(headings[0] ?? "");
    const isIndex = INDEX_HEADING.test(heading) ||
      ((level < 2 || TYPE_HEADING.test(heading)) && (hasTypedNotes || isCalledIndex)) ||
      (level > 2 && headings.slice(1).some((heading) => INDEX_HEADING.test(heading))) ||
      (level > 1 && pointsToNote(heading, []));
    if (isIndex) return [];
    const notes = notesAmong(blocksOf(lines), notePaths, hasTypedNotes);
    if (level < 2) {
      return notes.filter(hasBullet).flatMap((block) => itemsOf(block.split("\n")))
        .map((body) => ({ key: body, kind: kindOfNote(body) ?? "fact", body }));
    }
    const body = joinBlocks(notes);
    const title = headings.slice(headings.length > 2 ? -2 : -1).join(": ");
    const kind = kindOfNote("", title) ?? "fact";
    return body ? [{ key: `${title}\n${body}`, kind, title, body }] : [];
  });
}

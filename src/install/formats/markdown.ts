/** Adds and removes carryover's block, between two marker comments, in the user's Markdown file. */
import {
  appendSection,
  lineNumberAt,
  newlineStyleOf,
  refusedEditError,
  removeSection,
  splice,
} from "./splicer.ts";

const START_MARKER = "<!-- carryover:start -->";
const END_MARKER = "<!-- carryover:end -->";

/**
 * Returns the offset ranges of carryover's blocks, and whether the text ends inside a code fence. A
 * marker counts only if it is a whole line outside any code fence.
 */
function findBlocks(text: string): { blocks: [number, number][]; inFence: boolean } {
  const blocks: [number, number][] = [];
  let openFence: string | undefined;
  let blockStart: number | undefined;
  const unpairedMarkerError = (offset: number): Error =>
    refusedEditError(`the carryover marker at line ${lineNumberAt(text, offset)} has no partner`);
  for (const { 0: raw, index } of text.matchAll(/^.+/gm)) {
    const line = raw.trimEnd();
    const [, fenceChars, textAfterFence] = /^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)/.exec(line) ?? [];
    if (openFence) {
      openFence = fenceChars?.startsWith(openFence) && !textAfterFence ? undefined : openFence;
    } else if (fenceChars) openFence = fenceChars;
    else if (line === START_MARKER) {
      if (blockStart !== undefined) throw unpairedMarkerError(blockStart);
      blockStart = index;
    } else if (line === END_MARKER) {
      if (blockStart === undefined) throw unpairedMarkerError(index);
      blocks.push([blockStart, index + END_MARKER.length]);
      blockStart = undefined;
    }
  }
  if (blockStart !== undefined) throw unpairedMarkerError(blockStart);
  return { blocks, inFence: openFence !== undefined };
}

function withoutBlocks(text: string, blocks: [number, number][]): string {
  return blocks.reduceRight((rest, [from, to]) => removeSection(rest, from, to), text);
}

export function countBlocks(text: string): number {
  return findBlocks(text).blocks.length;
}

export function removeBlock(text: string): string {
  return withoutBlocks(text, findBlocks(text).blocks);
}

/** Returns the text with exactly one carryover block, which holds `content`. */
export function setBlock(text: string, content: string): string {
  const { blocks: [first, ...duplicates], inFence } = findBlocks(text);
  const block = `${START_MARKER}\n${content.trim()}\n${END_MARKER}`;
  if (first) {
    return splice(
      withoutBlocks(text, duplicates),
      ...first,
      block.replaceAll("\n", newlineStyleOf(text)),
    );
  }
  if (inFence) throw refusedEditError("it ends inside a code fence that is never closed");
  return appendSection(text, block);
}

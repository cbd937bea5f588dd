/** Adds and removes carryover's block, between two marker comments, in the user's Markdown file. */
import { appendSection, eolOf, lineAt, refusal, removeSection, splice } from "./splicer.ts";

const START = "<!-- carryover:start -->";
const END = "<!-- carryover:end -->";

/**
 * Returns the offset ranges of carryover's blocks, and whether the text ends inside a code fence. A
 * marker counts only if it is a whole line outside any code fence.
 */
function findBlocks(text: string): { blocks: [number, number][]; inFence: boolean } {
  const blocks: [number, number][] = [];
  let fence: string | undefined;
  let open: number | undefined;
  const unpaired = (offset: number): Error =>
    refusal(`the carryover marker at line ${lineAt(text, offset)} has no partner`);
  for (const { 0: raw, index } of text.matchAll(/^.+/gm)) {
    const line = raw.trimEnd();
    const [, run, after] = /^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)/.exec(line) ?? [];
    if (fence) fence = run?.startsWith(fence) && !after ? undefined : fence;
    else if (run) fence = run;
    else if (line === START) {
      if (open !== undefined) throw unpaired(open);
      open = index;
    } else if (line === END) {
      if (open === undefined) throw unpaired(index);
      blocks.push([open, index + END.length]);
      open = undefined;
    }
  }
  if (open !== undefined) throw unpaired(open);
  return { blocks, inFence: fence !== undefined };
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
  const { blocks: [first, ...extra], inFence } = findBlocks(text);
  const block = `${START}\n${content.trim()}\n${END}`;
  if (first) {
    return splice(withoutBlocks(text, extra), ...first, block.replaceAll("\n", eolOf(text)));
  }
  if (inFence) throw refusal("it ends inside a code fence that is never closed");
  return appendSection(text, block);
}

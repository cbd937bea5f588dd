/** Aider appends every session to one Markdown file, with no ids and few times. */
import { basename, dirname } from "pathe";
import type { Span } from "../../home/capture_history.ts";
import { Failure } from "../../system/errors.ts";
import { exists, modifiedAt, statOf } from "../../system/files.ts";
import { LIMITS } from "../../system/limits.ts";
import { readLines } from "../../system/lines.ts";
import { parseTime } from "../../system/time.ts";
import { type Turn, typedTurns } from "../transcripts/turns.ts";
import { checkSize } from "./parts.ts";
import type { Conversation, History } from "./store.ts";
import { AIDER_FILE, aiderFiles } from "./unhooked.ts";

const HEADING = /^\uFEFF?# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\s*$/;
const MARK = /^(?:####|>)(?: |$)/;
/** Aider logs the question of these again as a prompt of its own. */
const ASKS = /^\/(?:ask|code|architect|context|help)\s+/;

const localTime = (text: string): number | undefined => parseTime(text.replace(" ", "T"));

/** When each prompt was typed, by its first line, from the input history beside the file. */
function promptTimes(path: string): Map<string, number[]> {
  const times = new Map<string, number[]>();
  let at: number | undefined;
  for (const { text = "" } of statOf(path)?.isFile ? readLines(path, 0) : []) {
    if (text.startsWith("# ")) at = localTime(text.slice(2, 25));
    else if (at && text.startsWith("+")) {
      const line = text.slice(1).trim().replace(ASKS, "");
      if (!times.get(line)?.push(at)) times.set(line, [at]);
      at = undefined;
    }
  }
  return times;
}

interface Block {
  by: "user" | "aider" | "agent";
  lines: string[];
}

/** A session's lines, grouped by who wrote them. */
function blocksOf(path: string, from: number, to: number): Block[] {
  const blocks: Block[] = [];
  let fenced = false;
  let pads = false;
  let padsPrompts: boolean | undefined;
  for (const { text = "", end, closed } of readLines(path, from)) {
    if (end > to || !closed) break;
    const line = text.replace(/\r$/, "");
    // Aider ends its own lines with two spaces, which also ends a code block that was cut short.
    const isPadded = line.endsWith("  ");
    const found: string | undefined = !fenced || isPadded ? MARK.exec(line)?.[0] : undefined;
    if (found?.[0] === "#") padsPrompts ??= isPadded;
    if (found) pads ||= isPadded;
    // So, unless an editor has trimmed the file, a heading without them is part of an answer.
    const mark: string | undefined = found?.[0] === "#" && padsPrompts && !isPadded
      ? undefined
      : found;
    const last = blocks.at(-1);
    // Only the first line of a long notice has the mark.
    const isRest: boolean = pads && !mark && last?.by === "aider" && line !== "" &&
      !last.lines.at(-1)?.endsWith("  ");
    const by: Block["by"] = isRest ? "aider" : !mark ? "agent" : mark[0] === "#" ? "user" : "aider";
    fenced = by === "agent" && fenced !== /^\s*```/.test(line);
    if (last?.by === by) last.lines.push(line.slice(mark?.length));
    else blocks.push({ by, lines: [line.slice(mark?.length)] });
  }
  return blocks;
}

function noticeTurns(line: string, id: string): Turn[] {
  const [, edited] = /^Applied edit to (.+)/.exec(line) ?? [];
  if (edited) return [{ id, type: "tool", call: id, name: "edit", paths: [edited], edits: true }];
  const [, command] = /^Running (.+)/.exec(line) ?? [];
  if (command) return [{ id, type: "tool", call: id, name: "run", command }];
  const [, subject] = /^Commit [0-9a-f]{7,} (.+)/.exec(line) ?? [];
  if (!subject) return [];
  // It commits by itself. This is the command that would have done the same.
  const commit = `git commit -m '${subject.replaceAll("'", "'\\''")}'`;
  return [
    { id, type: "tool", call: id, name: "commit", command: commit },
    { id, type: "result", call: id, outcome: "passed" },
  ];
}

function promptTurns(text: string, id: string): Turn[] {
  const [, git = "", command] = /^(?:\/(?:run|test) +|!|\/(git +))(.+)/.exec(text) ?? [];
  if (command) return [{ id, type: "tool", call: id, name: "run", command: git + command }];
  // Every other command is Aider's own, and its arguments are files or settings.
  return /^\/[\w-]+(?:\s|$)/.test(text) ? [] : typedTurns(text, { id });
}

/** An answer without the files and edits that it spells out. */
function withoutEdits(text: string): string {
  return text.replace(/<(think(?:ing-content-\w+)?)>[^]*?<\/\1>/g, "")
    .replace(
      /^(?:\S+\n)?```.*\n(?:\S+\n)?<{5,9} SEARCH\n[^]*?(?:^>{5,9} REPLACE\n```|$(?![^]))/gm,
      "",
    );
}

function readSession(
  blocks: Block[],
  { from: start, until }: Span,
  timeOf: (line: string) => number[],
): Turn[] {
  const turns: Turn[] = [];
  let at = start;
  let asked: string | undefined;
  let isPastBanner = false;
  let written: Turn["written"];
  for (const [index, { by, lines: untrimmed }] of blocks.entries()) {
    const lines = untrimmed.map((line) => line.trimEnd());
    const id = String(index);
    let text = lines.join("\n").trim();
    let found: Turn[] = [];
    if (by === "user") {
      const isRepeat = text === asked;
      asked = ASKS.test(text) ? text = text.replace(ASKS, "") : undefined;
      const typed = timeOf(text.split("\n", 1)[0] ?? "").find((time) => time > at);
      at = typed ?? at;
      written = typed ? undefined : { from: at, until };
      found = isRepeat ? [] : promptTurns(text.replace(/^<blank>$/gm, ""), id);
      isPastBanner = true;
    } else if (by === "aider") {
      found = lines.flatMap((line, place) => noticeTurns(line, `${id}.${place}`));
    } else if (text && isPastBanner) {
      asked = undefined;
      found = [{ id, type: "agent", text: withoutEdits(text) }];
    }
    for (const turn of found) turns.push({ ...turn, at, written });
  }
  return turns;
}

function listSessions(path: string): Conversation[] {
  const size = statOf(path)?.size ?? 0;
  checkSize(size, LIMITS.decompressed);
  const headings: { time: string; start: number; end: number }[] = [];
  let hasText = false;
  for (const { text = "", start, end, closed } of readLines(path, 0)) {
    const time = HEADING.exec(text)?.[1];
    if (time) headings.push({ time, start, end });
    hasText ||= closed && text.trim() !== "";
  }
  if (hasText && headings.length === 0) {
    throw new Failure("FAILED", 'No line of it starts with "# aider chat started at"');
  }
  let times: Map<string, number[]> | undefined;
  const timeOf = (line: string): number[] =>
    (times ??= promptTimes(`${dirname(path)}/.aider.input.history`)).get(line) ?? [];
  let twins = 0;
  return headings.map(({ time, end: from }, index) => {
    const to = headings[index + 1]?.start ?? size;
    const updated = localTime(time);
    twins = headings[index - 1]?.time === time ? twins + 1 : 0;
    return {
      session: time.replace(/[-:]/g, "").replace(" ", "T") + (twins ? `-${twins + 1}` : ""),
      cwd: basename(path) === AIDER_FILE ? dirname(path) : undefined,
      updated,
      version: String(to - from),
      size: to - from,
      read(): Turn[] {
        checkSize(to - from);
        const until = localTime(headings[index + 1]?.time ?? "") ?? modifiedAt(statOf(path));
        return readSession(blocksOf(path, from, to), { from: updated ?? 0, until }, timeOf);
      },
    };
  });
}

export const aiderHistory: History = {
  inProject: true,
  stores: [{
    find: (env, projects) => aiderFiles(env, [...projects, env.home]).filter(exists),
    pattern: /aider\.chat\.history\.md$/,
    opening: /^\s*# aider chat started at \d/,
    open: (path) => ({ conversations: listSessions(path) }),
  }],
};

/**
 * Reads Aider's history. Aider appends every session to one Markdown file, which has no ids and has
 * a timestamp only in each session's heading.
 */
import { basename, dirname } from "pathe";
import type { TimeRange } from "../../home/capture_history.ts";
import { Failure } from "../../system/errors.ts";
import { exists, modifiedAt, statOf } from "../../system/files.ts";
import { LIMITS } from "../../system/limits.ts";
import { readLines } from "../../system/lines.ts";
import { parseTime } from "../../system/time.ts";
import type { CommandEnding } from "../shared/transcripts/results.ts";
import { type Turn, typedPromptTurns } from "../shared/transcripts/turns.ts";
import { withoutEdits, withoutReasoning } from "./answers.ts";
import { type Block, blocksOf } from "./blocks.ts";
import { checkSize, commandResultTurn } from "../shared/history/turn_builders.ts";
import type { Conversation, HostHistory } from "../shared/history/store.ts";
import { AIDER_HISTORY_FILE, aiderHistoryFiles } from "./history_files.ts";

const SESSION_HEADING = /^# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\s*$/;
/**
 * Matches chat-mode commands such as `/ask`. Aider logs their argument again as a separate prompt.
 */
const CHAT_MODE_COMMAND = /^\/(?:ask|code|architect|context|help)\s+/;
/**
 * Matches text that Aider generates but logs as a prompt: for `/lint`, for `/help`, and for a
 * confirmation that was answered for a whole group.
 */
const GENERATED_PROMPT =
  /^(?:# Fix any errors below, if possible\.|# Question: [^]*\n# Relevant docs:|.*\(Y\)es\/\(N\)o.{0,80}: ?(?:all|skip)$)/;

const parseLocalTime = (text: string): number | undefined => parseTime(text.replace(" ", "T"));

/**
 * Reads Aider's input history, and maps each prompt's first line to the times at which it was
 * typed.
 */
function promptTimes(path: string): Map<string, number[]> {
  const times = new Map<string, number[]>();
  let at: number | undefined;
  for (const { text = "" } of statOf(path)?.isFile ? readLines(path, 0) : []) {
    if (text.startsWith("# ")) at = parseLocalTime(text.slice(2, 25));
    else if (at && text.startsWith("+")) {
      const line = text.slice(1).trim().replace(CHAT_MODE_COMMAND, "");
      if (!times.get(line)?.push(at)) times.set(line, [at]);
      at = undefined;
    }
  }
  return times;
}

/** Returns the complete lines between two byte offsets. */
function sessionLines(path: string, from: number, to: number): string[] {
  const lines: string[] = [];
  for (const { text = "", end, closed } of readLines(path, from)) {
    if (end > to || !closed) break;
    lines.push(text.replace(/\r$/, ""));
  }
  return lines;
}

const textOf = ({ lines }: Block): string => lines.map(({ text }) => text).join("\n").trim();

const editedFileIn = (notice: string): string | undefined =>
  /^Applied edit to (.+)/.exec(notice)?.[1];

function commandAndResultTurns(
  id: string,
  name: string,
  command: string,
  ending?: CommandEnding,
): Turn[] {
  return [{ id, type: "tool", call: id, name, command }, commandResultTurn({ id }, id, "", ending)];
}

/** Converts one of Aider's notices to turns, if it reports an edit, a command or a commit. */
function noticeTurns(line: string, id: string): Turn[] {
  const edited = editedFileIn(line);
  if (edited) return [{ id, type: "tool", call: id, name: "edit", paths: [edited], edits: true }];
  const [, command] = /^Running (.+)/.exec(line) ?? [];
  if (command) return commandAndResultTurns(id, "run", command);
  const [, subject] = /^Commit [0-9a-f]{7,} (.+)/.exec(line) ?? [];
  if (!subject) return [];
  // Aider makes commits itself. Record the equivalent git command.
  const commit = `git commit -m '${subject.replaceAll("'", "'\\''")}'`;
  return commandAndResultTurns(id, "commit", commit, { code: 0 });
}

/**
 * Infers whether a `/test` command passed, since Aider logs no exit code. Aider passes the output
 * to the model if and only if the exit code is not 0, and a later prompt shows that the command has
 * ended.
 */
function testEnding(nextBlocks: Block[]): CommandEnding {
  const next = nextBlocks.findIndex(({ author }) => author === "user");
  const between = nextBlocks.slice(0, next < 0 ? undefined : next).filter(textOf);
  const notices = between.flatMap(({ author, lines }) => author === "aider" ? lines : []);
  const hasNotice = (pattern: RegExp): boolean => notices.some(({ text }) => pattern.test(text));
  if (
    hasNotice(/^Added \d+ lines? of output/) || between.some(({ author }) => author === "agent")
  ) {
    return { failed: true };
  }
  // Older releases log the output as one notice, so a single notice does not mean a failure.
  return { endedWell: next >= 0 && notices.length <= 1 && !hasNotice(/^(?:\^C|Error|Unable)/) };
}

/** Converts a prompt to turns. `/run`, `/test`, `/git` and `!` become shell commands. */
function promptTurns(text: string, id: string, nextBlocks: Block[]): Turn[] {
  const [, test, git = "", command] = /^(?:\/run +|\/(test) +|!|\/(git +))(.+)/.exec(text) ?? [];
  if (command) {
    return commandAndResultTurns(
      id,
      "run",
      git + command,
      test ? testEnding(nextBlocks) : undefined,
    );
  }
  // Any other slash command controls Aider itself, and its arguments are only files or settings.
  return /^\/[\w-]+(?:\s|$)/.test(text) || GENERATED_PROMPT.test(text)
    ? []
    : typedPromptTurns(text, { id });
}

/**
 * Converts a session's blocks to turns. `timesOfPrompt` returns the times at which a prompt with
 * this first line was typed.
 */
function readSession(
  blocks: Block[],
  { from: start, until }: TimeRange,
  timesOfPrompt: (line: string) => number[],
): Turn[] {
  const turns: Turn[] = [];
  let at = start;
  let lastQuestion: string | undefined;
  let lastAnswer: string | undefined;
  let isPastBanner = false;
  let timeBounds: Turn["timeBounds"];
  for (const [index, block] of blocks.entries()) {
    const { author, id, lines } = block;
    const nextBlocks = blocks.slice(index + 1, index + 5);
    let text = textOf(block);
    let blockTurns: Turn[] = [];
    if (author === "user") {
      // In architect mode, the answer is logged again as the prompt of the model that edits.
      const isDuplicate = text === lastQuestion || text === lastAnswer;
      lastAnswer = undefined;
      lastQuestion = CHAT_MODE_COMMAND.test(text)
        ? text = text.replace(CHAT_MODE_COMMAND, "")
        : undefined;
      const typedAt = timesOfPrompt(text.split("\n", 1)[0] ?? "").find((time) => time > at);
      at = typedAt ?? at;
      timeBounds = typedAt ? undefined : { from: at, until };
      blockTurns = isDuplicate ? [] : promptTurns(text.replace(/^<blank>$/gm, ""), id, nextBlocks);
      isPastBanner = true;
    } else if (author === "aider") {
      blockTurns = lines.flatMap((line) => noticeTurns(line.text, line.id));
    } else if (text && isPastBanner) {
      lastQuestion = undefined;
      lastAnswer = withoutReasoning(text).trim();
      const edited = new Set(nextBlocks[0]?.lines.flatMap((line) => editedFileIn(line.text) ?? []));
      blockTurns = [{ id, type: "agent", text: withoutEdits(lastAnswer, edited) }];
    }
    for (const turn of blockTurns) turns.push({ ...turn, at, timeBounds });
  }
  return turns;
}

/**
 * Splits the file at its session headings. A session's id is its start time, with a counter added
 * if several sessions started in the same second.
 */
function listSessions(path: string): Conversation[] {
  const size = statOf(path)?.size ?? 0;
  checkSize(size, LIMITS.decompressed);
  const headings: { time: string; start: number; end: number }[] = [];
  let hasText = false;
  for (const { text = "", start, end, closed } of readLines(path, 0)) {
    const time = SESSION_HEADING.exec(text)?.[1];
    if (time) headings.push({ time, start, end });
    hasText ||= closed && text.trim() !== "";
  }
  if (hasText && headings.length === 0) {
    throw new Failure("FAILED", 'No line of it starts with "# aider chat started at"');
  }
  let times: Map<string, number[]> | undefined;
  const timesOfPrompt = (line: string): number[] =>
    (times ??= promptTimes(`${dirname(path)}/.aider.input.history`)).get(line) ?? [];
  let sameTimeCount = 0;
  return headings.map(({ time, end: from }, index) => {
    const to = headings[index + 1]?.start ?? size;
    const updated = parseLocalTime(time);
    sameTimeCount = headings[index - 1]?.time === time ? sameTimeCount + 1 : 0;
    return {
      session: time.replace(/[-:]/g, "").replace(" ", "T") +
        (sameTimeCount ? `-${sameTimeCount + 1}` : ""),
      cwd: basename(path) === AIDER_HISTORY_FILE ? dirname(path) : undefined,
      updated,
      version: String(to - from),
      size: to - from,
      read(): Turn[] {
        checkSize(to - from);
        const until = parseLocalTime(headings[index + 1]?.time ?? "") ?? modifiedAt(statOf(path));
        const blocks = blocksOf(sessionLines(path, from, to));
        return readSession(blocks, { from: updated ?? 0, until }, timesOfPrompt);
      },
    };
  });
}

export const aiderHistory: HostHistory = {
  isInsideProject: true,
  stores: [{
    find: (env, projects) => aiderHistoryFiles(env, [...projects, env.home]).filter(exists),
    pathPattern: /aider\.chat\.history\.md$/,
    firstBytesPattern: /^\s*# aider chat started at \d/,
    open: (path) => ({ conversations: listSessions(path) }),
  }],
};

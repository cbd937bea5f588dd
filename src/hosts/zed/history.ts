/**
 * Imports Zed's threads from `threads.db`. Each thread is one JSON document, usually compressed
 * with zstd. Newer messages are tagged `User` or `Agent`, and older messages have a `role`.
 */
import { basename } from "pathe";
import { Failure } from "../../system/errors.ts";
import { exists } from "../../system/files.ts";
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import { parseSingleJsonValue } from "../../system/large_json.ts";
import { LIMITS } from "../../system/limits.ts";
import type { Database } from "../../system/sqlite.ts";
import { parseTime } from "../../system/time.ts";
import { decompressChunks } from "../../system/zstd.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import type { CommandEnding } from "../shared/transcripts/results.ts";
import { readAll, readWhileParsing, type TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import { promptTurns, titleTurns, type Turn } from "../shared/transcripts/turns.ts";
import { openDatabaseStore, optionalColumns, queryRows } from "../shared/history/database.ts";
import { checkSize, commandResultTurn, resultTurn } from "../shared/history/turn_builders.ts";
import type { Conversation, HostHistory } from "../shared/history/store.ts";
import { zedDatabasePaths } from "./history_files.ts";

const CANCELLED =
  /^(?:Tool canceled by user|The user stopped this command|Command cancelled: |Permission to run tool denied)/;
/** Matches the sentence that Zed puts before the output of a command that did not exit with 0. */
const FAILURE_PREFIX =
  /^Command (?:"[^]*?" )?(?:failed with exit code (-?\d+)|timed out\.|terminated unexpectedly\.|failed or was interrupted\.).*\s*/;
/** Matches a successful command's result: plain output, or one of Zed's two success notices. */
const SUCCEEDED = /^(?!Command |$)|^Command (?:executed successfully|output too long)/;

/**
 * Infers a command's outcome from its result text. Zed does not flag a failed command as an error.
 */
function endingOf(text: string, failed: boolean): CommandEnding {
  const code = FAILURE_PREFIX.exec(text)?.[1];
  const endedWell = !failed && SUCCEEDED.test(text);
  return { code, failed, endedWell, unfinished: !code && !failed && !endedWell };
}

function toolTurns({ id, name, input, raw_input }: Fields, results: Fields[]): Turn[] {
  const call = toolCall(id, name, raw_input ?? input);
  const tool: Turn = { id: call.call, type: "tool", ...call };
  const result = results.find(({ tool_use_id }) => tool_use_id === id);
  if (!result) return [tool];
  const text = [result.content].flat().map((part) => firstText(part, asFields(part).Text) ?? "")
    .join("\n");
  const cancelled = CANCELLED.test(text);
  const output = text.replace(FAILURE_PREFIX, "").replace(/^```\n?/gm, "");
  return [
    tool,
    call.command && !cancelled
      ? commandResultTurn({ id: call.call }, id, output, endingOf(text, !!result.is_error))
      : resultTurn({ id: call.call }, id, !result.is_error && !cancelled, output, { cancelled }),
  ];
}

/** Joins a prompt's parts. An @-mention becomes its name, without the attached file's contents. */
function promptText(parts: Fields[]): string {
  return parts.map(({ Text, Mention }) => {
    const { uri } = asFields(Mention);
    const { abs_path, name } = asFields(Object.values(asFields(uri))[0]);
    return firstText(Text, name, abs_path, uri) ?? "";
  }).join("");
}

/**
 * Reads one message. `id` is the message's index in the thread, because Zed assigns new ids when it
 * saves an old thread again.
 */
function readMessage(message: Fields, id: string): TurnsOrUnknown {
  const { User, Agent, Compaction, role, segments, text, ...oldFormat } = message;
  if (Compaction) return [{ id, type: "summary", text: asText(asFields(Compaction).Summary) }];
  if (User) {
    return promptTurns(promptText(asList(asFields(User).content).map(asFields)), { id });
  }
  if (Agent) {
    const { content, tool_results } = asFields(Agent);
    const results = Object.entries(asFields(tool_results))
      .map(([tool_use_id, result]) => ({ ...asFields(result), tool_use_id }));
    return asList(content).map(asFields).flatMap(({ Text, ToolUse }): Turn[] =>
      ToolUse ? toolTurns(asFields(ToolUse), results) : [{ id, type: "agent", text: asText(Text) }]
    );
  }
  if (role === "system" || oldFormat.is_hidden) return [];
  const words = firstText(text) ??
    textOf(asList(segments).filter((segment) => asFields(segment).type === "text"));
  if (role === "user") return promptTurns(words, { id });
  if (role !== "assistant") return undefined;
  const results = asList(oldFormat.tool_results).map(asFields);
  const calls = asList(oldFormat.tool_uses).flatMap((use) => toolTurns(asFields(use), results));
  return [{ id, type: "agent", text: words }, ...calls];
}

/**
 * Makes a tool call's paths absolute. Zed starts each path with the name of its workspace root:
 * with the root `/code/app`, `app/main.ts` becomes `/code/app/main.ts`.
 */
function resolveToolPaths(turn: Turn, roots: string[]): Turn {
  const toAbsolute = (path: string): string => {
    const root = roots.find((root) => `${path}/`.startsWith(`${basename(root)}/`));
    return root ? root + path.slice(basename(root).length) : path;
  };
  return turn.type === "tool" ? { ...turn, paths: turn.paths?.map(toAbsolute) } : turn;
}

const workspaceRootsOf = ({ folder_paths }: Fields): string[] =>
  asText(folder_paths).split("\n").filter(Boolean);

function readThread(chunks: Iterable<Uint8Array>, folders: string[]): TurnsOrUnknown {
  let messageIndex = 0;
  const readNext = (item: Fields): TurnsOrUnknown => {
    const turns = readMessage(item, String(messageIndex));
    if (turns) messageIndex++;
    return turns;
  };
  const thread = asFields(parseSingleJsonValue(chunks, readWhileParsing(readNext)));
  if (!Array.isArray(thread.messages)) return undefined;
  // Known messages became turns during parsing. Of the rest, only the string "Resume" is valid.
  const turns = readAll(thread.messages, (message) => message === "Resume" ? [] : undefined);
  const snapshots = asList(asFields(thread.initial_project_snapshot).worktree_snapshots).map(
    asFields,
  );
  const roots = [
    ...folders,
    ...snapshots.flatMap((snapshot) => firstText(snapshot.worktree_path) ?? []),
  ];
  const { worktree_path, git_state } = snapshots[0] ?? {};
  const about: Turn = {
    type: "about",
    cwd: folders.length > 0 ? undefined : firstText(worktree_path),
    branch: firstText(asFields(git_state).current_branch),
    remote: firstText(asFields(git_state).remote_url),
    commit: firstText(asFields(git_state).head_sha),
  };
  const title = firstText(thread.title, thread.summary)?.replace(/^New Thread$/, "");
  return turns &&
    [about, ...turns.map((turn) => resolveToolPaths(turn, roots)), ...titleTurns(title)];
}

function documentChunks({ data_type, size, data }: Fields): Iterable<Uint8Array> {
  checkSize(Number(size));
  if (data_type !== "zstd" && data_type !== "json") {
    throw new Failure("FAILED", `It is stored as "${asText(data_type)}": upgrade carryover`);
  }
  const bytes = data instanceof Uint8Array ? data : new Uint8Array();
  return data_type === "zstd" ? decompressChunks([bytes], LIMITS.decompressed) : [bytes];
}

function listThreads(database: Database): Conversation[] {
  const select = database.prepare(
    `SELECT data_type, length(data) AS size, CASE WHEN length(data) <= ${LIMITS.transcriptDocument}
      THEN CAST(data AS BLOB) END AS data FROM threads WHERE id = ?`,
  );
  const columns = optionalColumns(database, "threads", "parent_id", "folder_paths", "created_at");
  return queryRows(database, `SELECT id, updated_at, length(data) AS size, ${columns} FROM threads`)
    .map((row) => ({
      session: asText(row.id),
      folders: workspaceRootsOf(row),
      background: !!row.parent_id,
      parent: firstText(row.parent_id),
      started: parseTime(row.created_at),
      updated: parseTime(row.updated_at),
      version: `${asText(row.updated_at)} ${asText(row.size)}`,
      // Estimate the decompressed size. Text compresses to about a fifth.
      size: 5 * Number(row.size),
      read(): TurnsOrUnknown {
        const storedThread = select.get(asText(row.id));
        return storedThread
          ? readThread(documentChunks(asFields(storedThread)), workspaceRootsOf(row))
          : [];
      },
    }));
}

export const zedHistory: HostHistory = {
  stores: [{
    find: (env) => zedDatabasePaths(env).filter(exists),
    pathPattern: /\/threads\.db$/,
    isDatabase: true,
    open: (path, deadline) => openDatabaseStore(path, deadline, listThreads),
  }],
};

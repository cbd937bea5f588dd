/** Imports sessions from the `sessions.db` of Devin's CLI, where messages form a tree. */
import { exists } from "../../system/files.ts";
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import type { Database } from "../../system/sqlite.ts";
import { parseTime } from "../../system/time.ts";
import { appData, xdgData } from "../shared/folders.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import type { TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { type IdAndTime, promptTurns, titleTurns, type Turn } from "../shared/transcripts/turns.ts";
import {
  openDatabaseStore,
  optionalColumns,
  queryRows,
  rowsBySession,
} from "../shared/history/database.ts";
import {
  chatCompletionTurns,
  commandResultTurn,
  fieldsIn,
  readAllWithoutOutputs,
  resultTurn,
} from "../shared/history/turn_builders.ts";
import type { Conversation, HostHistory } from "../shared/history/store.ts";

const IN_BACKGROUND = /Command running in background with ID: ([\w-]+)/;
/** Matches the last line of a command's output, such as "Exit code: 1". */
const EXIT_CODE =
  /(?:^|\n)(?:Exit code: |No more output to read\. Shell \S+ exited with code )(-?\d+)\.?(?:\s*$|\n\n.*\n<truncation_notice>)/;
const OUTPUT_HEADING = /^Output from command in shell ([\w-]+).*\n/;
const NOT_RUN = /^(?:Tool '\w+' validation failed|Shell \S+ still has a running command)/;

/** The tool calls seen so far in a session, so that later results can be matched to them. */
interface CallTracker {
  /** The ids of the calls that ran a shell command. */
  commandCalls: Set<string>;
  /** The calls that read a background shell's output or kill the shell, by call id. */
  polls: Map<string, { shell: string; kills: boolean }>;
  /** The id of the call that each shell is running in the background. */
  runningCallByShell: Map<string, string>;
}

/**
 * Converts a tool message to a result turn. If the message shows that a background command has
 * ended, also returns the final result of the call that started the command.
 */
function toolResultTurns(
  message: Fields,
  text: string,
  idAndTime: IdAndTime,
  calls: CallTracker,
): Turn[] {
  const call = asText(message.tool_call_id);
  const extensions = asFields(asFields(message.metadata).extensions);
  const failed = asFields(extensions["chisel/tool_result_meta"]).success === false;
  const isStopped = asFields(extensions["chisel/tool_failure"]).reason === "Canceled";
  const outputTail = text.slice(-1000);
  const code = asText(asFields(asFields(extensions["chisel/terminal_output"]).exit).exit_code) ||
    EXIT_CODE.exec(outputTail)?.[1];
  // Devin reports exit code -1 for a command that Devin itself has stopped.
  const commandEndTurn = (commandCall: string, cancelled: boolean): Turn =>
    commandResultTurn(idAndTime, commandCall, text.replace(OUTPUT_HEADING, ""), {
      code,
      failed,
      unfinished: !code && !failed,
    }, { cancelled: cancelled || Number(code) < 0 });
  if (calls.commandCalls.has(call)) {
    const shell = code ? undefined : IN_BACKGROUND.exec(outputTail)?.[1];
    if (shell) calls.runningCallByShell.set(shell, call);
    else if (code) calls.runningCallByShell.delete(OUTPUT_HEADING.exec(text)?.[1] ?? "");
    return [commandEndTurn(call, isStopped || NOT_RUN.test(text))];
  }
  const callResult = resultTurn(idAndTime, call, !failed, text, { cancelled: isStopped });
  const poll = calls.polls.get(call);
  const commandCall = poll && calls.runningCallByShell.get(poll.shell);
  if (!commandCall || !(code || (poll.kills && !failed))) return [callResult];
  calls.runningCallByShell.delete(poll.shell);
  return [callResult, commandEndTurn(commandCall, poll.kills)];
}

function trackCalls(message: Fields, turns: Turn[], { commandCalls, polls }: CallTracker): void {
  for (const turn of turns) if (turn.type === "tool" && turn.command) commandCalls.add(turn.call);
  for (const call of asList(message.tool_calls).map(asFields)) {
    const { name, arguments: input } = asFields(call.function ?? call);
    const shell = firstText(fieldsIn(input).shell_id);
    if (shell) polls.set(asText(call.id), { shell, kills: name === "kill_shell" });
  }
}

function readMessage(
  message: Fields,
  id: string,
  created: unknown,
  calls: CallTracker,
): TurnsOrUnknown {
  const metadata = asFields(message.metadata);
  const idAndTime = { id, at: parseTime(metadata.created_at) ?? parseTime(created) };
  const text = textOf(message.content);
  switch (message.role) {
    case "system":
      return [];
    case "user":
      return metadata.is_user_input === false ? [] : promptTurns(text, idAndTime);
    case "assistant": {
      const turns = chatCompletionTurns(idAndTime, text, message.tool_calls);
      trackCalls(message, turns, calls);
      return turns;
    }
    case "tool":
      return toolResultTurns(message, text, idAndTime, calls);
    default:
      return undefined;
  }
}

/**
 * Reads the messages on the path from the tree's root to the node `head`. The other branches hold
 * undone messages, subagents' messages or duplicates.
 */
function readActiveBranch(rows: Iterable<Fields>, head: unknown): TurnsOrUnknown {
  const nodes = new Map<unknown, { parent: unknown; id: string }>();
  const turnsByMessageId = new Map<string, TurnsOrUnknown>();
  const calls: CallTracker = {
    commandCalls: new Set(),
    polls: new Map(),
    runningCallByShell: new Map(),
  };
  let lastNodeId: unknown;
  for (const { node_id, parent_node_id, chat_message, created_at, metadata } of rows) {
    const message = fieldsIn(chat_message);
    const id = firstText(message.message_id) ?? asText(node_id);
    nodes.set(lastNodeId = node_id, { parent: parent_node_id, id });
    // When Devin rebuilds a branch, it stores messages again under the same ids. Only the first row
    // of a message has the original timestamp.
    if (turnsByMessageId.has(id)) continue;
    const isSystemPrefix = fieldsIn(metadata).is_system_prefix;
    turnsByMessageId.set(id, isSystemPrefix ? [] : readMessage(message, id, created_at, calls));
  }
  const chain: string[] = [];
  for (
    let nodeId = nodes.has(head) ? head : lastNodeId, node;
    (node = nodes.get(nodeId));
    nodeId = node.parent
  ) {
    chain.push(node.id);
    nodes.delete(nodeId);
  }
  return readAllWithoutOutputs(new Set(chain.reverse()), (id) => turnsByMessageId.get(id));
}

function listSessions(database: Database): Conversation[] {
  const columns = optionalColumns(database, "sessions", "title", "hidden", "main_chain_id");
  const rows = queryRows(database, `SELECT id, working_directory, ${columns} FROM sessions`);
  const nodesOf = rowsBySession(database, "message_nodes");
  return rows.map(({ id, working_directory, title, hidden, main_chain_id }) => ({
    session: asText(id),
    cwd: firstText(working_directory),
    skipReason: hidden ? "it was deleted in the host" : undefined,
    read: () => readActiveBranch(nodesOf(asText(id)), main_chain_id)?.concat(titleTurns(title)),
  }));
}

export const devinHistory: HostHistory = {
  stores: [{
    find: (env) =>
      ({
        linux: [xdgData(env)],
        darwin: [xdgData(env), `${env.home}/Library/Application Support`],
        windows: [appData(env)],
      })[env.platform].map((folder) => `${folder}/devin/cli/sessions.db`).filter(exists),
    pathPattern: /devin\/cli\/sessions\.db$/,
    isDatabase: true,
    open: (path, deadline) => openDatabaseStore(path, deadline, listSessions),
  }],
};

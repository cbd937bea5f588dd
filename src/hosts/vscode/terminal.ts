/** Works out the results of the terminal commands in a VS Code chat. */
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import type { IdAndTime, ToolCall, Turn } from "../shared/transcripts/turns.ts";
import { cancelledTurn, commandResultTurn } from "../shared/history/turn_builders.ts";

/** The ids of calls whose command is still running, by terminal id or else by command text. */
export type RunningCommands = Map<string, string>;

/** The exit code that VS Code reports for a command that the user cancelled. */
const CANCELLED_EXIT_CODE = -1;
const TERMINAL_ID =
  /(?:running in terminal with ID=|running in terminal ID |background using the ID )([\w-]+)/;
/** VS Code builds that store no exit code append this line to a failed command's output. */
const FAILURE_LINE = /Command exited with code (-?[1-9]\d*)\s*$/;
const COMMAND_END_NOTICE =
  /^\[Terminal ([\w-]+) notification: command \w+ with exit code (-?\d+).*\s*(?:Terminal output:)?/;

/**
 * Reduces each tool result to its matches of `TERMINAL_ID` and `FAILURE_LINE`. The result keeps its
 * shape, so the function is idempotent.
 */
export function keepTerminalStatusLines(results: unknown): Fields {
  return Object.fromEntries(
    Object.entries(asFields(results)).flatMap(([id, result]) => {
      const text = asList(asFields(result).content).map((part) => asText(asFields(part).value))
        .join("\n");
      const value = [TERMINAL_ID.exec(text), FAILURE_LINE.exec(text.slice(-200))]
        .flatMap((match) => match?.[0] ?? []).join("\n");
      return value ? [[id, { content: [{ value }] }]] : [];
    }),
  );
}

/**
 * Returns a command's result, and adds an unfinished command to `running`. `part` is the response
 * part that displays the call, and `modelResult` is the result that the model received.
 */
export function terminalResultTurn(
  { call, command = "" }: ToolCall,
  part: Fields,
  modelResult: unknown,
  idAndTime: IdAndTime,
  running: RunningCommands,
): Turn {
  const { terminalCommandState, terminalCommandOutput } = asFields(part.toolSpecificData);
  const statusLines = asText(asFields(asList(asFields(modelResult).content)[0]).value);
  const code = asFields(terminalCommandState).exitCode ?? FAILURE_LINE.exec(statusLines)?.[1];
  if (code === CANCELLED_EXIT_CODE) return cancelledTurn(idAndTime, call);
  const failed = !!asFields(part.resultDetails).isError;
  const unfinished = code === undefined && !failed;
  if (unfinished) running.set(TERMINAL_ID.exec(statusLines)?.[1] ?? command, call);
  const output = firstText(asFields(terminalCommandOutput).text);
  return commandResultTurn(idAndTime, call, output, { code, failed, unfinished });
}

/**
 * Returns the final result of a background command, from the request that VS Code generates when
 * the command ends. `label` quotes the command in backticks.
 */
export function terminalNoticeTurns(
  text: string,
  label: unknown,
  idAndTime: IdAndTime,
  running: RunningCommands,
): Turn[] {
  const [notice = "", terminal = "", code] = COMMAND_END_NOTICE.exec(text) ?? [];
  const key = running.has(terminal) ? terminal : /`([^]+)`/.exec(asText(label))?.[1] ?? "";
  const call = notice && running.get(key);
  if (!call) return [];
  running.delete(key);
  return [commandResultTurn(idAndTime, call, text.slice(notice.length), { code })];
}

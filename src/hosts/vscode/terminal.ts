/** How the commands of a VS Code chat ended. */
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import type { IdAndTime, ToolCall, Turn } from "../shared/transcripts/turns.ts";
import { cancelledTurn, commandTurn } from "../shared/history/turn_builders.ts";

/** The calls that left a command running, by the id of its terminal and by the command. */
export type Running = Map<string, string>;

/** The exit code that VS Code makes up for a command that the person cancelled. */
const CANCELLED = -1;
const TERMINAL_ID =
  /(?:running in terminal with ID=|running in terminal ID |background using the ID )([\w-]+)/;
/** Builds that record no exit code end the output with this line, unless the code is 0. */
const FAILURE = /Command exited with code (-?[1-9]\d*)\s*$/;
const ENDED =
  /^\[Terminal ([\w-]+) notification: command \w+ with exit code (-?\d+).*\s*(?:Terminal output:)?/;

/** What tools told the model, cut down to the two phrases above. It can be cut again. */
export function terminalPhrases(results: unknown): Fields {
  return Object.fromEntries(
    Object.entries(asFields(results)).flatMap(([id, result]) => {
      const text = asList(asFields(result).content).map((part) => asText(asFields(part).value))
        .join("\n");
      const value = [TERMINAL_ID.exec(text), FAILURE.exec(text.slice(-200))]
        .flatMap((match) => match?.[0] ?? []).join("\n");
      return value ? [[id, { content: [{ value }] }]] : [];
    }),
  );
}

/** `part` shows the call, and `told` is what the model got back. */
export function commandResult(
  { call, command = "" }: ToolCall,
  part: Fields,
  told: unknown,
  idAndTime: IdAndTime,
  running: Running,
): Turn {
  const { terminalCommandState, terminalCommandOutput } = asFields(part.toolSpecificData);
  const phrases = asText(asFields(asList(asFields(told).content)[0]).value);
  const code = asFields(terminalCommandState).exitCode ?? FAILURE.exec(phrases)?.[1];
  if (code === CANCELLED) return cancelledTurn(idAndTime, call);
  const failed = !!asFields(part.resultDetails).isError;
  const unfinished = code === undefined && !failed;
  if (unfinished) running.set(TERMINAL_ID.exec(phrases)?.[1] ?? command, call);
  const output = firstText(asFields(terminalCommandOutput).text);
  return commandTurn(idAndTime, call, output, { code, failed, unfinished });
}

/** The end of a background command, which VS Code tells in a request of its own making. */
export function noticeTurns(
  text: string,
  label: unknown,
  idAndTime: IdAndTime,
  running: Running,
): Turn[] {
  const [notice = "", terminal = "", code] = ENDED.exec(text) ?? [];
  const key = running.has(terminal) ? terminal : /`([^]+)`/.exec(asText(label))?.[1] ?? "";
  const call = notice && running.get(key);
  if (!call) return [];
  running.delete(key);
  return [commandTurn(idAndTime, call, text.slice(notice.length), { code })];
}

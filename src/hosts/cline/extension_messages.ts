/** Reads the messages of Cline's editor extension, and of Roo Code, which is a fork of it. */
import { userWrittenText } from "../../text/messages/user_text.ts";
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import {
  ANSWER_TOOLS,
  RESULT_HEADING,
  textBetweenTags,
  userTextIn,
  withoutInstructions,
} from "./extension_prompts.ts";
import type { TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import {
  type IdAndTime,
  promptTurns,
  type Turn,
  typedPromptTurns,
} from "../shared/transcripts/turns.ts";
import { isOnlyApproval, type PendingCall, resultTurns } from "./extension_results.ts";

/**
 * Matches a tool call that the model wrote as XML in its text, as it did before native tool calls:
 * `<read_file><path>a.ts</path></read_file>`.
 */
const XML_CALL = new RegExp(
  "<(execute_command|read_file|write_to_file|replace_in_file|apply_diff|apply_patch|insert_content|" +
    "search_and_replace|search_files|list_files|list_code_definition_names|codebase_search|" +
    "browser_action|web_fetch|use_mcp_tool|access_mcp_resource|ask_followup_question|" +
    "attempt_completion|plan_mode_respon(?:d|se)|act_mode_respond|new_task|switch_mode|" +
    "update_todo_list|fetch_instructions|summarize_task|condense|web_search|new_rule|use_skill|" +
    "use_subagents|load_mcp_documentation|generate_explanation|report_bug|run_slash_command)>([^]*?)(?:</\\1>|$)",
  "g",
);
const XML_ARGUMENT_NAMES =
  "command cwd path input patch result response question todos task_progress context".split(" ");

function parseXmlInput(body: string): Fields {
  // Roo can name several files in one call.
  const files = [...body.matchAll(/<file>\s*<path>([^<]+)<\/path>/g)].map(([, path]) => ({
    path: path?.trim(),
  }));
  return {
    ...Object.fromEntries(XML_ARGUMENT_NAMES.map((key) => [key, textBetweenTags(body, key)])),
    files,
  };
}

function callTurns(idAndTime: IdAndTime, { call, name }: PendingCall, input: Fields): Turn[] {
  // Cline sends its todo list along with any call.
  const progress = toolCall(call, "todos", { todos: input.task_progress }).todos;
  const todos: Turn[] = progress ? [{ ...idAndTime, type: "todos", ...progress }] : [];
  if (ANSWER_TOOLS.test(name)) {
    return [...todos, {
      ...idAndTime,
      type: "agent",
      text: asText(input.result ?? input.response),
    }];
  }
  if (/^(?:summarize_task|condense)$/.test(name)) {
    return [{ ...idAndTime, type: "summary", text: asText(input.context) }];
  }
  const tool = toolCall(call, name, { ...input, path: input.path ?? input.absolutePath });
  const edits = tool.edits || /^(?:apply_diff|insert_content|new_rule)$/.test(name);
  return [{ ...idAndTime, type: "tool", ...tool, edits }, ...todos];
}

/** Reads an assistant message, and replaces the contents of `pendingCalls` with its tool calls. */
function readAnswer(blocks: Fields[], idAndTime: IdAndTime, pendingCalls: PendingCall[]): Turn[] {
  const text = textOf(blocks.filter(({ type }) => type === "text"))
    .replace(/<think(ing)?>[^]*?(?:<\/think\1>|$)/g, "");
  const xmlCalls = [...text.matchAll(XML_CALL)].map(([, name, body = ""], index) => ({
    id: `${idAndTime.id}.${index}`,
    name,
    input: parseXmlInput(body),
  }));
  const calls = [...xmlCalls, ...blocks.filter(({ type }) => type === "tool_use")];
  pendingCalls.length = 0;
  const answerText = text.replace(XML_CALL, "").replace(/\[Response interrupted[^\]]*\]/g, "");
  return [
    { ...idAndTime, type: "agent", text: answerText },
    ...calls.flatMap(({ id, name, input }) => {
      const fields = asFields(input);
      const call = {
        call: asText(id),
        name: asText(name),
        question: firstText(fields.question),
        command: name === "execute_command" ? firstText(fields.command) : undefined,
      };
      pendingCalls.push(call);
      return callTurns(idAndTime, call, fields);
    }),
  ];
}

/**
 * Finds the call that a result belongs to. Results without an id come in the order of their calls.
 */
function callOf(
  pendingCalls: PendingCall[],
  id: unknown,
  name: string | undefined,
  heading: string,
): PendingCall | undefined {
  const sameNameCalls = pendingCalls.filter((other) => other.name === name);
  return pendingCalls.find(({ call }) => call === id) ??
    sameNameCalls.find(({ command }) => command && heading.includes(`'${command}']`)) ??
    sameNameCalls[0];
}

/** Reads a user message, which holds tool results as well as what the user typed. */
function readUserMessage(
  blocks: Fields[],
  idAndTime: IdAndTime,
  pendingCalls: PendingCall[],
): Turn[] {
  const turns: Turn[] = [];
  const textAt = (index: number): string => {
    const { type, content, text } = blocks[index] ?? {};
    return withoutInstructions(type === "tool_result" ? textOf(content) : asText(text));
  };
  for (let index = 0; index < blocks.length; index++) {
    const block = blocks[index] as Fields;
    const text = textAt(index);
    const [heading = "", name] = RESULT_HEADING.exec(text) ?? [];
    if (block.type !== "tool_result" && !heading) {
      turns.push(
        ...typedPromptTurns(userTextIn(text), { ...idAndTime, id: `${idAndTime.id}.${index}` }),
      );
      continue;
    }
    // The result of an XML call starts with a heading, and its body is usually in the next block.
    const body = text.slice(heading.length) || (heading && textAt(++index));
    const call = callOf(pendingCalls, block.tool_use_id, name, heading);
    if (!call) continue;
    turns.push(...resultTurns(idAndTime, call, body, !!block.is_error));
    // Move the answered call to the end, so that the next result matches the next call.
    if (!isOnlyApproval(body)) {
      pendingCalls.push(...pendingCalls.splice(pendingCalls.indexOf(call), 1));
    }
  }
  return turns;
}

/** Returns a function that reads one task's messages, which must come in order. */
export function taskReader(): (message: Fields) => TurnsOrUnknown {
  const pendingCalls: PendingCall[] = [];
  let index = -1;
  return (message) => {
    index++;
    const { role, content, ts, isSummary, isTruncationMarker, type } = message;
    if (isTruncationMarker || type === "reasoning") return [];
    if (role !== "user" && role !== "assistant") return undefined;
    // Condensing a task moves its messages, so the index is the id only if there is no timestamp.
    const at = parseTime(ts);
    const idAndTime = { id: asText(ts) || String(index), at };
    const blocks = typeof content === "string"
      ? [{ type: "text", text: content }]
      : asList(content).map(asFields);
    if (isSummary) {
      return [{ ...idAndTime, type: "summary", text: userWrittenText(textOf(blocks)) }];
    }
    if (role === "assistant") return readAnswer(blocks, idAndTime, pendingCalls);
    const turns = readUserMessage(blocks, idAndTime, pendingCalls);
    // The first message is the user's prompt even if it starts with a slash command or has no tag.
    const firstBlockText = firstText(blocks[0]?.text) ?? "";
    const isUntaggedFirstPrompt = index === 0 &&
      (turns.length === 0 || withoutInstructions(firstBlockText) !== firstBlockText.trim());
    return isUntaggedFirstPrompt
      ? promptTurns(firstBlockText, idAndTime, /<(task|user_message)>/.exec(firstBlockText)?.[1])
      : turns;
  };
}

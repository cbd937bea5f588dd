/** Converts a recorded session into the hook events that Claude Code would have fired during it. */
import { asFields, asList, asText, type Fields, parseJson } from "../../../src/system/json.ts";
import { contentText } from "../sessions/steps.ts";

export interface HostEvent {
  name: string;
  tool?: string;
  /** The event-specific fields of the hook's payload. */
  fields: Fields;
  /** The text that the host appended to the transcript since the previous event. */
  appendedText: string;
}

export function hookEventsOf(transcript: string): HostEvent[] {
  const events: HostEvent[] = [];
  const calls = new Map<unknown, Fields>();
  let appendedText = "";
  let lastAnswer: string | undefined;
  let promptCount = 0;
  const addEvent = (name: string, fields: Fields = {}): void => {
    const tool = asText(fields.tool_name) || undefined;
    events.push({ name, tool, fields: { ...fields, prompt_id: `p${promptCount}` }, appendedText });
    appendedText = "";
  };
  const endTurn = (): void => {
    if (lastAnswer !== undefined) addEvent("Stop", { last_assistant_message: lastAnswer });
    lastAnswer = undefined;
  };
  addEvent("SessionStart", { source: "startup" });
  for (const line of transcript.split("\n").filter(Boolean)) {
    const record = asFields(parseJson(line));
    const { content } = asFields(record.message);
    const blocks = asList(content).map(asFields);
    const isPrompt = record.type === "user" && !record.isMeta && !record.isCompactSummary &&
      !blocks.some(({ type }) => type === "tool_result");
    if (isPrompt) {
      endTurn();
      promptCount++;
      addEvent("UserPromptSubmit", { prompt: contentText(content) });
    }
    appendedText += `${line}\n`;
    if (record.type === "assistant") lastAnswer = contentText(content);
    for (const block of blocks) {
      if (block.type === "tool_use") {
        const call = { tool_name: block.name, tool_input: block.input, tool_use_id: block.id };
        calls.set(block.id, call);
        addEvent("PreToolUse", call);
      } else if (block.type === "tool_result") {
        const [call, stdout] = [calls.get(block.tool_use_id), contentText(block.content)];
        if (block.is_error) addEvent("PostToolUseFailure", { ...call, error: stdout });
        else addEvent("PostToolUse", { ...call, tool_response: { stdout, stderr: "" } });
      }
    }
  }
  endTurn();
  addEvent("SessionEnd", { reason: "other" });
  return events;
}

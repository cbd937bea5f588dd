/** A recorded session as the hook events that Claude Code would have fired during it. */
import { asFields, asList, asText, type Fields, parseJson } from "../../../src/system/json.ts";
import { textOf } from "../sessions/steps.ts";

export interface HostEvent {
  name: string;
  tool?: string;
  fields: Fields;
  /** What the host had added to the transcript since the event before. */
  written: string;
}

export function eventsOf(transcript: string): HostEvent[] {
  const events: HostEvent[] = [];
  const calls = new Map<unknown, Fields>();
  let written = "";
  let answer: string | undefined;
  let prompts = 0;
  const fire = (name: string, fields: Fields = {}): void => {
    const tool = asText(fields.tool_name) || undefined;
    events.push({ name, tool, fields: { ...fields, prompt_id: `p${prompts}` }, written });
    written = "";
  };
  const endTurn = (): void => {
    if (answer !== undefined) fire("Stop", { last_assistant_message: answer });
    answer = undefined;
  };
  fire("SessionStart", { source: "startup" });
  for (const line of transcript.split("\n").filter(Boolean)) {
    const record = asFields(parseJson(line));
    const { content } = asFields(record.message);
    const blocks = asList(content).map(asFields);
    const isPrompt = record.type === "user" && !record.isMeta && !record.isCompactSummary &&
      !blocks.some(({ type }) => type === "tool_result");
    if (isPrompt) {
      endTurn();
      prompts++;
      fire("UserPromptSubmit", { prompt: textOf(content) });
    }
    written += `${line}\n`;
    if (record.type === "assistant") answer = textOf(content);
    for (const block of blocks) {
      if (block.type === "tool_use") {
        const call = { tool_name: block.name, tool_input: block.input, tool_use_id: block.id };
        calls.set(block.id, call);
        fire("PreToolUse", call);
      } else if (block.type === "tool_result") {
        const [call, stdout] = [calls.get(block.tool_use_id), textOf(block.content)];
        if (block.is_error) fire("PostToolUseFailure", { ...call, error: stdout });
        else fire("PostToolUse", { ...call, tool_response: { stdout, stderr: "" } });
      }
    }
  }
  endTurn();
  fire("SessionEnd", { reason: "other" });
  return events;
}

/** A Claude Code transcript or a Codex rollout as plain steps, read without any of the product's code. */
import { asFields, asList, asText, type Fields, parseJson } from "../../../src/system/json.ts";

export interface Step {
  /** The index of its line in the file. */
  line: number;
  kind: "user" | "agent" | "plan" | "call" | "result";
  /** A message, or a call in one line. */
  text: string;
  command?: string;
  /** Where the command ran, if the call says. */
  folder?: string;
  reads?: string;
  edits?: string[];
  failed?: boolean;
}

type Found = Omit<Step, "line">;

export const textOf = (content: unknown): string =>
  typeof content === "string"
    ? content
    : asList(content).map((block) => asText(asFields(block).text)).join("\n");

export const withoutWrappers = (text: string): string =>
  text.replace(/<([a-z]+[-_][\w-]+)>[^]*?<\/\1>/g, "").trim();

export const HOST_MADE = /^(?:\[Request interrupted|Tool loaded|Full transcript|Read the output)/;

function claudePrompt(record: Fields, text: string): Found[] {
  const [, name] = /<command-name>(.*)<\/command-name>/.exec(text) ?? [];
  const typed = /<command-args>([^]*)<\/command-args>/.exec(text)?.[1]?.trim();
  const isSkill = name && text.startsWith("<command-message>");
  const words = typed || isSkill ? `${name} ${typed ?? ""}`.trim() : withoutWrappers(text);
  const isTyped = words && !record.isMeta && !record.isCompactSummary && !HOST_MADE.test(words);
  const own = words.replace(
    /\s*If you need specific details from before exiting plan mode[^]*/,
    "",
  );
  return isTyped ? [{ kind: "user", text: own }] : [];
}

function claudeBlock({ type, name, input, is_error }: Fields): Found[] {
  if (type === "tool_result") return [{ kind: "result", text: "", failed: !!is_error }];
  if (type !== "tool_use") return [];
  const { command, file_path, plan, pattern, description } = asFields(input);
  const path = asText(file_path);
  const call: Found = {
    kind: "call",
    text: `${name} ${asText(command ?? file_path ?? pattern ?? description)}`,
    command: name === "Bash" ? asText(command) : undefined,
    reads: name === "Read" ? path : undefined,
    edits: path && /Edit|^Write/.test(asText(name)) ? [path] : undefined,
  };
  return plan ? [{ kind: "plan", text: asText(plan) }, call] : [call];
}

function claudeSteps(record: Fields): Found[] {
  const { content } = asFields(record.message);
  if (content === undefined || record.isApiErrorMessage) return [];
  const text = textOf(content).trim();
  const said: Found[] = record.type === "user"
    ? claudePrompt(record, text)
    : text
    ? [{ kind: "agent", text }]
    : [];
  return [...said, ...asList(content).map(asFields).flatMap(claudeBlock)];
}

function codexSteps({ payload }: Fields): Found[] {
  const { type, message, name, arguments: given, input, output, item } = asFields(payload);
  if (type === "user_message") {
    const text = withoutWrappers(asText(message).replace(/^[^]*\n## My request for Codex:/, ""));
    return text ? [{ kind: "user", text }] : [];
  }
  if (type === "agent_message" && message) return [{ kind: "agent", text: asText(message) }];
  if (asFields(item).type === "Plan") return [{ kind: "plan", text: asText(asFields(item).text) }];
  if (/_call_output$/.test(asText(type))) {
    return [{
      kind: "result",
      text: "",
      failed: /(?:Exit code:|exited with code) [1-9]/.test(textOf(output)),
    }];
  }
  if (type !== "function_call" && type !== "custom_tool_call") return [];
  const { cmd, command = cmd, workdir } = asFields(parseJson(asText(given)));
  const edits = [...asText(input).matchAll(/\*\*\* (?:Add|Update) File: ([^\n\\]+)/g)]
    .map(([, path = ""]) => path);
  const script = /\bcmd"?: ?("(?:[^"\\]|\\.)*")/.exec(asText(input))?.[1];
  const line = asText(command) || (edits.length === 0 && script ? asText(parseJson(script)) : "");
  return [{
    kind: "call",
    text: `${name} ${line || edits.join(", ")}`,
    command: line || undefined,
    folder: asText(workdir) || undefined,
    edits: edits.length > 0 ? edits : undefined,
  }];
}

export function stepsOf(records: Fields[], host: "claude" | "codex"): Step[] {
  return records.flatMap((record, line) =>
    (host === "codex" ? codexSteps : claudeSteps)(record).map((step) => ({ ...step, line }))
  );
}

/** Measures the bytes that carryover adds to the context of a Claude Code session. */
import { listNames, readState, readText } from "../../../src/system/files.ts";
import { asFields, asList, asText, type Fields, parseJson } from "../../../src/system/json.ts";
import { byteLength } from "../../../src/system/text.ts";
import { parseFrontMatter, splitFrontMatter } from "../../../src/vault/records/record.ts";
import { requestInput } from "../../build/mcp_input.ts";
import type { Scratch } from "../../build/scratch.ts";

/** The parts of the context, with their labels in the table. */
export const PARTS = {
  tools: "MCP tool list",
  instructions: "MCP instructions",
  rule: "The rule",
  skills: "Skill names and descriptions",
  brief: "Brief and handoff",
  recalls: "Records recalled for prompts",
  traps: "Reminders of traps",
  checkpoints: "Reminders to save",
  hints: "Hints after failed commands",
};

export type Part = keyof typeof PARTS;
export type BytesByPart = Partial<Record<Part, number>>;

export interface FixedContext {
  bytes: BytesByPart;
  /** The size of the tool list in a host that sends the model every tool's definition. */
  allToolsBytes: number;
}

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** Starts the MCP server as the host's settings say, and returns its instructions and tools. */
async function askServer({ home, run }: Scratch, cwd: string): Promise<[string, Fields[]]> {
  const { mcpServers } = readState<Fields>(`${home}/.claude.json`) ?? {};
  const { command, args } = asFields(asFields(mcpServers).carryover);
  const input = requestInput("claude-code", "tools/list", {});
  const output = await run(asText(command), asList(args).map(asText), { cwd, input });
  const results = output.split("\n").map((line) => asFields(asFields(parseJson(line)).result));
  return [
    results.map(({ instructions }) => asText(instructions)).join(""),
    results.flatMap(({ tools }) => asList(tools).map(asFields)),
  ];
}

/** Returns the line by which the host lists each installed skill to the model. */
function skillLines(folder: string): Promise<string[]> {
  return Promise.all(
    listNames(folder).map(async (skill) => {
      const parts = splitFrontMatter(readText(`${folder}/${skill}/SKILL.md`) ?? "");
      const { name, description } = await parseFrontMatter(parts?.frontMatter ?? "");
      return `- ${name}: ${description}\n`;
    }),
  );
}

/**
 * Measures what every session gets, from the installed files and the running server. Claude Code
 * sends the model only the name of a tool, unless the tool asks to be always loaded.
 */
export async function measureFixedContext(scratch: Scratch, cwd: string): Promise<FixedContext> {
  const [instructions, tools] = await askServer(scratch, cwd);
  const nameOf = ({ name }: Fields): string => `mcp__carryover__${name}`;
  const definitionOf = (tool: Fields): string =>
    JSON.stringify({
      name: nameOf(tool),
      description: tool.description,
      input_schema: tool.inputSchema,
    });
  const shownTools = tools.map((tool) =>
    asFields(tool._meta)["anthropic/alwaysLoad"] ? definitionOf(tool) : `${nameOf(tool)}\n`
  );
  const bytes = {
    tools: byteLength(shownTools.join("")),
    instructions: byteLength(instructions),
    rule: byteLength(readText(`${scratch.home}/.claude/rules/carryover.md`) ?? ""),
    skills: byteLength((await skillLines(`${scratch.home}/.claude/skills`)).join("")),
  };
  const [missing] = Object.entries(bytes).find(([, size]) => size === 0) ?? [];
  if (missing) throw new Error(`The installed build has no ${missing}`);
  return { bytes, allToolsBytes: byteLength(tools.map(definitionOf).join("")) };
}

/** Tells which part a piece of a reply belongs to. Unlike a list of records, a hint is one line. */
function partOf(piece: string, event: string): Part {
  if (piece.startsWith("<carryover-brief>")) return "brief";
  if (!piece.startsWith("<carryover-memory>")) return "checkpoints";
  if (!piece.startsWith("<carryover-memory>\n")) return "hints";
  return event === "UserPromptSubmit" ? "recalls" : "traps";
}

/** Adds the text that a hook's reply gives the model to `bytes`. Notices to the user do not count. */
export function addReplyBytes(bytes: BytesByPart, event: string, output: string): void {
  if (!output.trim()) return;
  const { hookSpecificOutput, reason } = asFields(JSON.parse(output));
  const { additionalContext, permissionDecisionReason } = asFields(hookSpecificOutput);
  const text = [additionalContext, permissionDecisionReason, reason].map(asText).join("");
  for (const piece of text.split(/(<carryover-(?:brief|memory)>[^]*?<\/carryover-\w+>\n?)/)) {
    const part = partOf(piece, event);
    bytes[part] = (bytes[part] ?? 0) + byteLength(piece);
  }
}

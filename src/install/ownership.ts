/**
 * Recognises the files and config entries that carryover installed, by their content. A marker key
 * would not work, because hosts rewrite their config files and drop unknown keys.
 */
import { SERVER_NAME } from "../hosts/shared/install/artifact_builders.ts";
import { isHookCommand } from "../hosts/shared/install/hook_registration.ts";
import { asFields, isFields, parseJson } from "../system/json.ts";

const COMMAND_KEYS = ["command", "cmd", "powershell", "exec"];

/** Collects the commands at any depth of a config value. For an argv array, takes the program. */
function commandsIn(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    const first: unknown = [inner].flat()[0];
    return COMMAND_KEYS.includes(key) && typeof first === "string" ? [first] : commandsIn(inner);
  });
}

const isCarryoverCommand = (command: string): boolean =>
  isHookCommand(command) || /(?:^|[/\\])carryover[^/\\]*$/.test(command);

/** Whether a server entry or a group of hooks runs carryover, and nothing else. */
export function runsOnlyCarryover(value: unknown): boolean {
  const commands = commandsIn(value);
  return commands.length > 0 && commands.every(isCarryoverCommand);
}

/** Whether a list item is carryover's hook, its MCP server or the path of its brief file. */
export function isCarryoverItem(item: unknown): boolean {
  if (typeof item === "string") return /\/state\/briefs\/[\w-]+\.md$/.test(item);
  const { name, id, args, exec, command = exec } = asFields(item);
  if (Array.isArray(args) && (name === SERVER_NAME || id === SERVER_NAME)) return true;
  // A hook handler may have the program and its arguments in separate keys.
  const commandLine = Array.isArray(args) ? `"${command}" ${args.join(" ")}` : undefined;
  return isFields(item) && !("hooks" in item) &&
    [commandLine ?? [], commandsIn(item)].flat().some(isHookCommand);
}

/** Whether a whole file is one that carryover wrote, in any version. */
export function isCarryoverFile(text: string): boolean {
  if (/generated-by: carryover@|^managedBy: *["']?carryover\b/m.test(text)) return true;
  const data = parseJson(text);
  return runsOnlyCarryover(data) ||
    (asFields(data).name === SERVER_NAME && commandsIn(data).length === 0);
}

/**
 * Whether a file is one of carryover's skills, judged by its front matter alone. An agent can ask
 * to replace a skill, so the test is strict: it rejects a file that only quotes the "generated-by"
 * marker, and a link to a config file that runs carryover.
 */
export function isCarryoverSkill(text: string): boolean {
  const frontMatter = /^---\r?\n([^]*?)\n---/.exec(text)?.[1] ?? "";
  return /^managedBy: *["']?carryover["']?\s*$/m.test(frontMatter);
}

/** Knowing our own work by what it says. Hosts rewrite their files and drop any marker key. */
import { SERVER_NAME } from "../hosts/shared/install/artifact_builders.ts";
import { isHookCommand } from "../hosts/shared/install/hook_registration.ts";
import { asFields, isFields, parseJson } from "../system/json.ts";

const COMMAND_KEYS = ["command", "cmd", "powershell"];

function commandsIn(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    const first: unknown = [inner].flat()[0];
    return COMMAND_KEYS.includes(key) && typeof first === "string" ? [first] : commandsIn(inner);
  });
}

const isOurCommand = (command: string): boolean =>
  isHookCommand(command) || /(?:^|[/\\])carryover[^/\\]*$/.test(command);

/** Whether a server entry or a group of hooks runs carryover, and nothing else. */
export function runsUs(value: unknown): boolean {
  const commands = commandsIn(value);
  return commands.length > 0 && commands.every(isOurCommand);
}

/** Whether an item of a list is our hook, our server or our brief file. */
export function isOurItem(item: unknown): boolean {
  if (typeof item === "string") return /\/state\/briefs\/[\w-]+\.md$/.test(item);
  const { name, id, args, command } = asFields(item);
  if (Array.isArray(args) && (name === SERVER_NAME || id === SERVER_NAME)) return true;
  // A handler may give the program and its arguments apart.
  const line = Array.isArray(args) ? `"${command}" ${args.join(" ")}` : undefined;
  return isFields(item) && !("hooks" in item) &&
    [line ?? [], commandsIn(item)].flat().some(isHookCommand);
}

/** Whether a whole file is one that carryover wrote, in any version. */
export function isOurFile(text: string): boolean {
  if (/generated-by: carryover@|^managedBy: *["']?carryover\b/m.test(text)) return true;
  const data = parseJson(text);
  return runsUs(data) || (asFields(data).name === SERVER_NAME && commandsIn(data).length === 0);
}

/**
 * Whether a file is one of carryover's skills, by its front matter. An agent may replace a skill, so
 * it is not enough that the file quotes our stamp, or is a link to a config that runs carryover.
 */
export function isOurSkill(text: string): boolean {
  const frontMatter = /^---\r?\n([^]*?)\n---/.exec(text)?.[1] ?? "";
  return /^managedBy: *["']?carryover["']?\s*$/m.test(frontMatter);
}

/**
 * Reduces a tool call in any host's format to the parts that may be stored: the tool's name, file
 * paths, shell command, and todo list or plan.
 */
import { pathFromUri } from "../../../system/environment.ts";
import {
  asFields,
  asList,
  asText,
  asTexts,
  type Fields,
  firstText,
  isFields,
  parseJson,
} from "../../../system/json.ts";
import { shellWord } from "../../../system/quoting.ts";
import type { ShellHint } from "../../../text/commands/shell_hint.ts";
import type { Todo } from "../../../vault/sessions/session.ts";
import type { ToolCall } from "./turns.ts";
import { isUnreadCall } from "./unread_calls.ts";

const PATH_KEYS = [
  "file_path",
  "filePath",
  "filepath",
  "path",
  "notebook_path",
  "absolute_path",
  "target_file",
  "TargetFile",
  "AbsolutePath",
  "target_notebook",
  "targetFile",
];
/** Matches the names of tools that change files, such as `Edit`, `write_file` and `apply_patch`. */
const EDIT_TOOL_NAME =
  /edit|write(?!_?(?:todo|stdin|bash))|patch|replace|append|^create(?:_?(?:new_?)?file)?$|^delete/i;
const SHELL_TOOL_NAME = /bash|shell|pwsh|^exec|command|terminal/i;

function patchedFiles(patch: string): string[] {
  return [...patch.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm)]
    .map((match) => match[1]?.trim() ?? "");
}

const POWERSHELL = /(?:^|[/\\])(?:pwsh|powershell)(?:\.exe)?$/i;

/** Returns the script of an argument list such as `["pwsh", "-NoProfile", "-Command", "make"]`. */
function scriptIn(words: string[]): string | undefined {
  const isScript = POWERSHELL.test(words[0] ?? "")
    ? /^-c(?:ommand)?$/i.test(words.at(-2) ?? "") && !words.some((word) => /^-[fw]/i.test(word))
    : words.length === 3 && /^-l?c$|^-Command$/.test(words[1] ?? "");
  return isScript ? words.at(-1) : undefined;
}

/** Returns the shell that a call names, in its `shell` field or at the start of its argument list. */
function statedShell({ shell, command, cmd }: Fields): ShellHint | undefined {
  const words = asTexts(asList(command ?? cmd));
  const program = (scriptIn(words) === undefined ? firstText(shell) : words[0]) ?? "";
  if (POWERSHELL.test(program)) return "powershell";
  return /(?:^|[/\\])(?:ba|z)?sh(?:\.exe)?$/i.test(program) ? "posix" : undefined;
}

/**
 * Converts a string or an argument list to a command line. `["bash", "-lc", "make"]` gives `make`.
 */
export function commandLine(value: unknown): string | undefined {
  if (!Array.isArray(value)) return firstText(value);
  const words = asTexts(value);
  const [program = "", ...args] = words.map((word, index) =>
    index > 0 && /\s/.test(word) ? shellWord(word) : word
  );
  // Only PowerShell's call operator can run a Windows path that has spaces.
  const start = /^[a-z]:\\.* .*\.(?:exe|cmd|bat)$/i.test(program) ? `& "${program}"` : program;
  return scriptIn(words) ?? [start, ...args].join(" ");
}

/** Maps a host's word for a todo's status to ours. The first match is used. */
const STATUSES: [RegExp, Todo["status"]][] = [
  [/complete|done/i, "completed"],
  [/progress|active/i, "in_progress"],
  [/cancel|delete|skip/i, "dropped"],
  [/./, "pending"],
];

/** Reads one item of a todo list in any host's format. */
export function todoOf(item: unknown): Todo {
  const { id, taskId, content, subject, step, title, description, status } = asFields(item);
  return {
    id: asText(taskId ?? id) || undefined,
    text: firstText(content, subject, step, title, taskId === undefined && description),
    status: STATUSES.find(([pattern]) => pattern.test(asText(status)))?.[1],
  };
}

const STATUS_BY_CHECKBOX: Record<string, string> = {
  " ": "pending",
  "x": "done",
  "~": "active",
  "-": "active",
};

/** Parses a todo list that is written as text: `- [x] Ship`, or `1. [pending] Ship`. */
function parseChecklist(text: string): Todo[] {
  return [...text.matchAll(/^[ \t]*(?:[-*] +|\d+\. +)?\[([ ~-]|\w{1,20})\] +(.+)/gm)]
    .map(([, mark = "", content]) =>
      todoOf({ content, status: STATUS_BY_CHECKBOX[mark.toLowerCase()] ?? mark })
    );
}

/**
 * Reads a call that updates the todo list, proposes a plan or asks the user a question. Returns
 * undefined for any other tool.
 */
function readPlanningCall(name: string, fields: Fields): Partial<ToolCall> | undefined {
  if (/^Task(?:Create|Update)$/.test(name)) return { todos: { items: [todoOf(fields)] } };
  if (/^exit_?(?:plan|spec)_?mode$/i.test(name)) {
    return { plan: firstText(fields.plan, fields.planContent, fields.summary) };
  }
  if (/^(?:ask_?user|ask_?(?:followup_)?question|question$|request_user_input)/i.test(name)) {
    return { asksUser: true };
  }
  if (!/todo|^(?:update_plan|checklist|task_tracker)$/i.test(name)) return undefined;
  if (fields.command === "view" || fields.operation === "read") return {};
  const rawList = fields.todos ?? fields.todoList ?? fields.plan ?? fields.task_list ??
    fields.checklist ?? fields.content;
  const list = typeof rawList === "string" ? parseJson(rawList) : rawList;
  const items = Array.isArray(list) ? list.map(todoOf) : parseChecklist(asText(rawList));
  return Array.isArray(list) || items.length > 0
    ? { todos: { items, whole: fields.merge !== true } }
    : undefined;
}

/** Builds a `ToolCall`. `input` is an object, a JSON string, or the text of a patch. */
export function toolCall(id: unknown, toolName: unknown, input: unknown): ToolCall {
  const name = firstText(toolName) ?? "tool";
  const parsedInput = typeof input === "string" ? parseJson(input) ?? { input } : input;
  const fields = asFields(parsedInput);
  const call = { call: firstText(id) ?? "", name };
  const planningFields = readPlanningCall(name, fields);
  if (planningFields) return { ...call, ...planningFields };
  if (/carryover\W*_*handoff$/.test(name)) return { ...call, resumes: firstText(fields.session) };
  const commands = [fields.commands].flat().flatMap((item) => {
    const { command = item, args } = asFields(item);
    return commandLine([command, ...asList(args)]) || [];
  });
  // A semicolon cannot follow a comment, a here-document or an ampersand.
  const separator = commands.some((line) => /[#\n]|&\s*$/.test(line)) ? "\n" : "; ";
  const command = commandLine(fields.command ?? fields.cmd ?? fields.CommandLine) ??
    firstText(commands.join(separator));
  const patch = firstText(fields.patch, fields.patchText, fields.input, command) ?? "";
  const patched = patch.includes("*** Begin Patch") ? patchedFiles(patch) : [];
  if (patched.length > 0) return { ...call, paths: patched, edits: true };
  if (command && SHELL_TOOL_NAME.test(name)) {
    const { workdir, cwd, Cwd, directory, dir_path, working_dir, working_directory } = fields;
    const folder = firstText(
      workdir,
      cwd,
      Cwd,
      directory,
      dir_path,
      working_dir,
      working_directory,
    );
    const resumes = /\bcarryover handoff [^\n;|&]*?--session[ =]["']?([\w-]+)/.exec(command)?.[1];
    const shell = statedShell(fields);
    return {
      ...call,
      command,
      cwd: folder && pathFromUri(folder),
      ...shell && { shell },
      ...resumes && { resumes },
    };
  }
  const namedPaths = [fields, ...asList(fields.files ?? fields.replacements).map(asFields)]
    .flatMap((source) => firstText(...PATH_KEYS.map((key) => source[key])) ?? []);
  const paths = [
    ...new Set(namedPaths.map((path) => path.startsWith("file:") ? pathFromUri(path) : path)),
  ];
  const edits = paths.length > 0 && EDIT_TOOL_NAME.test(name) && command !== "view";
  const unread = !edits &&
    isUnreadCall(name, isFields(parsedInput) ? parsedInput : undefined, paths.length > 0);
  return { ...call, paths, edits, ...unread && { unread } };
}

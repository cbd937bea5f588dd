/**
 * Detects a tool call that seems to run a command or edit a file, although the reader extracted no
 * command or path from it. Such calls are counted as a sign that the host's format has changed.
 */
import { asTexts, type Fields, firstText } from "../../../system/json.ts";

/**
 * The words in the names of one kind of tool. A name matches if at least one of its words is a
 * `main` word and all its other words match `others`, as in `run_shell_command`.
 */
interface ToolNameWords {
  main: RegExp;
  others: RegExp;
}

const SHELL_WORDS: ToolNameWords = {
  main: /^(?:bash|shell|powershell|pwsh|terminal|exec|commands?|cmd)$/,
  others: /^(?:run|execute|local|unified|container|developer|script|in|tool|v\d+)$/,
};
const EDITOR_WORDS: ToolNameWords = {
  main: /^(?:edits?|editor|multiedit|write|patch|replace|insert|append)$/,
  others:
    /^(?:apply|multi|str|string|search|text|content|files?|notebook|based|developer|fs|in|to|and|tool|v\d+)$/,
};
const OTHER_EDITOR_NAMES = /^(?:(?:create|delete)(?: new)? file|apply diff)$/;

/** Matches the separators that hosts put between an MCP server's name and its tool's name. */
const MCP_NAME_SEPARATOR = /__|[./-]|^_/;
/**
 * Matches words in the names of tools that monitor a process or send it input. Their input may hold
 * a command line although they run no command.
 */
const POLL_WORD = /^(?:monitor|output|status|read|a?wait|poll|kill|stop|input|stdin)$/;

/**
 * Matches a program followed by an argument, such as `git status`. It does not match an editor
 * tool's `view`, or a slash command.
 */
const COMMAND_LINE = /^\s{0,20}(?:[\w.~$]|\/[\w.-]{1,100}\/)\S{0,300} +\S/;
/** Matches the start of a Codex-style patch, a git diff or a unified diff. */
const PATCH = /^\s{0,20}(?:\*\*\* Begin Patch|diff --git |--- \S.{0,1000}\n\+\+\+ )/;

function wordsOf(name: string): string[] {
  return name.slice(0, 128).replace(/PowerShell/, "powershell").replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase().match(/[a-z\d]+/g) ?? [];
}

/**
 * Whether a tool's name consists only of these words. `read_bash` and `write_stdin` do not match,
 * which is correct, because they have no command or file.
 */
function matchesNameWords({ main, others }: ToolNameWords, words: string[]): boolean {
  return words.some((word) => main.test(word)) &&
    words.every((word) => main.test(word) || others.test(word));
}

function holdsCommand({ command, cmd, CommandLine, commands }: Fields): boolean {
  const commandValue = command ?? cmd ?? CommandLine ?? commands;
  return COMMAND_LINE.test(firstText(commandValue) ?? asTexts(commandValue).join(" "));
}

function holdsEdit(fields: Fields): boolean {
  return Object.entries(fields).some(([key, value]) =>
    /^old_?str(?:ing)?$/i.test(key) || (typeof value === "string" && PATCH.test(value))
  );
}

/**
 * Whether a call from which no command or edited file was extracted should have had one. `fields`
 * is undefined if the call's input is missing or is not an object.
 */
export function isUnreadCall(name: string, fields: Fields | undefined, hasPaths: boolean): boolean {
  const words = wordsOf(name);
  // An empty call does nothing, and an empty command only asks a running program for more output.
  const isNoOp = fields &&
    (Object.keys(fields).length === 0 || fields.command === "" || fields.restart === true);
  if (isNoOp || words.includes("mcp")) return false;
  if (matchesNameWords(SHELL_WORDS, words)) return true;
  if (matchesNameWords(EDITOR_WORDS, words) || OTHER_EDITOR_NAMES.test(words.join(" "))) {
    return !hasPaths;
  }
  if (!fields || MCP_NAME_SEPARATOR.test(name) || words.some((word) => POLL_WORD.test(word))) {
    return false;
  }
  return holdsCommand(fields) || holdsEdit(fields);
}

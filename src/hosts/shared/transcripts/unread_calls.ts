/** Telling a call that ran a command or changed a file, and from which neither could be taken. */
import { asTexts, type Fields, firstText } from "../../../system/json.ts";

/** A tool's name has a main word of its kind, and no word but those and the others. */
interface Naming {
  main: RegExp;
  others: RegExp;
}

const SHELL: Naming = {
  main: /^(?:bash|shell|powershell|pwsh|terminal|exec|commands?|cmd)$/,
  others: /^(?:run|execute|local|unified|container|developer|script|in|tool|v\d+)$/,
};
const EDITOR: Naming = {
  main: /^(?:edits?|editor|multiedit|write|patch|replace|insert|append)$/,
  others:
    /^(?:apply|multi|str|string|search|text|content|files?|notebook|based|developer|fs|in|to|and|tool|v\d+)$/,
};
const OTHER_EDITOR = /^(?:(?:create|delete)(?: new)? file|apply diff)$/;

/** How hosts join the name of an MCP server to that of its tool. */
const OF_SERVER = /__|[./-]|^_/;
/** A tool that watches a process may repeat its command, and one that types into it takes a line. */
const POLL_WORD = /^(?:monitor|output|status|read|a?wait|poll|kill|stop|input|stdin)$/;

/** A program and an argument. An editor's `view` and a slash command are neither. */
const COMMAND_LINE = /^\s{0,20}(?:[\w.~$]|\/[\w.-]{1,100}\/)\S{0,300} +\S/;
const PATCH = /^\s{0,20}(?:\*\*\* Begin Patch|diff --git |--- \S.{0,1000}\n\+\+\+ )/;

function wordsOf(name: string): string[] {
  return name.slice(0, 128).replace(/PowerShell/, "powershell").replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase().match(/[a-z\d]+/g) ?? [];
}

/** `read_bash` and `write_stdin` have another word, and rightly give no command or file. */
function isNamedFor({ main, others }: Naming, words: string[]): boolean {
  return words.some((word) => main.test(word)) &&
    words.every((word) => main.test(word) || others.test(word));
}

function holdsCommand({ command, cmd, CommandLine, commands }: Fields): boolean {
  const given = command ?? cmd ?? CommandLine ?? commands;
  return COMMAND_LINE.test(firstText(given) ?? asTexts(given).join(" "));
}

function holdsEdit(fields: Fields): boolean {
  return Object.entries(fields).some(([key, value]) =>
    /^old_?str(?:ing)?$/i.test(key) || (typeof value === "string" && PATCH.test(value))
  );
}

/**
 * For a call that gave no command and no edited file. `fields` is undefined where its input is
 * missing, or is no object.
 */
export function isUnread(name: string, fields: Fields | undefined, hasPaths: boolean): boolean {
  const words = wordsOf(name);
  // An empty call does nothing, and an empty command only asks a running program for more output.
  const isIdle = fields &&
    (Object.keys(fields).length === 0 || fields.command === "" || fields.restart === true);
  if (isIdle || words.includes("mcp")) return false;
  if (isNamedFor(SHELL, words)) return true;
  if (isNamedFor(EDITOR, words) || OTHER_EDITOR.test(words.join(" "))) return !hasPaths;
  if (!fields || OF_SERVER.test(name) || words.some((word) => POLL_WORD.test(word))) return false;
  return holdsCommand(fields) || holdsEdit(fields);
}

/** Quotes arguments and builds command lines for POSIX shells, PowerShell and cmd. */
import type { Environment } from "./environment.ts";

/** Quotes text as one word for a POSIX shell, if it needs quoting. */
export function shellWord(text: string): string {
  return /^[\w./:@%+=,-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/**
 * Returns an ASCII-only PowerShell expression for the text, which is safe inside the double quotes
 * of cmd, bash or PowerShell. Special characters are written as codes: `a$b` becomes
 * `('a'+[char]36+'b')`.
 */
export function powerShellString(text: string): string {
  const escaped = text.replace(
    /[^\w ./:~@+=,()-]/g,
    (character) => `'+[char]${character.charCodeAt(0)}+'`,
  );
  return escaped === text ? `'${text}'` : `('${escaped}')`;
}

/** Puts text in PowerShell's single quotes. PowerShell takes typographic quotes for plain quotes. */
export const powerShellLiteral = (text: string): string => `'${text.replace(/['‘’‚‛]/g, "$&$&")}'`;

/**
 * Quotes text as one word on Windows. Double quotes work in cmd, PowerShell and Git Bash alike.
 * Text that one of those shells would expand gets PowerShell's single quotes.
 */
function windowsWord(text: string): string {
  if (/^[\w./:+=-]+$/.test(text)) return text;
  return /[$`%!"“”„\\\n]/.test(text) ? powerShellLiteral(text) : `"${text}"`;
}

export type UserShell = "posix" | "powershell" | "cmd";

/**
 * Returns the shell that the user typed this command in. On Windows, Git Bash sets MSYSTEM and cmd
 * sets PROMPT. A PowerShell that cmd started inherits PROMPT, but adds `.CPL` to PATHEXT.
 */
export function userShell({ platform, variables }: Environment): UserShell {
  if (platform !== "windows" || variables.MSYSTEM) return "posix";
  return variables.PROMPT && !/\.CPL\b/i.test(variables.PATHEXT ?? "") ? "cmd" : "powershell";
}

/** Builds a command line for a shell. With `folder`, the command first changes to that folder. */
export function shellCommand(shell: UserShell, words: string[], folder?: string): string {
  const quote = shell === "posix" ? shellWord : windowsWord;
  const command = words.map(quote).join(" ");
  if (!folder) return command;
  if (shell === "posix") return `cd ${quote(folder)} && ${command}`;
  return shell === "cmd"
    ? `cd /d "${folder.replaceAll("/", "\\")}" && ${command}`
    : `Set-Location -LiteralPath ${quote(folder)} -ErrorAction Stop; ${command}`;
}

/** Text that goes into a command unquoted, such as a placeholder for the user to replace. */
export interface Placeholder {
  placeholder: string;
}

/**
 * Builds a carryover command that the user can paste in any folder: words are quoted as needed, and
 * `project` adds `--project`. Pass whole ids, because a prefix may match another record.
 */
export function pasteableCommand(
  words: (string | Placeholder)[],
  project?: string,
  os: string = Deno.build.os,
): string {
  const quote = os === "windows" ? windowsWord : shellWord;
  // Global records are accessible from every folder, and need no `--project`.
  const allWords = [...words, ...project && project !== "global" ? ["--project", project] : []];
  return [
    "carryover",
    ...allWords.map((word) => typeof word === "string" ? quote(word) : word.placeholder),
  ]
    .join(" ");
}

/** Prefixes `./` to a path that starts with `-`, so that no program reads it as an option. */
export const asArgument = (path: string): string => path.startsWith("-") ? `./${path}` : path;

/** Quotes arguments and builds command lines for POSIX shells and PowerShell. */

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

/** Quotes text as one word for PowerShell, which also treats typographic quotes as quotes. */
function powerShellWord(text: string): string {
  return /^[\w./:+=-]+$/.test(text) ? text : `'${text.replace(/['‘’‚‛]/g, "$&$&")}'`;
}

/**
 * Builds a command line for this system's usual shell. With `folder`, the command first changes to
 * that folder.
 */
export function shellCommand(words: string[], folder?: string, os: string = Deno.build.os): string {
  const quote = os === "windows" ? powerShellWord : shellWord;
  const command = words.map(quote).join(" ");
  if (!folder) return command;
  return os === "windows"
    ? `Set-Location -LiteralPath ${quote(folder)} -ErrorAction Stop; ${command}`
    : `cd ${quote(folder)} && ${command}`;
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
  const quote = os === "windows" ? powerShellWord : shellWord;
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

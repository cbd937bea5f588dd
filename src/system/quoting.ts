/** One word for a POSIX shell. */
export function shellWord(text: string): string {
  return /^[\w./:@%+=,-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/**
 * A PowerShell string expression in plain ASCII that also survives the double quotes of cmd, bash
 * and PowerShell around it: any character that one of them would read is spelled as a number.
 */
export function powerShellString(text: string): string {
  const spelled = text.replace(/[^\w ./:~@+=,()-]/g, (unit) => `'+[char]${unit.charCodeAt(0)}+'`);
  return spelled === text ? `'${text}'` : `('${spelled}')`;
}

/** One word for PowerShell, which also takes typographic quotes for quotes. */
function powerShellWord(text: string): string {
  return /^[\w./:+=-]+$/.test(text) ? text : `'${text.replace(/['‘’‚‛]/g, "$&$&")}'`;
}

/** A command for this system's usual shell. With `folder`, it changes to that folder first. */
export function shellCommand(words: string[], folder?: string, os: string = Deno.build.os): string {
  const quote = os === "windows" ? powerShellWord : shellWord;
  const command = words.map(quote).join(" ");
  if (!folder) return command;
  return os === "windows"
    ? `Set-Location -LiteralPath ${quote(folder)} -ErrorAction Stop; ${command}`
    : `cd ${quote(folder)} && ${command}`;
}

/** A word that the reader replaces, or text of ours that needs no quotes. */
export interface Placeholder {
  placeholder: string;
}

/**
 * A carryover command for someone to paste, into any folder. Every word is quoted, and a command about
 * a project's memory names that project. Give whole ids: a prefix may mean another record.
 */
export function pasteable(
  words: (string | Placeholder)[],
  project?: string,
  os: string = Deno.build.os,
): string {
  const quote = os === "windows" ? powerShellWord : shellWord;
  // The global records are in reach from every folder, and have no project.
  const all = [...words, ...project && project !== "global" ? ["--project", project] : []];
  return [
    "carryover",
    ...all.map((word) => typeof word === "string" ? quote(word) : word.placeholder),
  ]
    .join(" ");
}

/** A relative path that no program can take for an option. */
export const asArgument = (path: string): string => path.startsWith("-") ? `./${path}` : path;

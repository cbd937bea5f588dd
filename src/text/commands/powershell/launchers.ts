/**
 * Finds the script that a Windows launcher runs: `powershell`, `pwsh`, `cmd`, `Invoke-Expression`
 * or `Start-Process`.
 */
import { attempt } from "../../../system/errors.ts";
import { powerShellLiteral } from "../../../system/quoting.ts";
import type { ShellHint } from "../shell_hint.ts";

/** What a launcher runs. */
export interface Launch {
  /** A script for cmd is given in PowerShell's syntax. */
  script?: string;
  shell?: ShellHint;
  /** The script file that PowerShell runs, followed by the script's arguments. */
  file?: string[];
  /** Set when the script runs in the launcher's own shell, so that a `cd` in the script lasts. */
  sharesShell?: boolean;
  /** Set when the launcher does not report the script's exit status. */
  hidesStatus?: boolean;
  isBackground?: boolean;
}

const LAUNCHER =
  /(?:^|[/\\])(pwsh|powershell|cmd|iex|invoke-expression|start-process|saps|start)(?:\.exe)?$/i;

/** Whether a word is one of the parameters, which PowerShell lets a caller abbreviate. */
function isParameter(word: string, names: string): boolean {
  const given = /^(?:--?|\/)(\w+)$/.exec(word)?.[1]?.toLowerCase();
  return !!given && names.split(" ").some((name) => name.startsWith(given));
}

/** Decodes the value of `-EncodedCommand`, which is UTF-16 in Base64. */
function decodeCommand(encoded: string): string {
  const bytes = Uint8Array.from(attempt(() => atob(encoded)) ?? "", (byte) => byte.charCodeAt(0));
  return new TextDecoder("utf-16le").decode(bytes);
}

const POWERSHELL_VALUE_PARAMETERS =
  "executionpolicy ep workingdirectory wd windowstyle inputformat if outputformat of version " +
  "configurationname configurationfile custompipename settingsfile psconsolefile";

/** Reads the arguments of `pwsh`, or of `powershell`, whose first operand is a script's text. */
function readPowerShell(program: string, args: string[], input: string): Launch {
  let enterFolder = "";
  for (let at = 0; at < args.length; at++) {
    const [word = "", value = ""] = [args[at], args[at + 1]];
    if (word === "-" || value === "-") break;
    if (isParameter(word, "command")) return { script: enterFolder + args.slice(at + 1).join(" ") };
    if (isParameter(word, "commandwithargs cwa")) return { script: enterFolder + value };
    if (isParameter(word, "encodedcommand ec")) {
      return { script: enterFolder + decodeCommand(value) };
    }
    if (isParameter(word, "file")) return { file: args.slice(at + 1) };
    if (isParameter(word, POWERSHELL_VALUE_PARAMETERS)) {
      if (/^-w[do]/i.test(word)) enterFolder = `cd ${powerShellLiteral(value)} && `;
      at++;
    } else if (!/^-|^\/\w+$/.test(word)) {
      const rest = args.slice(at);
      return program === "pwsh" || /^\S+\.ps1$/i.test(word)
        ? { file: rest }
        : { script: rest.join(" ") };
    }
  }
  return { script: input };
}

/** Matches an operator, or a word with its quotes and its `^` escapes. */
const CMD_TOKEN = /\d?>&\d|\d?>>?|&&?|\|\|?|[\n<()]|(?:"[^"]*"?|\^[^]|[^\s&|<>()"])+/g;
/** Matches what may come before the program in one of cmd's commands. */
const CMD_PREFIX =
  /^(?:(?:'call'|'else'|'if' (?:'\/i' )?(?:'not' )?(?:'(?:exist|defined|errorlevel)' )?'[^']*'|'start'(?: ''| '[^'/\\]* [^'/\\]*')?(?: '\/\w+')*)(?: |$))+/i;

/** Rewrites a line for cmd in PowerShell's syntax: `a & call b "c"` gives `& 'a' ; & 'b' 'c'`. */
function fromCmd(line: string): string {
  const parts: string[] = [];
  let words: string[] = [];
  for (
    const token of [
      ...line.replace(/(?:^|&)[ \t]*@?(?:rem\b|::).*/gim, "").match(CMD_TOKEN) ?? [],
      "&",
    ]
  ) {
    if (/^(?:[&|]+|[\n()])$/.test(token)) {
      const command = words.join(" ").replace(/^'@/, "'").replace(CMD_PREFIX, "")
        .replace(/^'set' '(\w+)=/i, "$$env:$1='");
      if (command) parts.push(command.replace(/^'/, "& '"));
      parts.push(/^(?:&&|\|+)$/.test(token) ? token : ";");
      words = [];
    } else if (/^\d?[<>]/.test(token)) words.push(token);
    else {
      const text = token.replace(/"([^"]*)"?|\^([^])/g, "$1$2");
      words.push(powerShellLiteral(text));
    }
  }
  return parts.join(" ");
}

/**
 * Matches `/c` or `/k`, also after other switches or joined to the command, as in `/d/s/c"a b"`.
 * Git Bash needs `//c`, because it would take `/c` for a path.
 */
const CMD_RUN_SWITCH = /^\/?(?:\/[adqsu])*\/[ck]/i;

function readCmd(args: string[], input: string, isWindows?: boolean): Launch {
  const at = args.findIndex((word) => CMD_RUN_SWITCH.test(word));
  if (at < 0) return { script: fromCmd(input), shell: "powershell" };
  const joined = args[at]?.replace(CMD_RUN_SWITCH, "");
  const [first = "", ...rest] = [...joined ? [joined] : [], ...args.slice(at + 1)];
  const isProgramPath = /^[a-z]:[\\/][^"&|]*\.(?:exe|cmd|bat)$/i.test(first);
  const line = rest.length === 0 && !isProgramPath
    ? first.replace(/^"(".*)"$/s, "$1")
    : [first, ...rest].map((word) => /\s|^$/.test(word) ? `"${word}"` : word).join(" ");
  // Single quotes mean nothing to cmd, but do to the POSIX programs that a bash line has it start.
  return !isWindows && line.includes("'")
    ? { script: line, shell: "windows" }
    : { script: fromCmd(line), shell: "powershell" };
}

const START_SWITCHES = "wait nonewwindow nnw passthru loaduserprofile usenewenvironment confirm";

/** Reads `Start-Process`, which joins its list of arguments with spaces and does not quote them. */
function readStartProcess(args: string[]): Launch {
  const given = { program: [] as string[], args: [] as string[], folder: [] as string[] };
  let target: string[] | undefined;
  // A parameter may also be joined to its value, as in `-FilePath:pnpm`.
  for (const word of args.flatMap((word) => /^(-[A-Z]\w{3,}):(.+)/.exec(word)?.slice(1) ?? word)) {
    if (/^-/.test(word) && isParameter(word, "filepath path")) target = given.program;
    else if (/^-/.test(word) && isParameter(word, "argumentlist args")) target = given.args;
    else if (/^-wo/i.test(word) && isParameter(word, "workingdirectory")) target = given.folder;
    else if (/^-\w{3}/.test(word) && isParameter(word, START_SWITCHES)) target = undefined;
    else if (/^-(?:redirects|windows|verb$|erroraction|credential|environment)/i.test(word)) {
      target = [];
    } else {
      (target ?? (given.program.length > 0 ? given.args : given.program)).push(word);
      if (target !== given.args) target = undefined;
    }
  }
  if (given.program.length === 0) return {};
  // Commas that join bare words separate arguments here.
  const line = given.args.map((word) => /\s/.test(word) ? word : word.replaceAll(",", " ")).join(
    " ",
  );
  const words = line.match(/(?:"[^"]*"|\S)+/g)?.map((word) => word.replaceAll('"', "")) ?? [];
  const enterFolder = given.folder.map((folder) => `cd ${powerShellLiteral(folder)} && `).join("");
  return {
    script: `${enterFolder}& ${[...given.program, ...words].map(powerShellLiteral).join(" ")}`,
    shell: "powershell",
    hidesStatus: true,
    isBackground: !args.some((word) => /^-wait?$/i.test(word)),
  };
}

/**
 * Returns what a command launches, or undefined if its program is not a launcher. `input` is the
 * command's standard input. `isWindows` says that PowerShell or cmd has read the command.
 */
export function readLaunch(
  words: string[],
  input: string,
  isWindows?: boolean,
): Launch | undefined {
  const program = LAUNCHER.exec(words[0] ?? "")?.[1]?.toLowerCase();
  if (!program) return undefined;
  const args = words.slice(1);
  if (program === "cmd") return readCmd(args, input, isWindows);
  if (program === "pwsh" || program === "powershell") {
    // A script that is written inside a bash line sometimes keeps bash's quoting.
    return { ...readPowerShell(program, args, input), shell: isWindows ? "powershell" : "windows" };
  }
  // Elsewhere, `iex` is Elixir's shell, and `start` may be any program.
  if (!isWindows || /[/\\]/.test(words[0] ?? "")) return undefined;
  if (program.startsWith("s")) return readStartProcess(args);
  return {
    script: args.find((word) => !/^-\w+$/.test(word)) ?? input,
    shell: "powershell",
    sharesShell: true,
  };
}

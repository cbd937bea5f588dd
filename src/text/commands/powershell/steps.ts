/**
 * Converts PowerShell's commands to steps in the terms of a POSIX shell, so that the code that reads
 * steps knows only one shell, and a lesson is the same whichever shell taught it.
 *
 * For example, `Set-Location -Path .\api; $env:CI = '1'; & .\bin\test.ps1 2>$null` has the steps
 * `cd ./api`, `export CI=1` and `./bin/test.ps1 2> /dev/null`.
 */
import { shellWord } from "../../../system/quoting.ts";
import type { ShellStep } from "../step.ts";
import { LOOK_UP_CMDLET } from "./cmdlets.ts";
import { parsePowerShell, type PowerShellCommand } from "./parser.ts";
import type { Word } from "./words.ts";

/** The usual name of a command, by its other names in lower case. */
const USUAL_NAMES = new Map(
  Object.entries({
    "cd": "cd set-location sl chdir",
    "pushd": "pushd push-location",
    "popd": "popd pop-location",
    "Get-ChildItem": "gci",
    "Get-Command": "gcm",
    "Get-Content": "gc",
    "Get-Item": "gi",
    "ForEach-Object": "% foreach",
    "Format-List": "fl",
    "Format-Table": "ft",
    "Measure-Object": "measure",
    "Select-Object": "select",
    "Select-String": "sls",
    "Where-Object": "?",
    "Write-Output": "write",
  }).flatMap(([name, others]) => others.split(" ").map((other) => [other, name] as const)),
);

/**
 * Matches a path with backslashes, also as the value of a flag or a variable. A relative path must
 * have plain names, because `\.ts$` or `a\d+` is a pattern.
 */
const WINDOWS_PATH =
  /^(?:[\w-]+[=:])?(?:(?:[a-z]:|\.\.?|~|\$[\w:]+)\\|[\w.@-]+(?:\\[\w@*][\w.@* -]*|\\\.[a-z]{3,}(?=\\))*\\(?:[\w@*][\w.@*-]+(?:::.*)?)?$)/i;

const literal = (value: string): Word => ({ value, isLiteral: true });

function withForwardSlashes(word: Word): Word {
  const value = word.value.replaceAll("\\", "/").replace(/^[a-z]:\//, (root) => root.toUpperCase());
  return { ...word, value };
}

const asPathIfAny = (word: Word): Word =>
  WINDOWS_PATH.test(word.value) ? withForwardSlashes(word) : word;

/** Spells a word for a POSIX shell. A word that PowerShell evaluates is spelt as a substitution. */
function spell({ value, isLiteral, isQuoted }: Word): string {
  if (!isLiteral) return `"$(${shellWord(value)})"`;
  if (isQuoted) return `'${value.replaceAll("'", `'\\''`)}'`;
  return /^[\w./:@%+=,*?~-]+$/.test(value) ? value : shellWord(value);
}

/** Returns the folder among the arguments of `Set-Location`, or of cmd's `cd /d`. */
function folderIn(args: Word[]): Word[] {
  const named = args.findIndex(({ value }) => /^-(?:path|lit\w*|lp)$/i.test(value));
  const folder = named >= 0
    ? args[named + 1]
    : args.find(({ value }, at) =>
      !/^(?:-\w|\/d$)/i.test(value) && !/^-(?:e|st)\w+$/i.test(args[at - 1]?.value ?? "")
    );
  return folder ? [withForwardSlashes(folder)] : [];
}

/** Reduces a path that a cmdlet computes to its known end: `$(Join-Path $a 'b.exe')` to `$path/b.exe`. */
function withKnownEnd(word: Word): Word {
  const end = /^\$\((?:Join|Resolve)-Path (?:.* )?['"]?([\w.\\/-]+)['"]?\)(?:\.Path)?$/i
    .exec(word.value)?.[1];
  return end ? { value: `$path/${end}`, isLiteral: false } : word;
}

function wordsOf(
  { words: [first = literal(""), ...rest], isDotSourced }: PowerShellCommand,
): Word[] {
  const found = /^\$\((?:Get-Command|gcm) ['"]?([\w.-]+)[^)]*\)(?:\.(?:Source|Path))?$/i
    .exec(first.value)?.[1];
  // The capital tells a cmdlet from a program such as `get-deps`.
  const cmdlet = LOOK_UP_CMDLET.exec(first.value)?.[0].replace(/^./, (c) => c.toUpperCase());
  const name = found ?? USUAL_NAMES.get(first.value.toLowerCase()) ?? cmdlet;
  const program = name
    ? literal(name)
    : { ...withForwardSlashes(withKnownEnd(first)), isQuoted: false };
  if (/^(?:cd|pushd|popd)$/.test(program.value)) return [program, ...folderIn(rest)];
  // A program gets each element of a list as an argument, but `a,b` is passed on as one word.
  const args = rest.flatMap((word) =>
    word.items?.some(({ isQuoted }) => isQuoted) ? word.items : word
  );
  // Python's activation script changes the session, however the script is started.
  const isSourced = isDotSourced && !/\.(?:exe|cmd|bat)$/i.test(program.value) ||
    /\/activate(?:\.ps1)?$/i.test(program.value);
  return [...isSourced ? [literal(".")] : [], program, ...args.map(asPathIfAny)];
}

export function powerShellSteps(script: string): ShellStep[] {
  const stepByCommand = new Map<PowerShellCommand | undefined, ShellStep>();
  for (const command of parsePowerShell(script)) {
    const { isDotSourced: _, pipedFrom, ...fields } = command;
    const words = wordsOf(command);
    const redirects = command.redirects.map(([operator, word]) => {
      const file = /^(?:\$null|nul)$/i.test(word.value)
        ? literal("/dev/null")
        : withForwardSlashes(word);
      return { operator: operator.replace("*", "&"), file: file.value, rawFile: spell(file) };
    });
    stepByCommand.set(command, {
      ...fields,
      words: words.map(({ value }) => value),
      rawWords: words.map(spell),
      variables: [],
      redirects,
      subshell: "",
      pipedFrom: stepByCommand.get(pipedFrom),
      isWindows: true,
    });
  }
  return [...stepByCommand.values()];
}

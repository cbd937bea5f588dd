/**
 * Finds the inner command of a wrapper: a program that runs another command, such as `sudo` or
 * `ssh`.
 */
import { readLaunch, readShellCall } from "./shell.ts";
import { programOf } from "./commands.ts";
import type { ShellHint } from "./shell_hint.ts";

/** What a wrapper runs: commands as lists of words, and scripts that still need to be parsed. */
export interface WrappedCommands {
  commands?: string[][];
  scripts?: string[];
  /** The shell of the scripts. */
  shell?: ShellHint;
  /** Set when PowerShell runs the commands. */
  isWindows?: boolean;
}

/** How a wrapper parses its arguments. Each list of flags is separated by spaces. */
interface WrapperSyntax {
  /** The flags that take a value. */
  valueFlags?: string;
  /** The flags whose value is a script. */
  scriptFlags?: string;
  /** The flags that make the wrapper run nothing, such as the `-v` of `command -v`. */
  noRunFlags?: string;
  /** How many operands, such as a duration or a host, come before the command. */
  operands?: number;
  /** Whether the wrapper joins the command's words and passes them to a shell. */
  joinsWords?: boolean;
  /** Whether the wrapper, given no command, starts a shell that reads standard input. */
  opensShell?: boolean;
}

/** Each key is a list of program names, separated by spaces. */
const SYNTAXES: Record<string, WrapperSyntax> = {
  "nohup setsid builtin busybox chronic unbuffer cross-env source .": {},
  "sudo doas pkexec": {
    valueFlags: "-u -g -h -p -C -D -R -r -t -T -U --user --group --host --prompt --chdir --chroot",
    noRunFlags: "-l -e -v --list --edit --validate",
    opensShell: true,
  },
  "su runuser": {
    valueFlags: "-u -g -G -s -w --user --group --shell",
    scriptFlags: "-c --command",
    operands: 1,
    opensShell: true,
  },
  "env": { valueFlags: "-u -C -P -a --unset --chdir --argv0", scriptFlags: "-S --split-string" },
  "command": { noRunFlags: "-v -V" },
  "exec": { valueFlags: "-a" },
  "eval": { joinsWords: true },
  "time gtime": { valueFlags: "-f -o --format --output" },
  "timeout gtimeout": { valueFlags: "-s -k --signal --kill-after", operands: 1 },
  "nice ionice": { valueFlags: "-n -c --adjustment --class --classdata" },
  "taskset chrt chroot": { operands: 1 },
  "stdbuf": { valueFlags: "-i -o -e --input --output --error" },
  "caffeinate": { valueFlags: "-t -w" },
  "strace ltrace": { valueFlags: "-e -o -p -s -u" },
  "flock": { valueFlags: "-w -E --wait --timeout", scriptFlags: "-c --command", operands: 1 },
  "script": { scriptFlags: "-c --command", operands: 1 },
  "watch": { valueFlags: "-n --interval", joinsWords: true },
  "xargs": {
    valueFlags: "-a -d -E -I -J -L -n -P -R -s -S --arg-file --delimiter --max-args --max-procs",
  },
  "parallel": { valueFlags: "-a -j -n -N -S --jobs", joinsWords: true },
  "npx": { valueFlags: "-p -w --package --workspace", scriptFlags: "-c --call" },
  "dotenv": { valueFlags: "-e -c -v" },
  "sshpass": { valueFlags: "-p -f -d -P" },
  "ssh": {
    valueFlags: "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w",
    operands: 1,
    joinsWords: true,
    opensShell: true,
  },
  "wsl": { valueFlags: "-d -u --distribution --user --cd", opensShell: true },
};

/**
 * The syntax after a container tool's `exec` or `run`: flags, a container or image, then the
 * command.
 */
const CONTAINER_SYNTAX: WrapperSyntax = {
  valueFlags:
    "-c -e -l -m -n -p -u -v -w --container --entrypoint --env --env-file --mount --name " +
    "--namespace --network --platform --publish --user --volume --workdir",
  operands: 1,
};

const isListed = (list: string | undefined, word: string): boolean =>
  !!list?.split(" ").includes(word);

/** Splits a word into its flags, each with the text after it. `-Eu` contains `-E` and `-u`. */
function flagsIn(word: string): [flag: string, attached: string][] {
  if (!word.startsWith("--")) {
    return [...word.slice(1)].map((letter, at) => [`-${letter}`, word.slice(at + 2)]);
  }
  const [flag = ""] = word.split("=", 1);
  return [[flag, word.slice(flag.length + 1)]];
}

/** Skips a wrapper's flags and operands, and returns what it runs. `args` excludes the program. */
function readWrapper(syntax: WrapperSyntax, args: string[], input: string): WrappedCommands {
  let operands = syntax.operands ?? 0;
  let at = 0;
  for (; at < args.length && args[at - 1] !== "--"; at++) {
    const word = args[at] ?? "";
    if (!word.startsWith("-")) {
      const isVariable = !syntax.joinsWords && /^\w+=/.test(word);
      if (isVariable || operands-- > 0) continue;
      break;
    }
    for (const [flag, attached] of flagsIn(word)) {
      if (isListed(syntax.noRunFlags, flag)) return {};
      if (isListed(syntax.scriptFlags, flag)) {
        return { scripts: [attached || (args[at + 1] ?? "")] };
      }
      if (!isListed(syntax.valueFlags, flag)) continue;
      if (!attached) at++;
      break;
    }
  }
  const command = args.slice(at);
  if (command.length === 0) return syntax.opensShell ? { scripts: [input] } : {};
  return syntax.joinsWords ? { scripts: [command.join(" ")] } : { commands: [command] };
}

/** Returns the commands of `find … -exec COMMAND ;`. */
function readFind(args: string[]): WrappedCommands {
  const commands: string[][] = [];
  let currentCommand: string[] | undefined;
  for (const word of args) {
    if (word === ";" || word === "+") currentCommand = undefined;
    else if (currentCommand) currentCommand.push(word);
    else if (/^-(?:exec|ok)(?:dir)?$/.test(word)) commands.push(currentCommand = []);
  }
  return { commands };
}

/** Returns the command for a script file. A bare name is in the working folder, not on the PATH. */
const runFile = ([file = "", ...args]: string[]): WrappedCommands => ({
  commands: [[file.replace(/^[\w.-]+$/, "./$&"), ...args]],
});

/**
 * Returns what a wrapper command runs, or undefined if the program is not a known wrapper. `input`
 * is the command's standard input.
 */
export function unwrapCommand(
  words: string[],
  input: string,
  isWindows?: boolean,
): WrappedCommands | undefined {
  const launch = readLaunch(words, input, isWindows);
  if (launch?.file) return { ...runFile(launch.file), isWindows: true };
  if (launch) return { scripts: [launch.script ?? ""], shell: launch.shell };
  const shell = readShellCall(words);
  if (shell) {
    if (shell.file?.[0]) return runFile(shell.file);
    return { scripts: [shell.readsInput ? input : shell.script ?? ""] };
  }
  const program = programOf(words[0]);
  const args = words.slice(1);
  if (program === "find") return readFind(args);
  if (program === "trap") return { scripts: args.slice(0, 1) };
  if (/^(?:(?:docker|podman)(?:-compose)?|nerdctl|kubectl|oc)$/.test(program)) {
    const verb = args.findIndex((word) => word === "exec" || word === "run");
    return verb < 0 ? undefined : readWrapper(CONTAINER_SYNTAX, args.slice(verb + 1), input);
  }
  const syntax = Object.entries(SYNTAXES).find(([names]) => isListed(names, program))?.[1];
  return syntax && readWrapper(syntax, args, input);
}

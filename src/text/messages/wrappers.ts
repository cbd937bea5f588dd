/**
 * Finds the inner command of a wrapper: a program that runs another command, such as `sudo` or
 * `ssh`.
 */
import { readShellCall } from "../commands/shell.ts";
import { programOf } from "../commands/commands.ts";

/** What a wrapper runs: commands as lists of words, and scripts that still need to be parsed. */
export interface Wrapped {
  commands?: string[][];
  scripts?: string[];
}

/** How a wrapper parses its arguments. Each list of flags is separated by spaces. */
interface Syntax {
  /** The flags that take a value. */
  valued?: string;
  /** The flags whose value is a script. */
  script?: string;
  /** The flags that make the wrapper run nothing, such as the `-v` of `command -v`. */
  idle?: string;
  /** How many operands, such as a duration or a host, come before the command. */
  operands?: number;
  /** Whether the wrapper joins the command's words and passes them to a shell. */
  joins?: boolean;
  /** Whether the wrapper, given no command, starts a shell that reads standard input. */
  opensShell?: boolean;
}

/** Each key is a list of program names, separated by spaces. */
const SYNTAXES: Record<string, Syntax> = {
  "nohup setsid builtin busybox chronic unbuffer cross-env source .": {},
  "sudo doas pkexec": {
    valued: "-u -g -h -p -C -D -R -r -t -T -U --user --group --host --prompt --chdir --chroot",
    idle: "-l -e -v --list --edit --validate",
    opensShell: true,
  },
  "su runuser": {
    valued: "-u -g -G -s -w --user --group --shell",
    script: "-c --command",
    operands: 1,
    opensShell: true,
  },
  "env": { valued: "-u -C -P -a --unset --chdir --argv0", script: "-S --split-string" },
  "command": { idle: "-v -V" },
  "exec": { valued: "-a" },
  "eval": { joins: true },
  "time gtime": { valued: "-f -o --format --output" },
  "timeout gtimeout": { valued: "-s -k --signal --kill-after", operands: 1 },
  "nice ionice": { valued: "-n -c --adjustment --class --classdata" },
  "taskset chrt chroot": { operands: 1 },
  "stdbuf": { valued: "-i -o -e --input --output --error" },
  "caffeinate": { valued: "-t -w" },
  "strace ltrace": { valued: "-e -o -p -s -u" },
  "flock": { valued: "-w -E --wait --timeout", script: "-c --command", operands: 1 },
  "script": { script: "-c --command", operands: 1 },
  "watch": { valued: "-n --interval", joins: true },
  "xargs": {
    valued: "-a -d -E -I -J -L -n -P -R -s -S --arg-file --delimiter --max-args --max-procs",
  },
  "parallel": { valued: "-a -j -n -N -S --jobs", joins: true },
  "npx": { valued: "-p -w --package --workspace", script: "-c --call" },
  "dotenv": { valued: "-e -c -v" },
  "sshpass": { valued: "-p -f -d -P" },
  "ssh": {
    valued: "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w",
    operands: 1,
    joins: true,
    opensShell: true,
  },
  "wsl": { valued: "-d -u --distribution --user --cd", opensShell: true },
};

/**
 * The syntax after a container tool's `exec` or `run`: flags, a container or image, then the
 * command.
 */
const IN_CONTAINER: Syntax = {
  valued: "-c -e -l -m -n -p -u -v -w --container --entrypoint --env --env-file --mount --name " +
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
function readWrapper(syntax: Syntax, args: string[], input: string): Wrapped {
  let operands = syntax.operands ?? 0;
  let at = 0;
  for (; at < args.length && args[at - 1] !== "--"; at++) {
    const word = args[at] ?? "";
    if (!word.startsWith("-")) {
      const isVariable = !syntax.joins && /^\w+=/.test(word);
      if (isVariable || operands-- > 0) continue;
      break;
    }
    for (const [flag, attached] of flagsIn(word)) {
      if (isListed(syntax.idle, flag)) return {};
      if (isListed(syntax.script, flag)) return { scripts: [attached || (args[at + 1] ?? "")] };
      if (!isListed(syntax.valued, flag)) continue;
      if (!attached) at++;
      break;
    }
  }
  const command = args.slice(at);
  if (command.length === 0) return syntax.opensShell ? { scripts: [input] } : {};
  return syntax.joins ? { scripts: [command.join(" ")] } : { commands: [command] };
}

/** Returns the commands of `find … -exec COMMAND ;`. */
function readFind(args: string[]): Wrapped {
  const commands: string[][] = [];
  let open: string[] | undefined;
  for (const word of args) {
    if (word === ";" || word === "+") open = undefined;
    else if (open) open.push(word);
    else if (/^-(?:exec|ok)(?:dir)?$/.test(word)) commands.push(open = []);
  }
  return { commands };
}

/**
 * Returns what PowerShell or cmd runs, which is all the words after `-c`, `-File` or `/c`. The
 * script is later parsed as if it were for a POSIX shell.
 */
function readWindowsShell(args: string[], input: string): Wrapped {
  const at = args.findIndex((word) => /^(?:-(?:c|command|f|file)|\/{1,2}[ck])$/i.test(word));
  const rest = args.slice(at + 1);
  const isInput = rest.every((word) => word.startsWith("-"));
  return isInput ? { scripts: [input] } : { commands: [rest], scripts: [rest.join(" ")] };
}

/**
 * Returns what a wrapper command runs, or undefined if the program is not a known wrapper. `input`
 * is the command's standard input.
 */
export function unwrap(words: string[], input: string): Wrapped | undefined {
  const shell = readShellCall(words);
  if (shell) {
    const [file, ...args] = shell.file ?? [];
    // A shell looks for a bare script name in the working folder, and not on the PATH.
    if (file) return { commands: [[file.replace(/^[\w.-]+$/, "./$&"), ...args]] };
    return { scripts: [shell.readsInput ? input : shell.script ?? ""] };
  }
  const program = programOf(words[0]);
  const args = words.slice(1);
  if (program === "find") return readFind(args);
  if (program === "trap") return { scripts: args.slice(0, 1) };
  if (/^(?:pwsh|powershell|cmd)$/.test(program)) return readWindowsShell(args, input);
  if (/^(?:(?:docker|podman)(?:-compose)?|nerdctl|kubectl|oc)$/.test(program)) {
    const verb = args.findIndex((word) => word === "exec" || word === "run");
    return verb < 0 ? undefined : readWrapper(IN_CONTAINER, args.slice(verb + 1), input);
  }
  const syntax = Object.entries(SYNTAXES).find(([names]) => isListed(names, program))?.[1];
  return syntax && readWrapper(syntax, args, input);
}

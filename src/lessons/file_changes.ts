/** Tracks the files that a session created and removed, which shows its scratch files. */
import { basename } from "pathe";
import { readCommandLine, type ShellStep } from "../text/commands/shell.ts";
import { shellHintOf } from "../text/commands/shell_hint.ts";
import type { EntryOf } from "../vault/sessions/session.ts";
import { pathInProject, withShellStates } from "./shell_state.ts";

/** Paths are relative to the top of the work tree. A removed path may contain `*`. */
export interface FileChanges {
  created: string[];
  removed: string[];
}

const MAX_PATHS = 30;
/** Folders that builds and installs fill. Making or emptying such a folder means nothing. */
const OUTPUT_FOLDER =
  /(?:^|\/)(?:_?build[\w-]*|out|dist|target|coverage|node_modules|\.?venv|__pycache__)(?:\/|$)/;
/** Scripts with these names are often written for one experiment. */
const AD_HOC_SCRIPT = /^(?:run_?)?(?:tests?|check|verify|validate)\.\w+$/;
const MAY_CHANGE_FILES =
  /[^\d&]>|\b(?:rm|rmdir|mv|cp|mkdir|touch|tee|del)\b|-(?:item|content|file)\b/i;

/** Whether `path` is `pattern` or lies inside it. */
export function isCoveredBy(path: string, pattern: string): boolean {
  if (!pattern.includes("*")) return `${path}/`.startsWith(`${pattern}/`);
  const [prefix = "", ...rest] = pattern.split("*");
  const name = path.slice(prefix.length).replace(/\/.*/, "");
  return path.startsWith(prefix) && name.endsWith(rest.at(-1) ?? "");
}

/** Returns the file that a cmdlet such as `Set-Content -Encoding utf8 a.py` works on. */
function fileOfCmdlet(args: string[]): string[] {
  const named = args.findIndex((word) => /^-(?:literal|file)?path$/i.test(word));
  const isOperand = (word: string, at: number): boolean =>
    !word.startsWith("-") && !/^-(?:encoding|value|\w*type|erroraction)$/i.test(args[at - 1] ?? "");
  return (named >= 0 ? args[named + 1] : args.find(isOperand))?.split(",") ?? [];
}

function changesOfStep({ words, redirects, isWindows }: ShellStep): FileChanges {
  if (isWindows && /^(?:new-item|set-content|out-file)$/i.test(words[0] ?? "")) {
    return { created: fileOfCmdlet(words.slice(1)), removed: [] };
  }
  if (isWindows && /^(?:remove-item|del)$/i.test(words[0] ?? "")) {
    return { created: [], removed: fileOfCmdlet(words.slice(1)) };
  }
  const [program = "", ...args] = words[0] === "git" ? words.slice(1) : words;
  const operands = args.filter((word) => !word.startsWith("-"));
  const created = redirects.flatMap(({ operator, file }) => operator === ">" ? file : []);
  if (/^(?:mkdir|touch|tee)$/.test(program)) created.push(...operands);
  if (/^(?:cp|mv)$/.test(program)) {
    created.push(...operands.filter((to) => /\w\.\w+$/.test(to)).slice(1).slice(-1));
  }
  const removes = /^rm(?:dir)?$/.test(program) && !args.includes("--cached");
  return { created, removed: removes ? operands : program === "mv" ? operands.slice(0, -1) : [] };
}

function note(changes: FileChanges, kind: keyof FileChanges, path: string | undefined): void {
  if (!path || path === "." || OUTPUT_FOLDER.test(path)) return;
  if (kind === "created") notePresent(changes, [path]);
  if (changes[kind].some((known) => isCoveredBy(path, known))) return;
  changes[kind] = [...changes[kind], path].slice(-MAX_PATHS);
}

/** Notes that the paths exist, whatever removed them before. */
export function notePresent(changes: FileChanges, paths: string[]): void {
  changes.removed = changes.removed.filter((removed) =>
    !paths.some((path) => isCoveredBy(path, removed))
  );
}

/** Adds what a tool call creates and removes. */
export function foldFileChanges(
  changes: FileChanges,
  entry: EntryOf<"tool">,
  top: string | undefined,
): void {
  const { name, edits, paths = [], command = "", folder } = entry;
  for (const path of edits ? paths : []) {
    if (/(?<!todo)write|create/i.test(name) || AD_HOC_SCRIPT.test(basename(path))) {
      note(changes, "created", pathInProject(path, { top, folder: "." }));
    }
  }
  if (!MAY_CHANGE_FILES.test(command)) return;
  const { steps } = readCommandLine(command, shellHintOf(entry, top));
  for (const [step, state] of withShellStates(steps, { top, folder })) {
    const changed = changesOfStep(step);
    for (const kind of ["removed", "created"] as const) {
      for (const path of changed[kind]) {
        note(changes, kind, pathInProject(path, { top, folder: state.folder }));
      }
    }
  }
}

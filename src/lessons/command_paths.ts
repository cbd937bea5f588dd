/** Finds the files and folders that a command names. */
import { CONTAINER_COMMAND, type Job } from "../text/commands/commands.ts";
import { type CommandLocation, pathInProject } from "./shell_state.ts";

export interface CommandPaths {
  /** The script that the command runs, relative to the top of the work tree. */
  script?: string;
  /**
   * The files and folders that the command needs: relative to the top of the work tree, or absolute
   * if they are elsewhere on the machine.
   */
  paths?: string[];
  /** The other operands, as paths. Each may be a folder, or a name such as a test's. */
  possiblePaths?: string[];
}

type Role = "needed" | "possible" | undefined;

/** Flags whose value is a file that the command writes, or a pattern. */
const VALUE_NEED_NOT_EXIST =
  /^(?:-[okt]|--?(?:out|junit|log|report|cover|cache|ignore|exclude|filter|grep|run|tag|settings)[\w-]*)$/i;
const SOURCE_FILE =
  /\w\.(?:[cm]?[jt]sx?|py|rb|go|rs|php|exs|sh|sql|json|ya?ml|toml|ini|cfg|\w+proj|sln)$/;
/** Flags whose value is a file that the command reads, if the value is named like a file. */
const INPUT_FLAG =
  /^(?:-[cfpr]|--(?:(?:make|docker|just|task|rc|env-|build-|settings-)?file|[\w-]*config(?:uration|-?file|-path)?|(?:with-)?requirements?|constraints?|require|project|manifest-path|ignore-path))$/i;
const CONFIG_FILE =
  /\w\.(?:txt|in|mk|xml|jsonc|conf|neon|dist|gradle|kts|lock)$|(?:^|[/.])(?:(?:docker|container|make|just)file[\w.-]*)$|(?:^|\/)\.(?:env[\w.-]*|\w+(?:rc|ignore))$/i;
/** Matches a command up to a flag whose value is the folder in which the command works. */
const ENDS_IN_FOLDER_FLAG =
  /(?:^| )(?:make|npm|pnpm|yarn|bun|go|uv|poetry)(?: run)? (?:-\S+ )*(?:-C|--(?:prefix|cwd|dir|directory))$/;
/** Matches a command that finds its files from another folder than the shell's. */
const WORKS_ELSEWHERE =
  / (?:-[CFw]|--(?:prefix|cwd|dir|directory|filter|workspace|root)|workspace)[ =]/;

const isPlainPath = (path: string): boolean =>
  /^[\w./][\w ./@+-]*$/.test(path) && !/^\/\/|^\d+$|^\w+\.(?:com|org|io|dev)\//.test(path);

/**
 * Returns the path that the word at `index` may name, and whether the job needs that path. In
 * `pytest --config-file=ci/a.ini tests/a.py::test_b cart`, `ci/a.ini` and `tests/a.py` are needed,
 * and `cart` is possibly a folder.
 */
function pathAt({ step: { words }, start, end, check }: Job, index: number): [string, Role] {
  const [, attachedFlag, value = ""] = /^(?:(--?[\w-]+)=)?([^]*)/.exec(words[index] ?? "") ?? [];
  const flag = attachedFlag ?? words[index - 1] ?? "";
  // Drop a test's name or line number, and the `/...` of a Go package pattern.
  const path = value.replace(/::.*|:\d+$|\/?\.\.\.$/, "");
  if (!isPlainPath(path)) return [path, undefined];
  const upToFlag = [...words.slice(0, index), ...attachedFlag ? [flag] : []].join(" ");
  if (ENDS_IN_FOLDER_FLAG.test(upToFlag)) return [path, "needed"];
  if (INPUT_FLAG.test(flag) && (SOURCE_FILE.test(path) || CONFIG_FILE.test(path))) {
    return [path, WORKS_ELSEWHERE.test(words.join(" ")) ? "possible" : "needed"];
  }
  if (attachedFlag) return [path, undefined];
  if (index <= start && /^[\w.-]+\/[\w./-]+$/.test(path)) return [path, "needed"];
  if (index < end || VALUE_NEED_NOT_EXIST.test(flag)) return [path, undefined];
  // A build's operand may be a folder that the build creates, and a flag's value may be a git ref
  // or a module.
  const isFolder = check !== "build" && path.includes("/") && !/^--\w|^-r$/.test(flag);
  return [path, isFolder || SOURCE_FILE.test(path) ? "needed" : "possible"];
}

/**
 * Returns the paths that a job names, or undefined if one is a relative path that leaves the
 * project. Paths inside a container are not the checkout's, and are left out.
 */
export function pathsOf(job: Job, location: CommandLocation): CommandPaths | undefined {
  const { words, redirects } = job.step;
  const wordsOutsideContainer = CONTAINER_COMMAND.exec(words.join(" "))?.[0].split(" ").length;
  const script = wordsOutsideContainer ? undefined : job.script;
  const needed = redirects.flatMap(({ operator, file }) => operator === "<" ? file : []);
  const possible: string[] = [];
  if (script) needed.push(script);
  for (const index of words.slice(0, wordsOutsideContainer).keys()) {
    const [path, role] = pathAt(job, index);
    if (role && path !== script) (role === "needed" ? needed : possible).push(path);
  }
  const resolve = (path: string): string[] => [pathInProject(path, location) ?? []].flat();
  if ([...needed, ...possible].some((path) => path.startsWith("..") && !resolve(path)[0])) {
    return undefined;
  }
  return {
    script: script ? resolve(script)[0] : undefined,
    paths: [location.folder ?? ".", ...needed.flatMap(resolve)].filter((path) => path !== "."),
    possiblePaths: possible.flatMap(resolve).filter((path) => path !== "."),
  };
}

/**
 * Reads a repository's remotes from git's config files and their includes, without starting git.
 */
import { dirname } from "pathe";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { listNames, readText, realPath, statOf } from "../system/files.ts";
import { resolvePath } from "../system/paths.ts";

const MAX_FILES = 100;
const MAX_FILE_BYTES = 4 * 1024 * 1024;

interface Setting {
  section: string;
  subsection?: string;
  key: string;
  value: string;
}

export interface Remotes {
  /** The addresses as they are written: `origin` first, then by name. */
  urls: string[];
  /** The subset of `urls` that is written in the repository's own `config` file. */
  direct: string[];
  /** The other files and folders that can affect the result, whether or not they exist. */
  watched: string[];
  /**
   * If `urls` is empty, the addresses behind `gitdir` conditions that do not seem to hold. Only git
   * can tell for sure.
   */
  unconfirmed: string[];
}

/** Matches `[core]` or `[remote "origin"]`. */
const HEADER = /^\s*\[([\w.-]+)(?:\s+"((?:[^"\\]|\\.)*)")?\]/;
/** Matches `key` or `key = value`, up to a `#` or `;` comment that is outside quotes. */
const ASSIGNMENT = /^\s*([a-z][\w-]*)\s*(?:=((?:[^"#;\\]|\\.|"(?:[^"\\]|\\.)*")*))?/i;

const unquoted = (text: string): string => text.replace(/"|\\(["\\])/g, "$1");

/** Reads a file in git's config format, without following its includes. */
export function settingsIn(path: string): Setting[] {
  const info = attempt(() => statOf(path));
  const text = info?.isFile && info.size <= MAX_FILE_BYTES ? attempt(() => readText(path)) : "";
  const settings: Setting[] = [];
  let section = "";
  let subsection: string | undefined;
  // A backslash at the end of a line, outside a comment, continues the value on the next line.
  for (const line of text?.replace(/^([^#;\n\\]*)\\\r?\n/gm, "$1").split("\n") ?? []) {
    const [header = "", name, quoted] = HEADER.exec(line) ?? [];
    if (name) {
      // `[remote.origin]` is an older spelling of `[remote "origin"]`.
      [section = "", subsection = quoted && unquoted(quoted)] = name.toLowerCase().split(/\.(.*)/);
    }
    const [, key, value = "true"] = ASSIGNMENT.exec(line.slice(header.length)) ?? [];
    if (key) {
      settings.push({ section, subsection, key: key.toLowerCase(), value: unquoted(value.trim()) });
    }
  }
  return settings;
}

/**
 * Whether a path's parts match those of a pattern, in which `**` stands for any number of parts.
 * picomatch does not fit: it reads the brackets of `work (old)` as a group, and backtracks on `**`.
 */
function matchesParts(pattern: string[], parts: string[]): boolean {
  // The numbers of leading path parts that the pattern so far can match.
  let matchedCounts = [0];
  for (const patternPart of pattern) {
    const [first] = matchedCounts;
    if (first === undefined) return false;
    const source = patternPart.replace(/[.+^${}()|\\]/g, "\\$&").replaceAll("[!", "[^")
      .replaceAll("?", ".").replace(/\*+/g, ".*");
    const partRegex = attempt(() => new RegExp(`^${source}$`));
    matchedCounts = patternPart === "**"
      ? Array.from({ length: parts.length + 1 - first }, (_, skipped) => first + skipped)
      : matchedCounts.filter((index) => index < parts.length && partRegex?.test(parts[index] ?? ""))
        .map((index) => index + 1);
  }
  return matchedCounts.includes(parts.length);
}

/** Whether the condition `gitdir:` or `gitdir/i:` of an `includeIf` in `file` holds. */
function gitDirConditionHolds(
  condition: string,
  file: string,
  gitDir: string,
  home?: string,
): boolean {
  const [, ignoresCase, written] = /^gitdir(\/i)?:(.+)/.exec(condition) ?? [];
  if (!written) return false;
  const base = written.startsWith("./") ? dirname(file) : written.startsWith("~/") && home;
  const pattern = (base ? base + written.slice(1) : written.replace(/^(?!\/|[A-Za-z]:)/, "**/"))
    .replace(/\/$/, "/**")
    // Git follows a symlink here only for a shell that came in through the link. A project must be
    // the same by either path.
    .replace(/^[^*?[]*\/[^*?[]+(?=\/|$)/, (folder) => realPath(folder));
  const partsOf = (path: string): string[] => (ignoresCase ? path.toLowerCase() : path).split("/");
  return matchesParts(partsOf(pattern), partsOf(gitDir));
}

function userConfigPaths({ home, variables }: Environment): string[] {
  return variables.GIT_CONFIG_GLOBAL
    ? [variables.GIT_CONFIG_GLOBAL]
    : [`${variables.XDG_CONFIG_HOME || `${home}/.config`}/git/config`, `${home}/.gitconfig`];
}

const isUrl = ({ section, subsection, key, value }: Setting): boolean =>
  section === "remote" && !!subsection && key === "url" && value !== "";
const isOrigin = (setting: Setting): boolean => isUrl(setting) && setting.subsection === "origin";

function urlsIn(settings: Setting[]): string[] {
  const sortKey = (setting: Setting): string => isOrigin(setting) ? "" : setting.subsection ?? "";
  return settings.filter(isUrl).sort((a, b) =>
    sortKey(a) < sortKey(b) ? -1 : sortKey(a) > sortKey(b) ? 1 : 0
  )
    .map(({ value }) => value);
}

function worktreeGitDirs(commonDir: string): string[] {
  const folder = `${commonDir}/worktrees`;
  return (attempt(() => listNames(folder)) ?? []).sort().map((name) => `${folder}/${name}`);
}

/** Reads the remotes as seen from any of `gitDirs`, or as if every `gitdir` condition held. */
function remotesSeenFrom(
  gitDirs: string[] | "anywhere",
  commonDir: string,
  env: Environment,
): Remotes {
  const included = new Set<string>();

  /**
   * Replaces each `include` with the included file's settings. `isRepositorySpecific` is false for
   * the user's global config, from which only conditionally included settings are returned.
   */
  function expandIncludes(
    file: string,
    settings: Setting[],
    isRepositorySpecific: boolean,
  ): Setting[] {
    return settings.flatMap((setting) => {
      const { section, subsection = "", key, value } = setting;
      if (key !== "path" || !/^include(?:if)?$/.test(section)) {
        return isRepositorySpecific ? [setting] : [];
      }
      const isConditional = section === "includeif";
      const conditionHolds = !isConditional ||
        (isRepositorySpecific && subsection.startsWith("onbranch:")) ||
        (gitDirs === "anywhere"
          ? subsection.startsWith("gitdir")
          : gitDirs.some((gitDir) => gitDirConditionHolds(subsection, file, gitDir, env.home)));
      const path = value.startsWith("~/")
        ? env.home + value.slice(1)
        : resolvePath(dirname(file), value);
      return conditionHolds && path
        ? readIncluded(path, isRepositorySpecific || isConditional)
        : [];
    });
  }
  function readIncluded(file: string, isRepositorySpecific: boolean): Setting[] {
    if (included.has(file) || included.size >= MAX_FILES) return [];
    included.add(file);
    return expandIncludes(file, settingsIn(file), isRepositorySpecific);
  }

  const direct = settingsIn(`${commonDir}/config`);
  let settings = expandIncludes(`${commonDir}/config`, direct, true);
  const perWorktree = direct.findLast(({ section, key }) =>
    section === "extensions" && key === "worktreeconfig"
  );
  if (/^(?:true|yes|on|1)$/i.test(perWorktree?.value ?? "")) {
    settings = settings.concat(readIncluded(`${commonDir}/config.worktree`, true));
    if (!settings.some(isUrl)) {
      included.add(`${commonDir}/worktrees`);
      settings = worktreeGitDirs(commonDir)
        .flatMap((gitDir) => readIncluded(`${gitDir}/config.worktree`, true));
    }
  }
  // Only `origin` is taken from the user's config: other remotes there may be shared by all the
  // repositories in a folder.
  if (!settings.some(isOrigin)) {
    settings = settings.concat(
      userConfigPaths(env).flatMap((file) => readIncluded(file, false)).filter(isOrigin),
    );
  }
  return {
    urls: urlsIn(settings),
    direct: urlsIn(direct),
    watched: [...included],
    unconfirmed: [],
  };
}

/**
 * Reads a repository's remote URLs. A repository is one project on every branch and in every
 * worktree, so branch-specific config is read too, and so is a linked worktree's config if there is
 * no other remote.
 */
export function readRemotes(commonDir: string, env: Environment): Remotes {
  const inMain = remotesSeenFrom([commonDir], commonDir, env);
  if (inMain.urls.length > 0) return inMain;
  const possible = remotesSeenFrom("anywhere", commonDir, env);
  if (possible.urls.length === 0) return possible;
  const inWorktrees = remotesSeenFrom([commonDir, ...worktreeGitDirs(commonDir)], commonDir, env);
  return {
    ...inWorktrees,
    watched: [...new Set([...inWorktrees.watched, ...possible.watched, `${commonDir}/worktrees`])],
    unconfirmed: inWorktrees.urls.length > 0 ? [] : possible.urls,
  };
}

/** A repository's remotes, read from git's config files and those that they include. Git is not started. */
import { dirname } from "pathe";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { listNames, readText, realPath, statOf } from "../system/files.ts";
import { resolvePath } from "../system/paths.ts";

const MOST_FILES = 100;
const MOST_BYTES = 4 * 1024 * 1024;

interface Setting {
  section: string;
  subsection?: string;
  key: string;
  value: string;
}

export interface Remotes {
  /** The addresses as they are written: `origin` first, then by name. */
  urls: string[];
  /** Those of them that stand in the repository's `config` itself. */
  direct: string[];
  /** The other files and folders that decide this, whether or not they exist. */
  included: string[];
}

const HEADER = /^\s*\[([\w.-]+)(?:\s+"((?:[^"\\]|\\.)*)")?\]/;
const ASSIGNMENT = /^\s*([a-z][\w-]*)\s*(?:=((?:[^"#;\\]|\\.|"(?:[^"\\]|\\.)*")*))?/i;

const unquoted = (text: string): string => text.replace(/"|\\(["\\])/g, "$1");

function settingsIn(path: string): Setting[] {
  const info = attempt(() => statOf(path));
  const text = info?.isFile && info.size <= MOST_BYTES ? attempt(() => readText(path)) : "";
  const settings: Setting[] = [];
  let section = "";
  let subsection: string | undefined;
  for (const line of text?.split("\n") ?? []) {
    const [header = "", name, quoted] = HEADER.exec(line) ?? [];
    if (name) [section, subsection] = [name.toLowerCase(), quoted && unquoted(quoted)];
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
  let reached = [0];
  for (const wanted of pattern) {
    const [first] = reached;
    if (first === undefined) return false;
    const source = wanted.replace(/[.+^${}()|\\]/g, "\\$&").replaceAll("[!", "[^")
      .replaceAll("?", ".").replace(/\*+/g, ".*");
    const test = attempt(() => new RegExp(`^${source}$`));
    reached = wanted === "**"
      ? Array.from({ length: parts.length + 1 - first }, (_, skipped) => first + skipped)
      : reached.filter((at) => at < parts.length && test?.test(parts[at] ?? "")).map((at) =>
        at + 1
      );
  }
  return reached.includes(parts.length);
}

/** Whether the condition `gitdir:` or `gitdir/i:` of an `includeIf` in `file` holds. */
function isInGitDir(condition: string, file: string, gitDir: string, home?: string): boolean {
  const [, ignoresCase, written] = /^gitdir(\/i)?:(.+)/.exec(condition) ?? [];
  if (!written) return false;
  const base = written.startsWith("./") ? dirname(file) : written.startsWith("~/") && home;
  const pattern = base
    ? realPath(base) + written.slice(1)
    : written.replace(/^(?!\/|[A-Za-z]:)/, "**/");
  const partsOf = (path: string): string[] => (ignoresCase ? path.toLowerCase() : path).split("/");
  return matchesParts(partsOf(pattern.replace(/\/$/, "/**")), partsOf(gitDir));
}

function userConfigs({ home, variables }: Environment): string[] {
  return variables.GIT_CONFIG_GLOBAL
    ? [variables.GIT_CONFIG_GLOBAL]
    : [`${variables.XDG_CONFIG_HOME || `${home}/.config`}/git/config`, `${home}/.gitconfig`];
}

const isUrl = ({ section, subsection, key, value }: Setting): boolean =>
  section === "remote" && !!subsection && key === "url" && value !== "";
const isOrigin = (setting: Setting): boolean => isUrl(setting) && setting.subsection === "origin";

function urlsIn(settings: Setting[]): string[] {
  const rank = (setting: Setting): string => isOrigin(setting) ? "" : setting.subsection ?? "";
  return settings.filter(isUrl).sort((a, b) => rank(a) < rank(b) ? -1 : rank(a) > rank(b) ? 1 : 0)
    .map(({ value }) => value);
}

/**
 * A repository is one project on every branch and in every worktree, so the config of each counts.
 */
export function readRemotes(commonDir: string, env: Environment): Remotes {
  const included = new Set<string>();

  /** `isOwn` says that the file is about this repository alone. The user's config is about all. */
  function expand(file: string, settings: Setting[], isOwn: boolean): Setting[] {
    return settings.flatMap((setting) => {
      const { section, subsection = "", key, value } = setting;
      if (key !== "path" || !/^include(?:if)?$/.test(section)) return isOwn ? [setting] : [];
      const isConditional = section === "includeif";
      const holds = !isConditional || (isOwn && subsection.startsWith("onbranch:")) ||
        isInGitDir(subsection, file, commonDir, env.home);
      const path = value.startsWith("~/")
        ? env.home + value.slice(1)
        : resolvePath(dirname(file), value);
      return holds && path ? read(path, isOwn || isConditional) : [];
    });
  }
  function read(file: string, isOwn: boolean): Setting[] {
    if (included.has(file) || included.size >= MOST_FILES) return [];
    included.add(file);
    return expand(file, settingsIn(file), isOwn);
  }

  const direct = settingsIn(`${commonDir}/config`);
  let settings = expand(`${commonDir}/config`, direct, true);
  const perWorktree = direct.findLast(({ section, key }) =>
    section === "extensions" && key === "worktreeconfig"
  );
  if (/^(?:true|yes|on|1)$/i.test(perWorktree?.value ?? "")) {
    settings = settings.concat(read(`${commonDir}/config.worktree`, true));
    if (!settings.some(isUrl)) {
      const folder = `${commonDir}/worktrees`;
      included.add(folder);
      settings = (attempt(() => listNames(folder)) ?? []).sort()
        .flatMap((name) => read(`${folder}/${name}/config.worktree`, true));
    }
  }
  // Any other remote that the user's config gives may be shared by all repositories in a folder.
  if (!settings.some(isOrigin)) {
    settings = settings.concat(
      userConfigs(env).flatMap((file) => read(file, false)).filter(isOrigin),
    );
  }
  return { urls: urlsIn(settings), direct: urlsIn(direct), included: [...included] };
}

/**
 * The real host behind an ssh alias. The config is only read: ssh is never run, nor `Match exec`.
 * `ssh-config` parses the lines. Its `compute` is not used: that ignores `Include`, can start a
 * shell and `nslookup`, and lets `?` match no character, so that `Host web?` would apply to `web`.
 */
import { basename, dirname } from "pathe";
import { LineType, parse } from "ssh-config";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { listNames, readText, statOf } from "../system/files.ts";
import { resolvePath } from "../system/paths.ts";

const MAX_FILES = 200;
const MAX_FILE_BYTES = 4 * 1024 * 1024;

function matchesPattern(name: string, pattern: string): boolean {
  const source = pattern.replace(/[.+^${}()|[\]\\]/g, "\\$&").replaceAll("?", ".");
  return new RegExp(`^${source.replace(/\*+/g, ".*")}$`, "i").test(name);
}

function matchesPatternList(name: string, patterns: string[]): boolean {
  return patterns.some((pattern) => matchesPattern(name, pattern)) &&
    !patterns.some((pattern) => pattern[0] === "!" && matchesPattern(name, pattern.slice(1)));
}

/** Expands the wildcards in an `Include` path. */
function expandWildcards(pattern: string): string[] {
  if (!/[*?]/.test(pattern)) return [pattern];
  return expandWildcards(dirname(pattern)).flatMap((folder) =>
    (attempt(() => listNames(folder)) ?? []).filter((name) =>
      matchesPattern(name, basename(pattern))
    ).sort()
      .map((name) => `${folder}/${name}`)
  );
}

/**
 * A line's keyword in lower case, followed by its arguments. Lines are parsed one at a time because
 * the library rejects some that ssh accepts, and would then reject the whole file. A rejected line
 * keeps its keyword, so that a rejected `Host` or `Match` still ends the block before it.
 */
function wordsOf(line: string): string[] {
  const [parsed] = attempt(() => parse(line)) ?? [];
  if (parsed?.type !== LineType.DIRECTIVE) return line.trim().toLowerCase().split(/[\s=]/, 1);
  const { param, value } = parsed;
  return [
    param.toLowerCase(),
    ...typeof value === "string" ? [value] : value.map(({ val }) => val),
  ];
}

/** The first `HostName` that applies to `alias`, as ssh picks it. */
export function sshHostName({ home }: Environment, alias: string): string | undefined {
  let filesOpened = 0;
  const search = (path: string, base: string): string | undefined => {
    const info = statOf(path);
    if (!info?.isFile || info.size > MAX_FILE_BYTES || ++filesOpened > MAX_FILES) return undefined;
    let applies = true;
    for (const line of attempt(() => readText(path))?.split(/\r?\n/) ?? []) {
      const [keyword, ...words] = wordsOf(line);
      const [first = "", second = ""] = words;
      if (keyword === "host") applies = matchesPatternList(alias, words);
      if (keyword === "match") {
        applies = words.length === 1 ? /^all$/i.test(first) : words.length === 2 &&
          /^(?:original)?host$/i.test(first) && matchesPatternList(alias, second.split(","));
      }
      if (!applies) continue;
      if (keyword === "hostname" && first) return first.replaceAll("%h", () => alias);
      for (const word of keyword === "include" ? words : []) {
        for (
          const file of expandWildcards(resolvePath(base, word.replace(/^~(?=\/)/, () => home)))
        ) {
          const hostName = search(file, base);
          if (hostName) return hostName;
        }
      }
    }
    return undefined;
  };
  return search(`${home}/.ssh/config`, `${home}/.ssh`) ?? search("/etc/ssh/ssh_config", "/etc/ssh");
}

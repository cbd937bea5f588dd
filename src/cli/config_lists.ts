/** Edits the settings that are lists, for `config add` and `config remove`. */
import { SETTING_KEYS, SETTING_RULES, type Settings } from "../home/config.ts";
import type { ConfigEditor } from "../install/formats/config_editor.ts";
import { absolutePath, type Environment, homeRelative } from "../system/environment.ts";
import { Failure } from "../system/errors.ts";
import { isFields, parseJson } from "../system/json.ts";
import { pasteableCommand } from "../system/quoting.ts";

type Key = keyof Settings;

export const isListSetting = (key: Key): boolean => Array.isArray(SETTING_RULES[key].defaultValue);

/** Splits words at commas, except inside braces, as in the glob `*.{js,ts}`. */
export const splitEntries = (words: string[]): string[] =>
  words.flatMap((word) => word.split(/,(?![^{]*\})/)).map((entry) => entry.trim());

/** Returns the entries of a value in the file. A single string counts as a list of one entry. */
export const entriesOf = (value: unknown): string[] =>
  isFields(value) ? [] : [value ?? []].flat().map(String);

/**
 * Resolves typed `ignore` entries such as `.` and `../x` from the working folder. In the file, a
 * relative folder starts at the home folder, so `.` would ignore every project there.
 */
export function withDotsResolved(env: Environment, key: Key, words: string[]): string[] {
  return words.map((word) =>
    key === "ignore" && /^\.\.?(?:[\\/]|$)/.test(word)
      ? homeRelative(env, absolutePath(env, word))
      : word
  );
}

/** Parses the entries to add or remove, which are plain words or one JSON list. */
export function parseEntries(action: "add" | "remove", key: Key, words: string[]): string[] {
  if (!isListSetting(key)) {
    const lists = SETTING_KEYS.filter(isListSetting).join(", ");
    throw new Failure("USAGE", `${key} is not a list: use config set. The lists are ${lists}`);
  }
  const text = words.join(" ");
  const json = parseJson(text);
  const entries: unknown[] = Array.isArray(json) ? json : splitEntries(words);
  if (entries.length === 0 || entries.includes("")) {
    throw new Failure("USAGE", `Say what to ${action}: config ${action} ${key} VALUE`);
  }
  const { accepts, expected } = SETTING_RULES[key];
  // An invalid entry must be removable.
  if (action === "remove" || accepts(entries)) return entries.map(String);
  throw new Failure("USAGE", `Invalid ${key} "${text}": use ${expected}`);
}

/** Returns a test of whether a list has an entry. A shell may have expanded a folder's `~`. */
function membershipTest(env: Environment, key: Key, list: string[]): (entry: string) => boolean {
  const comparable = (entry: string): string =>
    key === "ignore" ? homeRelative(env, entry).replace(/(?<=.)[\\/]+$/, "") : entry;
  const members = new Set(list.map(comparable));
  return (entry) => members.has(comparable(entry));
}

/** Returns the entries of `list` that `other` does not have. */
export function entriesMissingFrom(
  env: Environment,
  key: Key,
  list: string[],
  other: string[],
): string[] {
  const isInOther = membershipTest(env, key, other);
  return [...new Set(list)].filter((entry) => !isInOther(entry));
}

/** Returns the list that results from adding or removing entries, or throws if that is refused. */
export function changedList(
  env: Environment,
  action: "add" | "remove",
  key: Key,
  writtenValues: unknown[],
  entries: string[],
): string[] {
  if (writtenValues.some(isFields)) {
    throw new Failure("USAGE", `${key} is a map in the file: edit the file, or use config set`);
  }
  const values = writtenValues.length > 0 ? writtenValues : [SETTING_RULES[key].defaultValue];
  const list = [...new Set(values.flatMap(entriesOf))];
  const absent = entriesMissingFrom(env, key, entries, list);
  if (action === "add") return [...list, ...absent];
  if (absent.length > 0) {
    const contents = JSON.stringify(list);
    throw new Failure("USAGE", `${key} has no entry "${absent[0]}". The list is ${contents}`);
  }
  const remaining = entriesMissingFrom(env, key, list, entries);
  const effect = EFFECTS_OF_NO_ENTRY[key];
  if (remaining.length > 0 || !effect) return remaining;
  throw new Failure(
    "USAGE",
    `Without any entry in ${key}, ${effect}. If you want that, run: ${
      pasteableCommand(["config", "unset", key])
    }`,
  );
}

/** The lists for which removing the last entry would do the opposite of removing any other. */
const EFFECTS_OF_NO_ENTRY: Partial<Record<Key, string>> = {
  hybridProjects: "hybrid mode sends every project to the server",
  topics: "the default topics apply",
};

/** Changes a list in the file entry by entry, which keeps the comments between the entries. */
export function editList(config: ConfigEditor, path: string[], list: string[]): void {
  const written = config.get(path);
  if (!Array.isArray(written) || written.length === 0 || list.length === 0) {
    return config.set(path, list);
  }
  for (const entry of list) if (!written.includes(entry)) config.append(path, entry);
  for (const [index, entry] of [...written.entries()].reverse()) {
    if (!list.includes(entry)) config.remove([...path, index]);
  }
}

/** Names the entries that `set` or `unset` dropped, with the command that puts them back. */
export function droppedNotice(key: Key, dropped: string[]): string {
  // Only a JSON list can carry an entry that would be split, or read as an option or as JSON.
  const words = dropped.some((entry) => /^[-[]|,/.test(entry))
    ? [JSON.stringify(dropped)]
    : dropped;
  return `No longer in ${key}: ${dropped.join(", ")}. To put that back, run: ${
    pasteableCommand(["config", "add", key, ...words])
  }`;
}

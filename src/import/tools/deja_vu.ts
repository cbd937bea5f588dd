/**
 * Reads deja-vu's notes. Its index is not imported, because carryover reads the same transcripts.
 */
import { basename, isAbsolute } from "pathe";
import type { Environment } from "../../system/environment.ts";
import { matchesGlob } from "../../text/glob_library.ts";
import { asText, type Fields, firstText } from "../../system/json.ts";
import { readJsonLines, readTextWithLimit } from "./shared/files.ts";
import { readListFile } from "./shared/ignore_lists.ts";
import { childOrSelf, configuredPath, existingStores } from "./shared/locations.ts";
import { normaliseLabel, parseStringList, parseUtcTime } from "./shared/values.ts";
import { type MemoryTool, type RecordItem, skippedItem, type ToolItem } from "./tool.ts";

const FILE = "notes.jsonl";
const STATUSES = new Map([["stale", "archived"], ["rejected", "rejected"], [
  "superseded",
  "superseded",
]]);

/**
 * Converts a line of the notes file. A "promoted" note was made from a session, and becomes a
 * decision.
 */
function noteOf(line: Fields): RecordItem {
  const name = asText(line.project).trim() || undefined;
  const note: RecordItem = {
    type: "record",
    // The project's name may be prefixed with the name of its parent folder.
    owner: { name, aliases: name ? [basename(name)] : [] },
    key: asText(line.ts) || asText(line.text),
    kind: "fact",
    body: asText(line.text),
    tags: parseStringList(line.tags),
    created: parseUtcTime(line.ts),
    updated: parseUtcTime(line.ts),
  };
  if (line.kind !== "promoted") return note;
  return {
    ...note,
    key: asText(line.session) || note.key,
    kind: "decision",
    title: firstText(line.title),
    status: STATUSES.get(normaliseLabel(line.state)),
    created: parseUtcTime(line.src_ts) ?? note.created,
  };
}

const settingsFolder = (env: Environment): string =>
  `${configuredPath(env, env.variables.XDG_CONFIG_HOME, "~/.config")}/deja`;

/**
 * Reads the ids that `deja forget` deleted. deja-vu keeps two copies of the list, and both count.
 */
function readTombstones(env: Environment): Set<string> {
  const index = configuredPath(env, env.variables.DEJA_INDEX_DIR, "~/.cache/deja/index.db");
  return new Set(
    [settingsFolder(env), index].flatMap((folder) => readListFile(`${folder}/tombstones`)),
  );
}

/**
 * Returns the id that deletes a note. A promoted note has its own id. Other notes share an id for
 * their project and local date.
 */
function tombstoneIdOf({ kind, session, ts, project }: Fields): string {
  if (kind === "promoted") return `deja:deja-note-${asText(session).replaceAll(":", "-")}`;
  const time = new Date(parseUtcTime(ts) ?? 0);
  const day = [time.getFullYear(), time.getMonth() + 1, time.getDate()]
    .map((part) => String(part).padStart(2, "0")).join("-");
  return `deja:deja-${day}-${asText(project).trim() || "notes"}`;
}

export const dejaVu: MemoryTool = {
  id: "deja-vu",
  expects: `its ${FILE}`,
  find(env) {
    const { DEJA_NOTES_FILE, XDG_DATA_HOME, APPDATA } = env.variables;
    const defaultFolder = env.platform === "windows"
      ? APPDATA || "~/AppData/Roaming"
      : "~/.local/share";
    return existingStores(
      configuredPath(env, DEJA_NOTES_FILE, `${XDG_DATA_HOME || defaultFolder}/deja/${FILE}`),
    );
  },
  exclusions(env) {
    const patterns = [
      ...readListFile(`${settingsFolder(env)}/exclude`),
      ...parseStringList(env.variables.DEJA_EXCLUDE_PROJECTS),
    ].map(normaliseLabel);
    // deja-vu identifies projects only by name, and a substring of the name is a match.
    return (name) =>
      !isAbsolute(name) &&
      patterns.some((pattern) =>
        normaliseLabel(name).includes(pattern) || matchesGlob(normaliseLabel(name), pattern)
      );
  },
  async *read(store, env) {
    const tombstones = readTombstones(env);
    const path = childOrSelf(store.path, FILE);
    const notes = new Map<string | number, ToolItem>();
    yield* readJsonLines(path, readTextWithLimit(path), "a deja-vu notes file", (line) => {
      if (typeof line.text !== "string") return false;
      const note = noteOf(line);
      // A promoted note's title is the first line of its session, so drop it if that was forgotten.
      if (tombstones.has(asText(line.session))) note.title = undefined;
      const item = tombstones.has(tombstoneIdOf(line)) ? skippedItem("deleted") : note;
      // A correction of a promoted note is a later line for the same session.
      notes.set(line.kind === "promoted" ? note.key : notes.size, item);
      return true;
    });
    yield* notes.values();
  },
};

/** deja-vu's notes. Its index needs no import: we read the same transcripts. */
import { basename, isAbsolute } from "pathe";
import type { Environment } from "../../system/environment.ts";
import { isMatch } from "../../text/glob_library.ts";
import { asText, type Fields, firstText } from "../../system/json.ts";
import { readLimited, takeLines } from "./shared/files.ts";
import { readList } from "./shared/ignore_lists.ts";
import { configured, inside, storesAt } from "./shared/places.ts";
import { listed, utcTime, word } from "./shared/values.ts";
import { type Item, type MemoryTool, type RecordItem, skipped } from "./tool.ts";

const FILE = "notes.jsonl";
const STATUSES = new Map([["stale", "archived"], ["rejected", "rejected"], [
  "superseded",
  "superseded",
]]);

function noteOf(line: Fields): RecordItem {
  const name = asText(line.project).trim() || undefined;
  const note: RecordItem = {
    type: "record",
    // A name may have the parent folder's in front.
    owner: { name, aliases: name ? [basename(name)] : [] },
    key: asText(line.ts) || asText(line.text),
    kind: "fact",
    body: asText(line.text),
    tags: listed(line.tags),
    created: utcTime(line.ts),
    updated: utcTime(line.ts),
  };
  if (line.kind !== "promoted") return note;
  return {
    ...note,
    key: asText(line.session) || note.key,
    kind: "decision",
    title: firstText(line.title),
    status: STATUSES.get(word(line.state)),
    created: utcTime(line.src_ts) ?? note.created,
  };
}

const settingsFolder = (env: Environment): string =>
  `${configured(env, env.variables.XDG_CONFIG_HOME, "~/.config")}/deja`;

/** What `deja forget` has named. The list is kept twice, and either copy counts. */
function readTombstones(env: Environment): Set<string> {
  const index = configured(env, env.variables.DEJA_INDEX_DIR, "~/.cache/deja/index.db");
  return new Set(
    [settingsFolder(env), index].flatMap((folder) => readList(`${folder}/tombstones`)),
  );
}

/** A promoted note is forgotten by itself, and the others by their project and local day. */
function tombstoneOf({ kind, session, ts, project }: Fields): string {
  if (kind === "promoted") return `deja:deja-note-${asText(session).replaceAll(":", "-")}`;
  const time = new Date(utcTime(ts) ?? 0);
  const day = [time.getFullYear(), time.getMonth() + 1, time.getDate()]
    .map((part) => String(part).padStart(2, "0")).join("-");
  return `deja:deja-${day}-${asText(project).trim() || "notes"}`;
}

export const dejaVu: MemoryTool = {
  id: "deja-vu",
  expects: `its ${FILE}`,
  find(env) {
    const { DEJA_NOTES_FILE, XDG_DATA_HOME, APPDATA } = env.variables;
    const usual = env.platform === "windows" ? APPDATA || "~/AppData/Roaming" : "~/.local/share";
    return storesAt(configured(env, DEJA_NOTES_FILE, `${XDG_DATA_HOME || usual}/deja/${FILE}`));
  },
  exclusions(env) {
    const patterns = [
      ...readList(`${settingsFolder(env)}/exclude`),
      ...listed(env.variables.DEJA_EXCLUDE_PROJECTS),
    ].map(word);
    // It knows projects by name alone, and a part of the name is enough.
    return (name) =>
      !isAbsolute(name) &&
      patterns.some((pattern) => word(name).includes(pattern) || isMatch(word(name), pattern));
  },
  async *read(store, env) {
    const tombstones = readTombstones(env);
    const path = inside(store.path, FILE);
    const notes = new Map<string | number, Item>();
    yield* takeLines(path, readLimited(path), "a deja-vu notes file", (line) => {
      if (typeof line.text !== "string") return false;
      const note = noteOf(line);
      // The title of a promoted note is the first line of its session.
      if (tombstones.has(asText(line.session))) note.title = undefined;
      const item = tombstones.has(tombstoneOf(line)) ? skipped("deleted") : note;
      // A correction of a promoted note is a later line for the same session.
      notes.set(line.kind === "promoted" ? note.key : notes.size, item);
      return true;
    });
    yield* notes.values();
  },
};

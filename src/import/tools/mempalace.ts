/**
 * Reads MemPalace. Its store (a "palace") has one database of text chunks ("drawers"), grouped by
 * project ("wing") and topic ("room"), and a second database with a knowledge graph.
 */
import { dirname, isAbsolute } from "pathe";
import { findCheckout } from "../../projects/checkout.ts";
import type { Environment } from "../../system/environment.ts";
import { exists, statOf } from "../../system/files.ts";
import { asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import type { Kind } from "../../vault/records/record.ts";
import { DRAWER_TEXT_KEY, type Drawers, openDrawers } from "./mempalace_backends.ts";
import { type DatabaseReader, openDatabaseReader } from "./shared/database.ts";
import { readSettings, wrongFormatError } from "./shared/files.ts";
import { childOrSelf, configuredPath, existingStores, isFolder } from "./shared/locations.ts";
import { addTo, bullets, normaliseLabel, parseStringList, parseUtcTime } from "./shared/values.ts";
import { type MemoryTool, type ProjectClues, skippedItem, type ToolItem } from "./tool.ts";

/**
 * The database file of each supported backend. The other backends are servers, or are not SQLite.
 */
const BACKENDS = new Map([["chroma", "chroma.sqlite3"], ["sqlite_exact", "sqlite_exact.sqlite3"]]);
const COLLECTION = "mempalace_drawers";
const GRAPH = "knowledge_graph.sqlite3";
/** The length at which MemPalace splits a long text into drawers. */
const DRAWER_CHARACTERS = 800;
const KINDS = new Map<string, Kind>([
  ["decision", "decision"],
  ["preference", "preference"],
  ["problem", "trap"],
]);

const isTranscript = (drawer: Fields): boolean => drawer.ingest_mode === "convos";
/**
 * Whether MemPalace extracted ("mined") the drawer from a file, rather than being told to save it.
 */
const isMined = (drawer: Fields): boolean =>
  !!(drawer.ingest_mode || drawer.source_mtime || drawer.normalize_version) ||
  (!!drawer.source_file && drawer.added_by === "mempalace");

/**
 * Returns a drawer's project. MemPalace's hooks name a project's wing `wing_<project>`. A wing that
 * is named after the agent belongs to no project.
 */
function cluesOf({ wing, agent }: Fields, folders: Map<unknown, string[]>): ProjectClues {
  const name = asText(wing).replace(/^wing_/, "");
  if (!name || normaliseLabel(name) === normaliseLabel(agent).replaceAll(" ", "_")) return {};
  return { name: asText(wing), aliases: [name], folders: folders.get(wing) };
}

/**
 * Rebuilds a mined transcript's turns. Each exchange starts with the user's words as a `> ` quote.
 */
function transcriptItems(key: string, pieces: Fields[], owner: ProjectClues): ToolItem[] {
  const drawerTexts = pieces.map((piece) => asText(piece[DRAWER_TEXT_KEY]));
  const exchanges: string[] = [];
  drawerTexts.forEach((text, index) => {
    const wasCut = (drawerTexts[index - 1]?.length ?? 0) >= DRAWER_CHARACTERS &&
      !text.startsWith("> ");
    exchanges.push(wasCut ? exchanges.pop() + text : text);
  });
  const at = parseTime(pieces[0]?.authored_at ?? pieces[0]?.filed_at);
  const entry = { type: "entry", owner, session: { id: key, background: true }, at } as const;
  return exchanges.flatMap((text, index): ToolItem[] => {
    const [quote = "", userText = ""] = /^> (.*)/.exec(text) ?? [];
    return [
      { ...entry, key: `${index}`, role: "user", text: userText },
      { ...entry, key: `${index}`, role: "agent", text: text.slice(quote.length) },
    ];
  });
}

/** Converts the drawers of one text to a transcript, a diary entry or a record. */
function itemsOfText(key: string, pieces: Fields[], owner: ProjectClues): ToolItem[] {
  const [first = {}] = pieces;
  if (isTranscript(first)) return transcriptItems(key, pieces, owner);
  const text = pieces.map((piece) => asText(piece[DRAWER_TEXT_KEY])).join("");
  // `filed_at` is in local time, and `parseTime` reads a time without a zone as local.
  const at = parseTime(first.filed_at);
  if (first.type === "diary_entry") {
    const id = `diary-${asText(first.agent)}-${asText(first.filed_at).slice(0, 10)}`;
    return [{
      type: "entry",
      owner,
      key,
      session: { id, background: true },
      role: "agent",
      text,
      at,
    }];
  }
  return [{
    type: "record",
    owner,
    key,
    kind: KINDS.get(normaliseLabel(first.room).replace(/s$/, "")) ?? "fact",
    body: text,
    paths: parseStringList([first.source_file]).filter((path) => !path.includes("://")),
    tags: parseStringList([first.room]),
    created: at,
  }];
}

/**
 * Yields the items in the drawers, in two passes, because a text's drawers can be anywhere in the
 * table. The first pass collects each text's row numbers, and the second fetches one text at a
 * time.
 */
async function* readDrawers(drawers: Drawers, env: Environment): AsyncGenerator<ToolItem> {
  const drawerTexts = new Map<string, number[]>();
  const folders = new Map<unknown, string[]>();
  for await (const drawer of drawers.all()) {
    const source = asText(drawer.source_file);
    if (drawer.room === "_registry" || drawer.is_sentinel) yield skippedItem("only bookkeeping");
    else if (isTranscript(drawer) && !exists(source)) {
      addTo(drawerTexts, source, Number(drawer.row));
    } else if (isTranscript(drawer)) yield skippedItem("from a transcript that plain import reads");
    else if (isMined(drawer)) {
      yield skippedItem("mined from a file");
      if (!folders.has(drawer.wing) && isAbsolute(source) && exists(source)) {
        const { top, commonDir } = findCheckout(env, dirname(source));
        folders.set(drawer.wing, commonDir ? [top] : []);
      }
    } else {
      const key = firstText(drawer.parent_drawer_id, drawer.parent_entry_id, drawer.embedding_id);
      addTo(drawerTexts, key ?? "", Number(drawer.row));
    }
  }
  for (const [key, rows] of drawerTexts) {
    const pieces: Fields[] = [];
    for (const row of rows) pieces.push(await drawers.at(row) ?? {});
    pieces.sort((a, b) => Number(a.chunk_index) - Number(b.chunk_index));
    yield* itemsOfText(key, pieces, cluesOf(pieces[0] ?? {}, folders));
  }
}

/**
 * Yields one fact for each subject of the graph, from its triples that are still valid. The graph
 * names no project.
 */
async function* readGraph(reader: DatabaseReader): AsyncGenerator<ToolItem> {
  const names = new Map<unknown, string>();
  for await (const { id, name } of reader.rows("entities", ["id", "name"])) {
    names.set(id, asText(name));
  }
  const nameOf = (id: unknown): string => names.get(id) ?? asText(id);
  const subjects = new Map<string, { line: string; at?: number }[]>();
  const columns = ["subject", "predicate", "object", "valid_to", "extracted_at"];
  for await (const triple of reader.rows("triples", columns)) {
    const line = `${asText(triple.predicate).replaceAll("_", " ")} ${nameOf(triple.object)}`;
    if (triple.valid_to) yield skippedItem("no longer true");
    else addTo(subjects, asText(triple.subject), { line, at: parseUtcTime(triple.extracted_at) });
  }
  for (const [subject, facts] of subjects) {
    yield {
      type: "record",
      owner: {},
      key: `subject ${subject}`,
      kind: "fact",
      title: nameOf(subject),
      body: bullets(facts.map(({ line }) => line)),
      created: facts[0]?.at,
    };
  }
}

interface Settings {
  palace: string;
  collection: string;
  backend?: string;
}

/**
 * Returns the config folder. An existing install stays in `~/.mempalace`, and a new one follows
 * XDG.
 */
function configFolder(env: Environment): string {
  const { MEMPALACE_CONFIG_DIR, XDG_CONFIG_HOME } = env.variables;
  const legacyFolder = `${env.home}/.mempalace`;
  const isInstalled = ["config.json", "people_map.json", "palace/chroma.sqlite3"]
    .some((name) => exists(`${legacyFolder}/${name}`));
  const xdg = configuredPath(
    env,
    XDG_CONFIG_HOME?.match(/^(?:[~/\\]|[A-Za-z]:).*/)?.[0],
    "~/.config",
  );
  const xdgFolder = `${xdg}/mempalace`;
  return configuredPath(env, MEMPALACE_CONFIG_DIR?.trim()) ??
    (isInstalled || !exists(xdgFolder) ? legacyFolder : xdgFolder);
}

async function settingsIn(env: Environment, folder: string): Promise<Settings> {
  const { MEMPALACE_PALACE_PATH, MEMPAL_PALACE_PATH, MEMPALACE_BACKEND } = env.variables;
  const { palace_path, collection_name, backend } = await readSettings(`${folder}/config.json`);
  return {
    palace: configuredPath(env, MEMPALACE_PALACE_PATH, MEMPAL_PALACE_PATH, palace_path) ??
      `${folder}/palace`,
    collection: firstText(collection_name) ?? COLLECTION,
    backend: firstText(backend, MEMPALACE_BACKEND)?.trim().toLowerCase(),
  };
}

/** Returns the path of the palace's drawer database, preferring that of the configured backend. */
function drawerDatabaseIn(palace: string, { backend = "" }: Settings): string | undefined {
  return [BACKENDS.get(backend) ?? [], ...BACKENDS.values()].flat()
    .map((name) => `${palace}/${name}`).find(exists);
}

const hasUnsupportedBackend = ({ backend }: Settings): boolean =>
  !!backend && !BACKENDS.has(backend);

async function* readDatabase(
  path: string,
  env: Environment,
  { collection }: Settings,
): AsyncGenerator<ToolItem> {
  if (!statOf(path)?.isFile) {
    throw wrongFormatError(`a palace, with ${[...BACKENDS.values()].join(" or ")} in it`);
  }
  const reader = await openDatabaseReader(path);
  try {
    if ((await reader.columns("triples")).includes("predicate")) yield* readGraph(reader);
    else yield* readDrawers(await openDrawers(reader, [collection, COLLECTION]), env);
  } finally {
    reader.close();
  }
}

export const mempalace: MemoryTool = {
  id: "mempalace",
  expects: `its palace folder, or its ${GRAPH}`,
  async find(env) {
    const settings = await settingsIn(env, configFolder(env));
    const { palace } = settings;
    const palaceStores = hasUnsupportedBackend(settings)
      ? [palace]
      : [drawerDatabaseIn(palace, settings), `${palace}/${GRAPH}`];
    return existingStores(...palaceStores, `${env.home}/.mempalace/${GRAPH}`);
  },
  async *read({ path }, env) {
    // A copy of the whole config folder has its own settings.
    const hasSettings = isFolder(path) && exists(`${path}/config.json`);
    const settings = await settingsIn(env, hasSettings ? path : configFolder(env));
    if (!isFolder(path)) return yield* readDatabase(path, env, settings);
    const palace = childOrSelf(path, "palace");
    const files = [`${palace}/${GRAPH}`, `${path}/${GRAPH}`].filter(exists);
    const drawers = drawerDatabaseIn(palace, settings);
    if (hasUnsupportedBackend(settings) && (palace === settings.palace || !drawers)) {
      const supported = [...BACKENDS.keys()].join(" and ");
      const message =
        `Its drawers are in the backend "${settings.backend}": only ${supported} can be read`;
      yield { type: "damaged", path, message };
    } else if (drawers || files.length === 0) files.unshift(drawers ?? path);
    for (const file of new Set(files)) yield* readDatabase(file, env, settings);
  },
};

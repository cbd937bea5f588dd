/** The folders in `tests/samples/`, moved into a world. Its README states their format. */
import { DatabaseSync } from "node:sqlite";
import { zstdCompressSync } from "node:zlib";
import { listNames, walkFiles } from "../../src/system/files.ts";
import { emptyDigest } from "../../src/handoff/digest/digest.ts";
import { foldEntry } from "../../src/handoff/digest/fold.ts";
import { outcomesOf } from "../../src/handoff/timeline.ts";
import { PLATFORM, read, ROOT, write } from "./world.ts";

export const SAMPLES = `${ROOT}/tests/samples`;

export const dashed = (path) => path.replace(/^\//, "").replace(/[^A-Za-z0-9]/g, "-");

/** Every sample whose name matches, as its host's id and its name below `SAMPLES`. */
export function samplesNamed(pattern) {
  return listNames(SAMPLES).filter((name) => !name.endsWith(".md")).sort().flatMap((host) =>
    listNames(`${SAMPLES}/${host}`).filter((name) => pattern.test(name)).sort()
      .map((name) => ({ host, name: `${host}/${name}` }))
  );
}

/** Samples give the folders of Linux. These are the ones that differ elsewhere. */
const MOVED = {
  linux: {},
  darwin: {
    ".config/Code": "Library/Application Support/Code",
    ".config/Cursor": "Library/Application Support/Cursor",
    ".local/share/zed": "Library/Application Support/Zed",
  },
  windows: {
    ".config/Code": "AppData/Roaming/Code",
    ".config/Cursor": "AppData/Roaming/Cursor",
    ".hermes": "AppData/Local/hermes",
    ".local/share/devin": "AppData/Roaming/devin",
    ".local/share/goose": "AppData/Roaming/Block/goose/data",
    ".local/share/zed": "AppData/Local/Zed",
  },
}[PLATFORM];

const onPlatform = (text) =>
  Object.entries(MOVED).reduce(
    (text, [from, to]) => text.replaceAll(`/home/dev/${from}/`, `/home/dev/${to}/`),
    text,
  );

/** A sample, with its paths pointing into the world. */
export function sample(world, name) {
  return onPlatform(read(`${SAMPLES}/${name}`)).replace(
    /\/home\/dev\/(?:project|shop|proj)\b/g,
    world.cwd,
  )
    .replaceAll("/home/dev", world.home).replaceAll("{{dashed}}", dashed(world.cwd))
    .replaceAll("{{encoded}}", encodeURIComponent(world.cwd));
}

/** What the person and the agent said, in order. */
export const spokenIn = (entries) =>
  entries.filter(({ type }) => type === "user" || type === "agent").map(({ text }) => text);

/** All that a sample can state, as the vault has it. */
export function findingsIn(entries) {
  const last = (type) => entries.findLast((entry) => entry.type === type)?.text;
  const outcome = (type, call) =>
    entries.find((entry) => entry.type === type && entry.call === call);
  const calls = entries.filter(({ type }) => type === "tool");
  const outcomes = outcomesOf(entries);
  const commandsWith = (test) =>
    calls.flatMap(({ command, call }) => command && test(outcomes.get(call)) ? command : []);
  const digest = emptyDigest();
  for (const entry of entries) if (entry.type === "todos") foldEntry(digest, entry);
  return {
    said: spokenIn(entries),
    failed: calls.filter(({ command, call }) =>
      command && outcome("result", call)?.ok === false && !outcome("excused", call)
    ).map(({ command, call }) => [command, outcome("error", call)?.text ?? null]),
    passed: commandsWith((outcome) => outcome === "ok"),
    unknown: commandsWith((outcome) => outcome === "unknown" || outcome === undefined),
    edited: calls.flatMap(({ edits, paths }) => edits ? paths : []),
    todos: digest.todos.map(({ text, status }) => `${text} (${status})`),
    title: last("title"),
    plan: last("plan"),
    summary: last("summary"),
  };
}

export const payloadOf = (world, name) => JSON.parse(sample(world, `${name}.json`));

/** One that is collected is closed, which moves its log into its file. */
const OPEN = [];

/** An object is stored as JSON, and `{"zstd": …}` as compressed JSON. */
function cell(value) {
  if (value === null || typeof value !== "object") return value;
  return value.zstd ? zstdCompressSync(JSON.stringify(value.zstd)) : JSON.stringify(value);
}

/** A database in write-ahead mode that is left open, as a running host's is. */
export function writeDatabase(path, tables) {
  const store = new DatabaseSync(write(path, ""));
  OPEN.push(store);
  store.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF");
  for (const [name, rows] of Object.entries(tables)) {
    const columns = [...new Set(rows.flatMap(Object.keys))];
    store.exec(`CREATE TABLE ${name} (${columns})`);
    const insert = store.prepare(`INSERT INTO ${name} VALUES (${columns.map(() => "?")})`);
    for (const row of rows) insert.run(...columns.map((name) => cell(row[name] ?? null)));
  }
  return path;
}

/** Where a history's host keeps each of its files, with the name of that file's sample. */
export function placesOf(world, { host, name }) {
  const { files, home } = JSON.parse(sample(world, name));
  const folder = `${SAMPLES}/${host}/${home}`;
  return files ? Object.entries(files) : [...walkFiles(folder)].map((file) => {
    const below = file.slice(folder.length);
    const place = below.replaceAll("/dot-", "/.").replace(/\.db-rows\.json$/, "");
    return [world.home + place, home + below];
  });
}

/** Puts a history's files where its host keeps them. `path` is the transcript's. */
export function layHistory(world, { host, name }) {
  const history = JSON.parse(sample(world, name));
  const files = placesOf(world, { host, name });
  const paths = files.map(([to, from]) => {
    const text = sample(world, `${host}/${from}`);
    if (from.endsWith(".db-rows.json")) return writeDatabase(to, JSON.parse(text));
    const path = write(to, text);
    if (to.endsWith(".zst")) Deno.writeFileSync(path, zstdCompressSync(text));
    return path;
  });
  return { ...history, path: paths[0], paths };
}

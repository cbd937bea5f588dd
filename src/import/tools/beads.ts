/**
 * Reads the memories that beads saved with `bd remember`. Its database is Dolt, so an export is
 * read instead. Issues are not imported.
 */
import { basename, dirname } from "pathe";
import { Failure } from "../../system/errors.ts";
import { modifiedAt, statOf } from "../../system/files.ts";
import { asFields, asText, isFields, parseShallow } from "../../system/json.ts";
import { readLimited, takeLines } from "./shared/files.ts";
import { inside, isFolder, keptIn, storesAt } from "./shared/places.ts";
import { type Item, type MemoryTool, skipped } from "./tool.ts";

const EXPORT = 'what "bd memories --json" or "bd export --include-memories" wrote';

function noMemories(): Failure {
  return new Failure(
    "NOT_FOUND",
    'It holds no memories: run "bd memories --json > memories.json", and name that file',
  );
}

/**
 * Parses the output of `bd memories --json` into keys and values. Returns undefined for other text.
 */
function listing(text: string): [string, unknown][] | undefined {
  const whole = parseShallow(text);
  // A JSON Lines export with a single line also parses as one object.
  if (!isFields(whole) || "_type" in whole || ("id" in whole && "title" in whole)) return undefined;
  const { schema_version, ...memories } = whole;
  const entries = Object.entries(
    schema_version && isFields(whole.data) ? asFields(whole.data) : memories,
  );
  return entries.every(([, value]) => typeof value === "string") ? entries : undefined;
}

export const beads: MemoryTool = {
  id: "beads",
  expects: EXPORT,
  find: (_, top) => storesAt(top && `${top}/.beads`),
  async *read(store, env) {
    const path = inside(store.path, "issues.jsonl", ".beads/issues.jsonl");
    if (isFolder(path)) throw noMemories();
    const text = readLimited(path);
    const listed = listing(text);
    const memories = new Map(listed);
    const issues: Item[] = [];
    const damaged = listed ? [] : takeLines(path, text, "a beads export", (line) => {
      if (line._type === "memory") {
        return !!line.key && !!memories.set(asText(line.key), line.value);
      }
      return "id" in line && issues.push(skipped("an issue")) > 0;
    });
    if (memories.size === 0) throw noMemories();
    yield* [...damaged, ...issues];
    const folder = dirname(path);
    const owner = keptIn(env, basename(folder) === ".beads" ? dirname(folder) : folder);
    const updated = modifiedAt(statOf(path));
    for (const [key, value] of memories) {
      yield { type: "record", owner, key, kind: "fact", title: key, body: asText(value), updated };
    }
  },
};

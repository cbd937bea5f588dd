/**
 * Reads the memories that beads saved with `bd remember`. Its database is Dolt, so an export is
 * read instead. Issues are not imported.
 */
import { basename, dirname } from "pathe";
import { Failure } from "../../system/errors.ts";
import { modifiedAt, statOf } from "../../system/files.ts";
import { asFields, asText, isFields, parseJsonWithDepthLimit } from "../../system/json.ts";
import { readJsonLines, readTextWithLimit } from "./shared/files.ts";
import { childOrSelf, cluesOfFolder, existingStores, isFolder } from "./shared/locations.ts";
import { type MemoryTool, skippedItem, type ToolItem } from "./tool.ts";

const EXPECTED_INPUT = 'what "bd memories --json" or "bd export --include-memories" wrote';

function noMemoriesError(): Failure {
  return new Failure(
    "NOT_FOUND",
    'It holds no memories: run "bd memories --json > memories.json", and name that file',
  );
}

/**
 * Parses the output of `bd memories --json` into keys and values. Returns undefined for other text.
 */
function parseMemoryListing(text: string): [string, unknown][] | undefined {
  const json = parseJsonWithDepthLimit(text);
  // A JSON Lines export with a single line also parses as one object.
  if (!isFields(json) || "_type" in json || ("id" in json && "title" in json)) return undefined;
  const { schema_version, ...memories } = json;
  const entries = Object.entries(
    schema_version && isFields(json.data) ? asFields(json.data) : memories,
  );
  return entries.every(([, value]) => typeof value === "string") ? entries : undefined;
}

export const beads: MemoryTool = {
  id: "beads",
  expects: EXPECTED_INPUT,
  find: (_, top) => existingStores(top && `${top}/.beads`),
  async *read(store, env) {
    const path = childOrSelf(store.path, "issues.jsonl", ".beads/issues.jsonl");
    if (isFolder(path)) throw noMemoriesError();
    const text = readTextWithLimit(path);
    const listedMemories = parseMemoryListing(text);
    const memories = new Map(listedMemories);
    const issues: ToolItem[] = [];
    const damaged = listedMemories ? [] : readJsonLines(path, text, "a beads export", (line) => {
      if (line._type === "memory") {
        return !!line.key && !!memories.set(asText(line.key), line.value);
      }
      return "id" in line && issues.push(skippedItem("an issue")) > 0;
    });
    if (memories.size === 0) throw noMemoriesError();
    yield* [...damaged, ...issues];
    const folder = dirname(path);
    const owner = cluesOfFolder(env, basename(folder) === ".beads" ? dirname(folder) : folder);
    const updated = modifiedAt(statOf(path));
    for (const [key, value] of memories) {
      yield { type: "record", owner, key, kind: "fact", title: key, body: asText(value), updated };
    }
  },
};

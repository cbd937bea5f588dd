/**
 * Reads the knowledge graph of the MCP reference memory server: one entity or relation on each
 * line.
 */
import { isAbsolute } from "pathe";
import { listNames, modifiedAt, statOf } from "../../system/files.ts";
import { asText } from "../../system/json.ts";
import { kindNamed } from "../notes.ts";
import { readJsonLines, readTextWithLimit } from "./shared/files.ts";
import { childOrSelf, configuredPath, existingStores } from "./shared/locations.ts";
import { addTo, bullets, parseStringList } from "./shared/values.ts";
import type { MemoryTool } from "./tool.ts";

const FILES = ["memory.jsonl", "memory.json"];

export const serverMemory: MemoryTool = {
  id: "server-memory",
  hasPerStoreKeys: true,
  expects: "the file that MEMORY_FILE_PATH names in your host's MCP settings",
  find(env) {
    const { MEMORY_FILE_PATH: pathFromEnv, LOCALAPPDATA } = env.variables;
    if (pathFromEnv && isAbsolute(pathFromEnv)) {
      return existingStores(configuredPath(env, pathFromEnv));
    }
    // Otherwise the file is beside the server's script, which npx keeps in its cache.
    const cache = configuredPath(env, LOCALAPPDATA && `${LOCALAPPDATA}/npm-cache`, "~/.npm");
    return listNames(`${cache}/_npx`).sort().flatMap((name) => {
      const scripts = `${cache}/_npx/${name}/node_modules/@modelcontextprotocol/server-memory/dist`;
      return existingStores(
        ...(pathFromEnv ? [pathFromEnv] : FILES).map((file) => `${scripts}/${file}`),
      ).slice(0, 1);
    });
  },
  async *read(store) {
    const path = childOrSelf(store.path, ...FILES);
    const types = new Map<string, string>();
    const facts = new Map<string, string[]>();
    yield* readJsonLines(path, readTextWithLimit(path), "a server-memory file", (line) => {
      const name = asText(
        line.type === "entity" ? line.name : line.type === "relation" && line.from,
      );
      if (!name) return false;
      if (!facts.has(name)) facts.set(name, []);
      if (line.type === "relation") {
        addTo(facts, name, `${asText(line.relationType)} ${asText(line.to)}`);
      } else {
        types.set(name, asText(line.entityType));
        for (const fact of parseStringList([line.observations].flat())) addTo(facts, name, fact);
      }
      return true;
    });
    const updated = modifiedAt(statOf(path));
    for (const [name, lines] of facts) {
      const kind = kindNamed(types.get(name));
      const tags = kind ? [] : parseStringList([types.get(name)]);
      const body = bullets(lines);
      yield {
        type: "record",
        owner: {},
        key: name,
        kind: kind ?? "fact",
        title: name,
        body,
        tags,
        updated,
      };
    }
  },
};

/** Reads Qwen Code's memory: one fact in each file, beside the index `MEMORY.md`. */
import { dirname } from "pathe";
import { addedMemories } from "../gemini/added_memories.ts";
import { factOfFile, isIndexFile } from "../shared/memory/fact_file.ts";
import { parseNote } from "../shared/memory/front_matter.ts";
import { projectStores } from "../shared/memory/project_stores.ts";
import { foldersNamedIn } from "../shared/memory/scope.ts";
import type { MemoryReader } from "../shared/memory/store.ts";
import { qwenHome } from "./hooks.ts";
import { memoryRoot, projectSlug, userStores } from "./memory_files.ts";

/** The body that Qwen Code leaves in a note whose entries have all been forgotten. */
const EMPTIED_NOTE = /^(?:# .*\s+)?_No entries yet\._$/;

export const memory: MemoryReader = {
  allStores: (env) => [
    ...projectStores(env, {
      roots: [memoryRoot(env)],
      transcriptsPath: "/chats",
      isNameOf: (name, folder) => projectSlug(env, folder) === name,
    }),
    ...userStores(env, memoryRoot(env)),
  ],
  factsIn(text, path, env) {
    if (dirname(path) === qwenHome(env)) return addedMemories(env, text, "Qwen Added Memories", []);
    const note = parseNote(text);
    if (isIndexFile(path) || EMPTIED_NOTE.test(note.body)) return [];
    const isOfProject = /\/projects\/[^/]+\/memory\//.test(path);
    return factOfFile(note, path).map((fact) => {
      const folders = isOfProject ? undefined : foldersNamedIn(env, fact.title ?? "", []);
      return { ...fact, ...folders && { folders } };
    });
  },
};

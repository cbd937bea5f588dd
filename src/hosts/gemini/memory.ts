/** Reads Gemini CLI's saved memories. */
import { basename, dirname } from "pathe";
import { absolutePath, type Environment } from "../../system/environment.ts";
import { exists, listNames } from "../../system/files.ts";
import { factOfFile, isIndexFile } from "../shared/memory/fact_file.ts";
import { filesInStore, readSideFile } from "../shared/memory/files.ts";
import { parseNote } from "../shared/memory/front_matter.ts";
import { pointsToNote } from "../shared/memory/index_entries.ts";
import { kindOfNote } from "../shared/memory/kinds.ts";
import { itemsOf, sectionsOf, withTopic } from "../shared/memory/sections.ts";
import type { FoundStore, HostFact, MemoryReader } from "../shared/memory/store.ts";
import { addedMemories } from "./added_memories.ts";
import { geminiHome } from "./hooks.ts";
import { contextFileStores, registeredProjects, runtimeFolders } from "./memory_files.ts";

const SAVED_HEADING = "Gemini Added Memories";

function privateStores(env: Environment): FoundStore[] {
  const registered = registeredProjects(env);
  return runtimeFolders(env).flatMap((root) =>
    listNames(`${root}/tmp`).sort().flatMap((id): FoundStore[] => {
      const path = `${root}/tmp/${id}/memory`;
      if (!exists(path)) return [];
      const marker = readSideFile(`${root}/tmp/${id}/.project_root`).trim();
      const folders = marker
        ? [absolutePath(env, marker)]
        : registered.filter((project) => project.path === path).map(({ folder }) => folder);
      return [{ path, reach: "checkout", folders }];
    })
  );
}

/** Returns the short facts of a private index, without its entries for the notes beside it. */
function factsInIndex(text: string, path: string): HostFact[] {
  const notePaths = filesInStore(dirname(path)).filter((file) => file !== path);
  return sectionsOf(parseNote(text).body).flatMap(({ level, headings, lines }) => {
    const heading = level > 1 && headings.at(-1) !== SAVED_HEADING ? headings.at(-1) : undefined;
    return itemsOf(lines).filter((item) => !pointsToNote(item, notePaths)).map((item) => ({
      key: item,
      kind: kindOfNote(item, heading) ?? "fact",
      body: withTopic(item, heading),
    }));
  });
}

export const memory: MemoryReader = {
  allStores: (env) => [...privateStores(env), ...contextFileStores(geminiHome(env), "GEMINI.md")],
  factsIn(text, path, env) {
    if (dirname(path) === geminiHome(env)) {
      const knownFolders = registeredProjects(env).map(({ folder }) => folder);
      return addedMemories(env, text, SAVED_HEADING, knownFolders);
    }
    const isList = isIndexFile(path) || basename(path) === "GEMINI.md" ||
      text.includes(`## ${SAVED_HEADING}`);
    return isList ? factsInIndex(text, path) : factOfFile(parseNote(text), path);
  },
};

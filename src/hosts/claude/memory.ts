/** Reads Claude Code's auto memory: one fact in each file, beside the index `MEMORY.md`. */
import { type Environment, isWithin } from "../../system/environment.ts";
import { namesIfReadable } from "../shared/folders.ts";
import { factOfFile, isIndexFile, typeOf } from "../shared/memory/fact_file.ts";
import { type Note, parseNote } from "../shared/memory/front_matter.ts";
import { projectStores, startFolderOf } from "../shared/memory/project_stores.ts";
import type { FoundStore, MemoryReader } from "../shared/memory/store.ts";
import { claudeHome } from "./hooks.ts";
import { encodesPath, memoryRoots, projectFolderNames, sharedStores } from "./memory_files.ts";
import { notesInIndex } from "./memory_index.ts";

/**
 * Returns the projects of a note in the folder that all projects share. A note on the user concerns
 * every project. Any other note concerns the project of the session that wrote the note.
 */
function foldersOfSharedNote(env: Environment, note: Note): string[] | undefined {
  if (typeOf(note) === "user") return undefined;
  const session = /^[\w-]+$/.exec(note.fields.get("originsessionid") ?? "")?.[0];
  if (!session) return typeOf(note) === "feedback" ? undefined : [];
  const projects = `${claudeHome(env)}/projects`;
  return namesIfReadable(projects)
    .flatMap((name) => startFolderOf(env, `${projects}/${name}/${session}.jsonl`) ?? []);
}

/** VS Code starts sessions in `c:\`. A stop finds the same store under the capital letter. */
const withCapitalDrive = (store: FoundStore): FoundStore => ({
  ...store,
  path: store.path.replace(
    /(?<=\/projects\/)[a-z](?=--[^/]*\/memory$)/,
    (drive) => drive.toUpperCase(),
  ),
});

export const memory: MemoryReader = {
  allStores: (env) => [
    ...projectStores(env, {
      roots: memoryRoots(env),
      transcriptsPath: "",
      isNameOf: (name, folder) =>
        !encodesPath(name) ||
        projectFolderNames(env, folder).some((own) => own.toLowerCase() === name.toLowerCase()),
    }).map((store) => env.platform === "windows" ? withCapitalDrive(store) : store),
    ...sharedStores(env),
  ],
  factsIn(text, path, env) {
    const isShared = sharedStores(env).some((store) => isWithin(path, store.path));
    if (isIndexFile(path)) return isShared ? [] : notesInIndex(text, path);
    const note = parseNote(text);
    const folders = isShared ? foldersOfSharedNote(env, note) : undefined;
    return factOfFile(note, path).map((fact) => ({ ...fact, ...folders && { folders } }));
  },
};

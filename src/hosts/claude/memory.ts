/** Reads Claude Code's auto memory: one fact in each file, beside the index `MEMORY.md`. */
import { type Environment, isWithin } from "../../system/environment.ts";
import { namesIfReadable } from "../shared/folders.ts";
import { factOfFile, isIndexFile, typeOf } from "../shared/memory/fact_file.ts";
import { type Note, parseNote } from "../shared/memory/front_matter.ts";
import { kindOfNote } from "../shared/memory/kinds.ts";
import { projectStores, startFolderOf } from "../shared/memory/project_stores.ts";
import { pointsToNote, sectionsOf } from "../shared/memory/sections.ts";
import type { HostFact, MemoryReader } from "../shared/memory/store.ts";
import { claudeHome } from "./hooks.ts";
import { encodesPath, memoryRoots, projectFolderNames, sharedStores } from "./memory_files.ts";

/**
 * Returns the notes that earlier versions wrote into `MEMORY.md` itself, one for each `##` topic.
 * A section that points to another note is part of the index.
 */
function topicsInIndex(text: string): HostFact[] {
  return sectionsOf(text).flatMap(({ level, headings, lines }) => {
    const body = lines.join("\n").trim();
    const title = headings.slice(headings.length > 2 ? -2 : -1).join(": ");
    const isIndex = pointsToNote(body, []) || /(?<![\w/-])[a-z][\w-]*\.md\b/.test(body) ||
      headings.some((heading) => /^(?:\w+ )?index$/i.test(heading));
    if (
      level < 2 || isIndex || !/[\p{L}\p{N}]/u.test(body) ||
      /^\W*(?:none|empty)\b.{0,8}$/i.test(body)
    ) return [];
    return { key: `${title}\n${body}`, kind: kindOfNote("", title) ?? "fact", title, body };
  });
}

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

export const memory: MemoryReader = {
  allStores: (env) => [
    ...projectStores(env, {
      roots: memoryRoots(env),
      transcriptsPath: "",
      isNameOf: (name, folder) =>
        !encodesPath(name) ||
        projectFolderNames(env, folder).some((own) => own.toLowerCase() === name.toLowerCase()),
    }),
    ...sharedStores(env),
  ],
  factsIn(text, path, env) {
    const isShared = sharedStores(env).some((store) => isWithin(path, store.path));
    if (isIndexFile(path)) return isShared ? [] : topicsInIndex(text);
    const note = parseNote(text);
    const folders = isShared ? foldersOfSharedNote(env, note) : undefined;
    return factOfFile(note, path).map((fact) => ({ ...fact, ...folders && { folders } }));
  },
};

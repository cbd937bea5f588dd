/** Reads Hermes Agent's profile of the user, in which a line with `§` separates the entries. */
import { cleanText } from "../shared/memory/clean_text.ts";
import { foldersNamedIn, hasProjectDetails } from "../shared/memory/scope.ts";
import type { MemoryReader } from "../shared/memory/store.ts";
import { hermesStores } from "./memory_files.ts";

export const memory: MemoryReader = {
  allStores: hermesStores,
  factsIn: (text, _path, env) =>
    cleanText(text).split(/^§$/m).map((entry) => entry.trim())
      .filter(Boolean).map((body) => {
        const folders = foldersNamedIn(env, body, []);
        const kind = !folders && hasProjectDetails(body) ? "fact" : "preference";
        return { key: body, kind, body, ...folders && { folders } };
      }),
};

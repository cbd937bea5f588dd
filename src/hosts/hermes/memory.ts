/** Reads Hermes Agent's profile of the user, in which a line with `§` separates the entries. */
import { removePrivateText } from "../../text/redact.ts";
import { withPlainLines } from "../shared/memory/front_matter.ts";
import { foldersNamedIn } from "../shared/memory/scope.ts";
import type { MemoryReader } from "../shared/memory/store.ts";
import { hermesStores } from "./memory_files.ts";

export const memory: MemoryReader = {
  allStores: hermesStores,
  factsIn: (text, _path, env) =>
    removePrivateText(withPlainLines(text)).text.split(/^§$/m).map((entry) => entry.trim())
      .filter(Boolean).map((body) => {
        const folders = foldersNamedIn(env, body, []);
        return { key: body, kind: "preference", body, ...folders && { folders } };
      }),
};

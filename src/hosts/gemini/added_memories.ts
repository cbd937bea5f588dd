/** Reads the section of a context file to which Gemini CLI and Qwen Code append saved memories. */
import type { Environment } from "../../system/environment.ts";
import { foldersNamedIn } from "../shared/memory/scope.ts";
import { kindOfNote } from "../shared/memory/kinds.ts";
import { bulletsOf, sectionsOf } from "../shared/memory/sections.ts";
import type { HostFact } from "../shared/memory/store.ts";

/**
 * Returns the bullets under `heading`. The rest of the file is the user's own instructions. The
 * hosts save here what is true of the user everywhere, so a bullet is a preference unless the
 * bullet concerns a project or states a decision.
 */
export function addedMemories(
  env: Environment,
  text: string,
  heading: string,
  knownFolders: string[],
): HostFact[] {
  return sectionsOf(text).filter(({ headings }) => headings.at(-1) === heading)
    .flatMap(({ lines }) => bulletsOf(lines)).map((body) => {
      const folders = foldersNamedIn(env, body, knownFolders);
      const kind = kindOfNote(body) ?? (folders ? "fact" : "preference");
      return { key: body, kind, body, ...folders && { folders } };
    });
}

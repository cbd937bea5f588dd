/** Reads the section of a context file to which Gemini CLI and Qwen Code append saved memories. */
import { allCheckoutNotes } from "../../projects/known_checkouts.ts";
import type { Environment } from "../../system/environment.ts";
import { kindOfNote } from "../shared/memory/kinds.ts";
import { foldersNamedIn, folderWithPathsIn, hasProjectDetails } from "../shared/memory/scope.ts";
import { bulletsOf, sectionsOf } from "../shared/memory/sections.ts";
import type { HostFact } from "../shared/memory/store.ts";

const ABOUT_USER = /\b(?:I|[Mm]y|me|[Uu]ser|[Pp]referred|[Ff]avou?rite)\b/;
const IS_RULE = /\b(?:should|must|always|never)\b/i;
/**
 * The opening of "The API listens on port 81" or "Staging is down", but not "Ask if it is late".
 */
const DESCRIPTION =
  /^\W*(?:(?:the|this|these|our|we)\b|(?:(?!(?:when\w*|if|that|sure|ensure|unless|until|before|after|wh\w+|how|as)\b)\S+ ){1,6}(?:is|are|was|were|has|uses|runs|lives|supports|requires|contains) )/i;

/** Whether a bullet is about the user or is a general rule, and so is worth telling everywhere. */
function isGeneral(bullet: string): boolean {
  if (hasProjectDetails(bullet)) return false;
  const kind = kindOfNote(bullet);
  if (kind) return kind === "preference";
  return ABOUT_USER.test(bullet) || IS_RULE.test(bullet) || !DESCRIPTION.test(bullet);
}

/**
 * Returns the bullets under `heading`. The rest of the file is the user's own instructions. The
 * hosts save the notes of all projects here, and few notes name their project. A bullet that cannot
 * be placed and is not general becomes a global fact, which is told only when it is relevant.
 */
export function addedMemories(
  env: Environment,
  text: string,
  heading: string,
  hostFolders: string[],
): HostFact[] {
  const checkouts = allCheckoutNotes(env).flatMap(({ main }) => main || []);
  const knownFolders = [...new Set([...hostFolders, ...checkouts])];
  return sectionsOf(text).filter(({ headings }) => headings.at(-1) === heading)
    .flatMap(({ lines }) => bulletsOf(lines)).map((body): HostFact => {
      const named = foldersNamedIn(env, body, knownFolders);
      const folders = named?.length ? named : folderWithPathsIn(env, body, knownFolders) ?? named;
      if (folders) return { key: body, kind: kindOfNote(body) ?? "fact", body, folders };
      return { key: body, kind: isGeneral(body) ? "preference" : "fact", body };
    });
}

/** Tells the reader of `distill` which of the files that the user named are not there now. */
import { type Context, withTimeLimit } from "../home/context.ts";
import { gitOptionsFor } from "../projects/git_options.ts";
import type { Project } from "../projects/projects.ts";
import { exists } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { oneLine } from "../text/sanitise.ts";

/** Matches a relative path with a folder and an extension, or the name of a source or text file. */
const FILE_NAME =
  /(?<![^\s`"'(@])(?:(?:\.?[\w-]+\/)+[\w.-]*\w\.[a-z]{1,5}|[\w-][\w.-]*\.(?:md|tsx?|py|go|rs|rb|java|sh|jsonc?|ya?ml|toml|sql))(?![\w/]|\.\w)/g;
const GIT_TIMEOUT_MS = 3000;

export const filesNamedIn = (texts: string[]): string[] => [
  ...new Set(texts.flatMap((text) => text.match(FILE_NAME) ?? [])),
];

/** How many bytes of a budget are set aside for the line about missing files. */
export const missingFilesBytes = (budget: number): number => Math.floor(budget / 30);

/**
 * Adds a line about the missing files to the text of `distill`. This runs on the client, which has
 * the work tree. If git cannot list the files, nothing is claimed.
 */
export async function withMissingFiles(
  context: Context,
  { checkout }: Project,
  { text, files = [], budget }: { text: string; files?: string[]; budget: number },
): Promise<string> {
  if (files.length === 0 || !checkout?.commonDir) return text;
  const { deadline } = withTimeLimit(context, GIT_TIMEOUT_MS);
  const options = await gitOptionsFor(context.env, checkout, deadline);
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const listing = options.problem ? undefined : await tryGit(context.env, args, options);
  if (!listing?.ok) return text;
  const paths = `\0${listing.text}`.toLowerCase().replaceAll("\0", "\0/");
  const missing = files.filter((file) =>
    !paths.includes(`/${file.toLowerCase()}\0`) && !exists(`${checkout.top}/${file}`)
  );
  if (missing.length === 0) return text;
  const line = `Not in the work tree now: ${missing.join(", ")}`;
  const end = text.lastIndexOf("</carryover-memory>");
  return `${text.slice(0, end)}${oneLine(line, missingFilesBytes(budget) - 1)}\n${text.slice(end)}`;
}

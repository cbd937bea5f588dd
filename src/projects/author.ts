/** Finds the author name to put on a record, and tells the user's own records from teammates'. */
import { type DerivedCache, derivedCache, stampOfFiles } from "../home/cache/derived.ts";
import type { Context } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import { deadlineIn } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { exists, readState, writeState } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { checksum } from "../system/hash.ts";
import { type Fields, firstText } from "../system/json.ts";
import { LIMITS } from "../system/limits.ts";
import { resolvePath } from "../system/paths.ts";
import { sanitiseLine } from "../text/sanitise.ts";
import { repositoryGitOptions } from "./checkout.ts";
import type { Project } from "./projects.ts";

/** Git's `user.name` as last read, and the config files that git read to find it. */
interface GitName {
  name?: string;
  files: string[];
}

/** Cleans a name for storing: one line, no invisible characters, and a limited length. */
export function cleanAuthorName(name: string | undefined): string | undefined {
  const characters = [...sanitiseLine(name ?? "").normalize("NFC").trim()];
  return characters.slice(0, LIMITS.authorCharacters).join("").trimEnd() || undefined;
}

/** Returns a cache stamp that changes with anything that can affect git's `user.name`. */
function gitNameStamp(
  { home, variables }: Environment,
  { checkout }: Project,
  configFiles: string[],
): string {
  const files = [
    variables.GIT_CONFIG_GLOBAL ?? `${home}/.gitconfig`,
    `${variables.XDG_CONFIG_HOME ?? `${home}/.config`}/git/config`,
    `${checkout?.commonDir}/config`,
    ...configFiles,
  ];
  const gitVariables = Object.entries(variables).filter(([name]) => name.startsWith("GIT_CONFIG"));
  const otherInputs = checksum(JSON.stringify([checkout?.main, checkout?.branch, gitVariables]));
  return `${stampOfFiles(files)} ${otherInputs}`;
}

async function readGitName(
  { env, isHook, deadline }: Context,
  project: Project,
  cache: DerivedCache<GitName>,
): Promise<string | undefined> {
  const { cwd, variables } = project.checkout && exists(project.checkout.top)
    ? repositoryGitOptions(env, project.checkout)
    : { cwd: exists(env.cwd) ? env.cwd : "/", variables: undefined };
  const result = await tryGit(env, ["config", "-z", "--show-origin", "--list"], {
    cwd,
    variables,
    deadline: deadlineIn(isHook ? 200 : 5000, deadline),
  });
  if (!result?.ok) return undefined;
  // Git prints each setting as `<origin>\0<key>\n<value>\0`.
  const settings = [...result.text.matchAll(/([^\0]*)\0([^\0\n]*)\n?([^\0]*)\0/g)];
  const name = cleanAuthorName(settings.findLast(([, , key]) => key === "user.name")?.[3]);
  const origins = settings.flatMap(([, origin = ""]) => /^file:(.*)/s.exec(origin)?.[1] ?? []);
  const files = [...new Set(origins)].map((file) => resolvePath(cwd, file));
  cache.write({ name, files }, gitNameStamp(env, project, files));
  return name;
}

/**
 * Returns the author for new records: a server client's name, else the `author` setting, else git's
 * `user.name`.
 */
export async function authorOf(context: Context, project: Project): Promise<string | undefined> {
  const { env, config, visitor } = context;
  if (visitor) return visitor.author;
  if (config.author) return cleanAuthorName(config.author);
  // The cache saves a hook from starting git while git's config is unchanged.
  const cache = derivedCache<GitName>(statePath(env, "gitName", project.id));
  const cached = cache.current(gitNameStamp(env, project, cache.previous()?.files ?? []));
  return cached ? cached.name : await readGitName(context, project, cache);
}

/**
 * Saves the name that the server signs this user's records with, so that those records still count
 * as the user's own.
 */
export function saveServerAuthorName(env: Environment, name: string | undefined): void {
  const path = statePath(env, "nameOnToken");
  if (name && name !== readServerAuthorName(env)) attempt(() => writeState(path, { name }));
}

const readServerAuthorName = (env: Environment): string | undefined =>
  firstText(readState<Fields>(statePath(env, "nameOnToken"))?.name);

/**
 * Makes a function that returns an author's name unless the author is the current user. The user's
 * names are looked up once, on first use.
 */
export function teammateFinder(
  context: Context,
  project: Project,
): (author: string | undefined) => Promise<string | undefined> {
  let ownNames: (string | undefined)[] | undefined;
  return async (author) => {
    if (!author) return undefined;
    ownNames ??= [
      await authorOf(context, project),
      context.visitor ? undefined : readServerAuthorName(context.env),
    ];
    return ownNames.some((name) => name?.toLowerCase() === author.toLowerCase())
      ? undefined
      : author;
  };
}

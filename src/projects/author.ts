/** Whose name goes on a record, and whose records a reader need not be told the author of. */
import { type DerivedCache, derivedCache, stampOfFiles } from "../home/cache/derived.ts";
import type { Context } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import { within } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { exists, readState, writeState } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { checksum } from "../system/hash.ts";
import { type Fields, firstText } from "../system/json.ts";
import { LIMITS } from "../system/limits.ts";
import { resolvePath } from "../system/paths.ts";
import { visibleLine } from "../text/sanitise.ts";
import type { Project } from "./projects.ts";

/** What git last said. `files` are the config files that it read. */
interface GitName {
  name?: string;
  files: string[];
}

/** A name as it is stored: on one line, and with nothing hidden in it. */
export function authorName(given: string | undefined): string | undefined {
  const characters = [...visibleLine(given ?? "").normalize("NFC").trim()];
  return characters.slice(0, LIMITS.authorCharacters).join("").trimEnd() || undefined;
}

/** Changes with anything that decides git's answer. */
function stampFor({ home, variables }: Environment, { checkout }: Project, read: string[]): string {
  const files = [
    variables.GIT_CONFIG_GLOBAL ?? `${home}/.gitconfig`,
    `${variables.XDG_CONFIG_HOME ?? `${home}/.config`}/git/config`,
    `${checkout?.commonDir}/config`,
    ...read,
  ];
  const gitVariables = Object.entries(variables).filter(([name]) => name.startsWith("GIT_CONFIG"));
  const otherInputs = checksum(JSON.stringify([checkout?.main, checkout?.branch, gitVariables]));
  return `${stampOfFiles(files)} ${otherInputs}`;
}

async function askGit(
  { env, isHook, deadline }: Context,
  project: Project,
  cache: DerivedCache<GitName>,
): Promise<string | undefined> {
  const cwd = [project.checkout?.top, env.cwd].find((folder) => folder && exists(folder)) ?? "/";
  const result = await tryGit(env, ["config", "-z", "--show-origin", "--list"], {
    cwd,
    deadline: within(isHook ? 200 : 5000, deadline),
  });
  if (!result?.ok) return undefined;
  const settings = [...result.text.matchAll(/([^\0]*)\0([^\0\n]*)\n?([^\0]*)\0/g)];
  const name = authorName(settings.findLast(([, , key]) => key === "user.name")?.[3]);
  const origins = settings.flatMap(([, origin = ""]) => /^file:(.*)/s.exec(origin)?.[1] ?? []);
  const files = [...new Set(origins)].map((file) => resolvePath(cwd, file));
  cache.write({ name, files }, stampFor(env, project, files));
  return name;
}

/** The name on what is saved now: a visitor's own, else the setting, else git's `user.name`. */
export async function authorOf(context: Context, project: Project): Promise<string | undefined> {
  const { env, config, visitor } = context;
  if (visitor) return visitor.author;
  if (config.author) return authorName(config.author);
  // A hook is spared starting git for as long as git's config stays as it is.
  const cache = derivedCache<GitName>(statePath(env, "gitName", project.id));
  const known = cache.current(stampFor(env, project, cache.previous()?.files ?? []));
  return known ? known.name : await askGit(context, project, cache);
}

/** Notes the name that the server signs this user's records with, so that they still count as theirs. */
export function noteSignedAs(env: Environment, name: string | undefined): void {
  const path = statePath(env, "signedAs");
  if (name && name !== signedAs(env)) attempt(() => writeState(path, { name }));
}

const signedAs = (env: Environment): string | undefined =>
  firstText(readState<Fields>(statePath(env, "signedAs"))?.name);

/** Gives a record's author if that is someone else. The reader is looked up once, and only if needed. */
export function teammateFinder(
  context: Context,
  project: Project,
): (author: string | undefined) => Promise<string | undefined> {
  let names: (string | undefined)[] | undefined;
  return async (author) => {
    if (!author) return undefined;
    names ??= [
      await authorOf(context, project),
      context.visitor ? undefined : signedAs(context.env),
    ];
    return names.some((name) => name?.toLowerCase() === author.toLowerCase()) ? undefined : author;
  };
}

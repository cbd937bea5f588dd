/**
 * Tracks the files that records' globs refer to: whether they still exist, were renamed, or are
 * gone.
 */
import { derivedCache, stampOfFiles } from "../home/cache/derived.ts";
import type { Context } from "../home/context.ts";
import { invalidatePrefilter } from "../events/prefilter/invalidate.ts";
import { listState, statePath } from "../home/state.ts";
import { deadlineIn, isPast } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { exists, modifiedAt, statOf } from "../system/files.ts";
import { checksum } from "../system/hash.ts";
import { DAY } from "../system/time.ts";
import {
  itemsMatchingFiles,
  literalPrefixOf,
  normaliseGlob,
  prefixExistsTest,
} from "../text/globs.ts";
import { type Checkout, findCheckout } from "./checkout.ts";
import { birthTimeOf, readCheckoutNote } from "./checkout_note.ts";
import type { Project } from "./projects.ts";
import type { GlobSearchResult } from "./search_globs.ts";

/**
 * Maps each glob that no longer matches a file to its files' new globs, or to `[]` if they are
 * gone.
 */
export type MissingGlobs = Map<string, string[]>;

export interface Locator {
  /** Checks globs against the work tree, and returns those that no longer match. */
  locate(globs: string[]): Promise<MissingGlobs>;
  /** Returns the results of earlier calls, without searching again. */
  cachedResults(): MissingGlobs;
  /** Runs `locate` to fill the cache, at most once for each commit. */
  locateOncePerCommit(globs: () => string[]): Promise<void>;
}

const SEARCH_TIMEOUT_MS = { hook: 150, command: 1000 };

interface CachedSearches {
  /** Set once `locateOncePerCommit` has run under the cache's current stamp. */
  hasLocatedAll?: boolean;
  /** `hadFolder` says whether the folder in the glob's fixed prefix existed during the search. */
  results: [glob: string, GlobSearchResult & { hadFolder?: boolean }][];
}

/** Returns a cache stamp that changes with each commit, each change of branch, and each day. */
function workTreeStamp({ env }: Context, checkout: Checkout): string {
  const { top, commonDir, branch, reftable, jjRepo } = checkout;
  const files = jjRepo
    ? [`${top}/.jj/working_copy/checkout`]
    : reftable
    ? [`${commonDir}/reftable/tables.list`, `${reftable}/tables.list`]
    : [`${commonDir}/refs/heads/${branch}`, `${commonDir}/logs/HEAD`];
  const stamps = stampOfFiles(commonDir ? files : []);
  return [Math.floor(env.now() / DAY), branch, stamps].join();
}

function checkoutLocator(context: Context, project: string, checkout: Checkout): Locator {
  const { env, deadline } = context;
  const { top } = checkout;
  const cache = derivedCache<CachedSearches>(statePath(env, "movedPaths", project, checksum(top)));
  // A hook trusts an earlier search that found nothing. A command searches again.
  const { isHook } = context;
  let searchDeadline: number | undefined;
  let cached: Omit<CachedSearches, "results"> & {
    stamp: string;
    results: Map<string, CachedSearches["results"][0][1]>;
  };
  const load = (): typeof cached => {
    if (cached) return cached;
    const stamp = workTreeStamp(context, checkout);
    const current = cache.current(stamp);
    // A result with a `matchedPath` stays valid under a new stamp, because that path is checked
    // before each use.
    const results = current?.results ??
      cache.previous()?.results.filter(([, { matchedPath }]) => matchedPath);
    return cached = { stamp, hasLocatedAll: current?.hasLocatedAll, results: new Map(results) };
  };
  const save = (): CachedSearches =>
    cache.write(
      { hasLocatedAll: cached.hasLocatedAll, results: [...cached.results] },
      cached.stamp,
    );
  const pathExists = prefixExistsTest(top);
  const hasFolder = (glob: string): boolean =>
    pathExists(glob, literalPrefixOf(glob).replace(/[^/]*$/, ""));
  const hasFixedPart = (glob: string): boolean => pathExists(glob, literalPrefixOf(glob));
  const searched = new Set<string>();

  const locate = async (globs: string[]): Promise<MissingGlobs> => {
    searchDeadline ??= deadlineIn(SEARCH_TIMEOUT_MS[isHook ? "hook" : "command"], deadline);
    const missingGlobs: MissingGlobs = new Map();
    const globsToSearch: string[] = [];
    for (const glob of new Set(globs)) {
      if (isHook && isPast(deadline)) break;
      const fixedPrefix = literalPrefixOf(glob);
      const isSimple = fixedPrefix === normaliseGlob(glob) ||
        `${fixedPrefix}**` === normaliseGlob(glob);
      if (isSimple && hasFolder(glob) && hasFixedPart(glob)) continue;
      const previous = load().results.get(glob);
      if (previous?.matchedPath && exists(`${top}/${previous.matchedPath}`)) continue;
      const isStillValid = previous && !previous.matchedPath && (isHook || searched.has(glob)) &&
        previous.hadFolder === hasFolder(glob) && (previous.newGlobs ?? []).every(hasFixedPart);
      if (!isStillValid) globsToSearch.push(glob);
      else if (previous.newGlobs) missingGlobs.set(glob, previous.newGlobs);
    }
    if (globsToSearch.length === 0) return missingGlobs;
    const { searchGlobs } = await import("./search_globs.ts");
    const limits = {
      cache: statePath(env, "renames", project),
      deadline: searchDeadline,
      pathExists,
    };
    const results = await searchGlobs(env, checkout, globsToSearch, limits);
    let isRenamed = false;
    globsToSearch.forEach((glob, index) => {
      const result = results[index] ?? {};
      isRenamed ||=
        String(result.newGlobs ?? "") !== String(cached.results.get(glob)?.newGlobs ?? "");
      searched.add(glob);
      cached.results.set(glob, { ...result, hadFolder: hasFolder(glob) });
      if (result.newGlobs) missingGlobs.set(glob, result.newGlobs);
    });
    save();
    if (isRenamed) invalidatePrefilter(env);
    return missingGlobs;
  };

  return {
    locate,
    cachedResults: () =>
      new Map(
        [...load().results].flatMap(([glob, { newGlobs }]) => newGlobs ? [[glob, newGlobs]] : []),
      ),
    async locateOncePerCommit(globs) {
      if (load().hasLocatedAll) return;
      await locate(globs());
      cached.hasLocatedAll = true;
      save();
    },
  };
}

/** For a project given by id, finds its most recently seen checkout that still exists. */
function lastSeenCheckout(env: Environment, project: string): Checkout | undefined {
  const [last] = listState(env, "checkout").flatMap(({ path }) => {
    const { id, main, born } = readCheckoutNote(path) ?? {};
    const stillExists = id === project && main && exists(main) && birthTimeOf(main) === born;
    return stillExists ? { main, seen: modifiedAt(statOf(path)) } : [];
  }).sort((a, b) => b.seen - a.seen);
  return last && findCheckout(env, last.main);
}

/** Makes a locator for the project's checkout. A server has none, and uses its client's results. */
export function locatorFor(context: Context, { id, checkout: projectCheckout }: Project): Locator {
  const checkout = projectCheckout ??
    (context.visitor ? undefined : lastSeenCheckout(context.env, id));
  if (checkout) return checkoutLocator(context, id, checkout);
  const missingGlobs: MissingGlobs = new Map(context.places);
  return {
    locate: () => Promise.resolve(missingGlobs),
    cachedResults: () => missingGlobs,
    locateOncePerCommit: () => Promise.resolve(),
  };
}

/**
 * Adds to `paths` the globs that matched them before a rename. The globs can be used as paths,
 * because a glob matches itself.
 */
export async function withFormerGlobs(
  paths: string[],
  { cachedResults }: Locator,
): Promise<string[]> {
  if (paths.length === 0) return paths;
  const renamed = [...cachedResults()].map(([glob, paths]) => ({ glob, paths }));
  return [
    ...paths,
    ...[...await itemsMatchingFiles(renamed, paths)].map(({ glob }) => normaliseGlob(glob)),
  ];
}

/** Returns the new globs found for a project's renamed files, in any of its checkouts. */
export function renamedGlobs(env: Environment, project: string): string[] {
  return listState(env, "movedPaths", project)
    .flatMap(({ path }) => derivedCache<CachedSearches>(path).previous()?.results ?? [])
    .flatMap(([, { newGlobs = [] }]) => newGlobs);
}

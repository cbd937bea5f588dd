/** What became of the files that records name: they are still there, renamed, or gone. */
import { derivedCache, stampOfFiles } from "../home/cache/derived.ts";
import type { Context } from "../home/context.ts";
import { dropTriggers } from "../events/prefilter/invalidate.ts";
import { listState, statePath } from "../home/state.ts";
import { isPast, within } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { exists, modifiedAt, statOf } from "../system/files.ts";
import { checksum } from "../system/hash.ts";
import { DAY } from "../system/time.ts";
import { fixedPart, matching, placeTest, tidy } from "../text/globs.ts";
import { type Checkout, findCheckout } from "./checkout.ts";
import { bornAt, readPlace } from "./places.ts";
import type { Project } from "./projects.ts";
import type { Finding } from "./search_globs.ts";

/** Each glob that matches nothing, with the globs of its files now. With none, they are gone. */
export type Places = Map<string, string[]>;

export interface Locator {
  locate(globs: string[]): Promise<Places>;
  /** What earlier calls found, without looking again. */
  known(): Places;
  /** Like `locate`, but it looks only once for each commit. */
  sweep(globs: () => string[]): Promise<void>;
}

const SEARCH_TIME = { hook: 150, command: 1000 };

interface Remembered {
  swept?: boolean;
  findings: [glob: string, Finding & { hadFolder?: boolean }][];
}

/** Changes with each commit, each change of branch, and each day. */
function stampOfWork({ env }: Context, { commonDir, branch }: Checkout): string {
  const files = commonDir ? [`refs/heads/${branch}`, "logs/HEAD", "reftable/tables.list"] : [];
  const stamps = stampOfFiles(files.map((file) => `${commonDir}/${file}`));
  return [Math.floor(env.now() / DAY), branch, stamps].join();
}

function inCheckout(context: Context, project: string, checkout: Checkout): Locator {
  const { env, deadline } = context;
  const { top } = checkout;
  const cache = derivedCache<Remembered>(statePath(env, "places", project, checksum(top)));
  // A hook trusts an earlier search that found nothing. A command searches again.
  const { isHook } = context;
  let until: number | undefined;
  let memory: Omit<Remembered, "findings"> & {
    stamp: string;
    findings: Map<string, Remembered["findings"][0][1]>;
  };
  const load = (): typeof memory => {
    if (memory) return memory;
    const stamp = stampOfWork(context, checkout);
    const current = cache.current(stamp);
    // A finding with a witness outlasts the stamp, because the witness is checked before each use.
    const findings = current?.findings ??
      cache.previous()?.findings.filter(([, { witness }]) => witness);
    return memory = { stamp, swept: current?.swept, findings: new Map(findings) };
  };
  const save = (): Remembered =>
    cache.write({ swept: memory.swept, findings: [...memory.findings] }, memory.stamp);
  const has = placeTest(top);
  const hasFolder = (glob: string): boolean => has(glob, fixedPart(glob).replace(/[^/]*$/, ""));
  const isThere = (glob: string): boolean => has(glob, fixedPart(glob));
  const searched = new Set<string>();

  const locate = async (globs: string[]): Promise<Places> => {
    until ??= within(SEARCH_TIME[isHook ? "hook" : "command"], deadline);
    const places: Places = new Map();
    const unknown: string[] = [];
    for (const glob of new Set(globs)) {
      if (isHook && isPast(deadline)) break;
      const fixed = fixedPart(glob);
      const isSimple = fixed === tidy(glob) || `${fixed}**` === tidy(glob);
      if (isSimple && hasFolder(glob) && isThere(glob)) continue;
      const old = load().findings.get(glob);
      if (old?.witness && exists(`${top}/${old.witness}`)) continue;
      const holds = old && !old.witness && (isHook || searched.has(glob)) &&
        old.hadFolder === hasFolder(glob) && (old.now ?? []).every(isThere);
      if (!holds) unknown.push(glob);
      else if (old.now) places.set(glob, old.now);
    }
    if (unknown.length === 0) return places;
    const { searchGlobs } = await import("./search_globs.ts");
    const limits = { cache: statePath(env, "renames", project), deadline: until, has };
    const findings = await searchGlobs(env, checkout, unknown, limits);
    let isRenamed = false;
    unknown.forEach((glob, at) => {
      const finding = findings[at] ?? {};
      isRenamed ||= String(finding.now ?? "") !== String(memory.findings.get(glob)?.now ?? "");
      searched.add(glob);
      memory.findings.set(glob, { ...finding, hadFolder: hasFolder(glob) });
      if (finding.now) places.set(glob, finding.now);
    });
    save();
    if (isRenamed) dropTriggers(env);
    return places;
  };

  return {
    locate,
    known: () =>
      new Map(
        [...load().findings].flatMap(([glob, { now }]) => now ? [[glob, now]] : []),
      ),
    async sweep(globs) {
      if (load().swept) return;
      await locate(globs());
      memory.swept = true;
      save();
    },
  };
}

/** For a project that was named by its id: the clone that was last seen, and is still there. */
function lastCheckout(env: Environment, project: string): Checkout | undefined {
  const [last] = listState(env, "checkout").flatMap(({ path }) => {
    const { id, main, born } = readPlace(path) ?? {};
    const isThere = id === project && main && exists(main) && bornAt(main) === born;
    return isThere ? { main, seen: modifiedAt(statOf(path)) } : [];
  }).sort((a, b) => b.seen - a.seen);
  return last && findCheckout(env, last.main);
}

/** Looks in the project's checkout. A server goes by what its caller has found. */
export function locatorFor(context: Context, { id, checkout: own }: Project): Locator {
  const checkout = own ?? (context.visitor ? undefined : lastCheckout(context.env, id));
  if (checkout) return inCheckout(context, id, checkout);
  const places: Places = new Map(context.places);
  return {
    locate: () => Promise.resolve(places),
    known: () => places,
    sweep: () => Promise.resolve(),
  };
}

/** The paths, and the globs that named them before a rename. A glob matches itself as a path. */
export async function withFormerGlobs(paths: string[], { known }: Locator): Promise<string[]> {
  if (paths.length === 0) return paths;
  const renamed = [...known()].map(([glob, paths]) => ({ glob, paths }));
  return [...paths, ...[...await matching(renamed, paths)].map(({ glob }) => tidy(glob))];
}

/** The new names that have been found for a project's globs, in any of its checkouts. */
export function renamedGlobs(env: Environment, project: string): string[] {
  return listState(env, "places", project)
    .flatMap(({ path }) => derivedCache<Remembered>(path).previous()?.findings ?? [])
    .flatMap(([, { now = [] }]) => now);
}

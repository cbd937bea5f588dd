/** Deciding which project a new or changed checkout is. In doubt it is kept apart. */
import type { Context } from "../home/context.ts";
import { listState } from "../home/state.ts";
import type { Environment } from "../system/environment.ts";
import { checksum } from "../system/hash.ts";
import { DAY } from "../system/time.ts";
import { hasDomain } from "./addresses.ts";
import { type Checkout, findCheckout } from "./checkout.ts";
import { readRemotes } from "./git_config.ts";
import { bornAt, type Place, placePath, readPlace, repositoryStamp } from "./places.ts";
import {
  type Identity,
  identityOf,
  isPathOnly,
  listProjects,
  matchProject,
  rootCommit,
  rootId,
  type StoredProject,
  storedProject,
  storeProject,
} from "./projects.ts";
import { canonicalRemote, normaliseRemote, remoteUrls } from "./remotes.ts";
import { folderName, pathIds } from "./strays.ts";
import { marksOf, sourceFolder, type Survey, survey } from "./survey.ts";

const sharesMark = ({ marks = [] }: Place, others: string[]): boolean =>
  marks.some((mark) => others.includes(mark));

/** Every checkout that this machine has seen. */
export const allPlaces = (env: Environment): Place[] =>
  listState(env, "checkout").flatMap(({ path }) => readPlace(path) ?? []);

/** The checkout that a place describes, if it is still there. */
function liveCheckout(env: Environment, place: Place): Checkout | undefined {
  const checkout = place.main ? findCheckout(env, place.main) : undefined;
  return checkout && sharesMark(place, marksOf(checkout)) ? checkout : undefined;
}

/** Whether what stands at a path is what stood there when `place` was noted. */
function isSameCheckout(place: Place, checkout: Checkout, facts: Survey): boolean {
  const [marks, born] = [marksOf(checkout), bornAt(checkout.main)];
  const sameFolder = place.born && born ? place.born === born : undefined;
  const wasRepository = !!place.root ||
    (place.marks ? place.marks.length > 0 : place.stamp !== "none");
  // What a removed worktree or `.git` leaves behind is still that project's.
  if (!checkout.commonDir) {
    return !wasRepository || sameFolder !== false || place.main !== checkout.main;
  }
  if (!wasRepository) return sameFolder ?? !facts.cloned;
  if (place.marks?.length && marks.length > 0) return sharesMark(place, marks);
  // An amended first commit or an orphan branch has another root, yet keeps the old one.
  return facts.hasFormer !== false;
}

/** The place of the folder that a clone pulls from. */
function sourcePlace(env: Environment, checkout: Checkout): Place | undefined {
  const folder = sourceFolder(env, checkout);
  const place = folder ? readPlace(placePath(env, findCheckout(env, folder).main)) : undefined;
  return place && liveCheckout(env, place) && place;
}

/** The other checkouts on this machine that are known as this project. */
function holders(env: Environment, id: string, { main }: Checkout): Checkout[] {
  return allPlaces(env)
    .filter((place) => place.main !== main && (storedProject(env, place.id) ?? place).id === id)
    .flatMap((place) => liveCheckout(env, place) ?? []);
}

/** Whether a checkout may take a project with it: it has no remote, and nobody else writes to it. */
function mayTake(env: Environment, place: Place, checkout: Checkout): boolean {
  const project = storedProject(env, place.id);
  if (project ? project.remotes.length > 0 : place.remote) return false;
  const own = checkout.commonDir ? remoteUrls(checkout.commonDir, env).map(normaliseRemote) : [];
  return holders(env, project?.id ?? place.id, checkout).every((other) => {
    const source = sourceFolder(env, other);
    return source ? findCheckout(env, source).main === checkout.main : pullsFrom(env, other, own);
  });
}

/** Whether 0.1.0 noted a checkout of this project which has not been looked at since. */
function hasUnseenHolder(env: Environment, id: string, { main, top }: Checkout): boolean {
  const own = [main, top].map((folder) => placePath(env, folder));
  return listState(env, "checkout").some(({ path }) => {
    const place = own.includes(path) ? undefined : readPlace(path);
    return place?.id === id && !place.marks;
  });
}

function pullsFrom(
  env: Environment,
  { commonDir = "" }: Checkout,
  remotes: (string | undefined)[],
): boolean {
  const remote = remoteUrls(commonDir, env).map(normaliseRemote).find(Boolean);
  return !!remote &&
    remotes.some((other) => other && canonicalRemote(other) === canonicalRemote(remote));
}

/** The project of a checkout that has gained this remote since it was last seen. */
function lateProject(env: Environment, remote: string, commit?: string): StoredProject | undefined {
  const place = allPlaces(env).find((place) => {
    const other = commit && place.commit === commit && !place.remote && liveCheckout(env, place);
    return other && pullsFrom(env, other, [remote]) && mayTake(env, place, other);
  });
  return place && storedProject(env, place.id);
}

/** What a checkout is known as, and the projects that it has been before. */
type Choice = Identity & { outgrown?: string[] };

async function chooseByRemote(
  context: Context,
  { remote, written }: NonNullable<Survey["address"]>,
  root: string | undefined,
  before: Place | undefined,
  mayCarry: boolean,
): Promise<Choice> {
  const { env } = context;
  const projects = listProjects(env);
  const former = before && storedProject(env, before.id);
  // On another machine the same short alias can mean another host.
  const older = written === undefined
    ? undefined
    : projects.find((project) =>
      project.remotes.includes(written) && (hasDomain(written) || project.id === former?.id ||
        (root !== undefined && project.roots.includes(root)))
    );
  const stored = matchProject(projects, { remote }, undefined) ?? older ??
    (mayCarry ? former : undefined) ?? lateProject(env, remote, root);
  // A server that got the project from 0.1.0 has it under the address as it was written then.
  const keepsName = written !== undefined &&
    (stored ? stored.id === older?.id : before?.remote === written && !memoryIsHere(context));
  const name = keepsName ? written : remote;
  // In remote mode nothing is stored here, so the place alone keeps the id that the server knows.
  const carried = !memoryIsHere(context) && (mayCarry || before?.remote === name) && before;
  const known = stored ?? (carried || identityOf(remote));
  const identity = { id: known.id, name: known.name, remote, root };
  // If this fails, the next write to the project tries again.
  if (stored) await storeProject(context, identity).catch(() => {});
  const outgrown = [older?.id ?? [], mayCarry && before ? former?.id ?? before.id : []].flat();
  return { ...identity, remote: name, outgrown };
}

const memoryIsHere = ({ config }: Context): boolean => config.mode !== "remote";

async function chooseByRoot(
  context: Context,
  checkout: Checkout,
  root: string | undefined,
  before: Place | undefined,
  others: string[],
): Promise<Choice> {
  const { env } = context;
  const pathId = pathIds(context, checkout, others).at(-1) as string;
  const former = storedProject(env, before?.id ?? pathId);
  // The path may have named it only because git was slow, so a project with its history comes first.
  const stored = former && !isPathOnly(former)
    ? former
    : matchProject(listProjects(env), { root }, undefined) ?? former;
  const { id, name } = stored ?? ((!memoryIsHere(context) && before) ||
    { id: root ? rootId(root) : pathId, name: folderName(checkout) });
  if (stored) await storeProject(context, { id, name, root }).catch(() => {});
  return { id, name, root, outgrown: former && isPathOnly(former) ? [former.id] : [] };
}

/** Each time that git is too slow again, hooks wait four times as long before they ask. */
function slowness({ env }: Context, stamp: string, before?: Place): Place["slow"] {
  const times = (before?.slow?.times ?? 0) + 1;
  return { times, stamp, until: env.now() + Math.min(DAY, times > 1 ? 15_000 * 4 ** times : 0) };
}

/** `last` is what was noted at this path, which may have been about another repository. */
export async function examine(context: Context, checkout: Checkout, last?: Place): Promise<Place> {
  const { env } = context;
  const remotes = checkout.commonDir
    ? readRemotes(checkout.commonDir, env)
    : { urls: [], direct: [], included: [] };
  const { included } = remotes;
  const stamps = [
    repositoryStamp(checkout, false, included),
    repositoryStamp(checkout, true, included),
  ] as const;
  const marks = marksOf(checkout);
  const facts = await survey(
    context,
    checkout,
    remotes,
    last?.marks?.length ? undefined : last?.commit ?? last?.root,
    last?.remote,
  );
  const { address, tied, cutLoose, git } = facts;
  const isSame = last && isSameCheckout(last, checkout, facts);
  const seen = isSame
    ? last
    : allPlaces(env).find((place) =>
      sharesMark(place, marks) && !liveCheckout(env, place) && place.commit === facts.commit
    );
  // Once its remote is gone, a clone is no longer the project that the others still pull from.
  const before = seen?.tied && cutLoose && !mayTake(env, seen, checkout) ? undefined : seen;
  const commit = facts.commit ?? seen?.commit ?? (seen?.marks ? undefined : seen?.root);

  const others = [...seen?.apart?.ids ?? []];
  if (last && last !== before) others.push(last.id);
  // With no note of it, memory under this path is not a clone's, unless nothing else names that.
  if (!last && facts.cloned && (address || commit)) {
    others.push(...pathIds(context, checkout).slice(-1).filter((id) => storedProject(env, id)));
  }
  const source = address || before ? undefined : sourcePlace(env, checkout);
  const like = before ?? (source?.commit === commit ? source : undefined);
  const root = like?.root && commit && rootCommit(like.root) === rootCommit(commit)
    ? like.root
    : commit && cutLoose
    ? `${commit.slice(0, 40)}-${checksum(marks[0] ?? checkout.main)}`
    : commit;
  const mayCarry = !!before && mayTake(env, before, checkout) &&
    !(facts.cloned && hasUnseenHolder(env, before.id, checkout));
  // Asked first: what another hook stores under that id from here on is ours, and no reason for doubt.
  const hadMemory = !!before && !!storedProject(env, before.id);
  const { outgrown = [], ...identity } = address
    ? await chooseByRemote(context, address, root, before, mayCarry)
    : await chooseByRoot(context, checkout, root, like, others);

  const isOurs = (id: string): boolean => id === identity.id || outgrown.includes(id);
  const kin = listProjects(env).filter(({ roots }) =>
    commit && roots.some((other) => rootCommit(other) === rootCommit(commit))
  );
  const ids = [...new Set([...others, before?.id ?? [], ...kin.map(({ id }) => id)].flat())]
    .filter((id) => !isOurs(id) && (id !== before?.id || hadMemory));
  const isNews = ids.some((id) => !seen?.apart?.ids.includes(id));
  // The id of a path that it has left, if it holds nothing, may go to the next repository there.
  const hasMoved = !!before && before.main !== checkout.main;
  return {
    ...identity,
    stamp: git === "answered" ? stamps[identity.root ? 1 : 0] : undefined,
    included,
    main: checkout.main,
    born: bornAt(checkout.main),
    marks: checkout.commonDir ? marks : seen?.marks ?? [],
    commit,
    tied,
    earlier: [...new Set([...before?.earlier ?? [], ...outgrown])].filter((id) =>
      id !== identity.id && !ids.includes(id) && (!hasMoved || storedProject(env, id))
    ),
    apart: isNews ? { ids, since: env.now() } : seen?.apart && { ...seen.apart, ids },
    refused: git === "refused" || undefined,
    slow: git === "slow" ? slowness(context, stamps[1], seen) : undefined,
  };
}

/** From a folder, an id or a name to a project. */
import { dirname } from "pathe";
import { type Context, reaches } from "../home/context.ts";
import { checkFormat } from "../home/format.ts";
import { vaultPath } from "../home/layout.ts";
import { listState } from "../home/state.ts";
import { absolutePath, isWithin } from "../system/environment.ts";
import { attempt, Failure } from "../system/errors.ts";
import { exists, realPath, statOf, writeState } from "../system/files.ts";
import { requireReachable } from "../system/permissions.ts";
import { type Checkout, findCheckout } from "./checkout.ts";
import { type Place, placePath, readPlace, repositoryStamp } from "./places.ts";
import {
  deriveId,
  hasRemote,
  type Identity,
  listProjects,
  matchProject,
  type Project,
  storedProject,
} from "./projects.ts";
import { normaliseRemote } from "./remotes.ts";

/** Whether nothing that a place rests on has changed. */
function stillHolds({ env, isHook }: Context, checkout: Checkout, place: Place): boolean {
  const { marks, included, remote } = place;
  // Without the list of included files, a remote in one of them was never looked for.
  if (!marks || !(included || remote || !checkout.commonDir)) return false;
  // A command has the time to wait for git.
  const isResting = isHook && place.slow && env.now() < place.slow.until &&
    place.slow.stamp === repositoryStamp(checkout, true, included);
  if (!isResting && place.stamp !== repositoryStamp(checkout, !!place.root, included)) return false;
  // Its project may have come from another machine since.
  return !!storedProject(env, place.id) || !matchProject(listProjects(env), place, undefined);
}

async function placeOf(context: Context, checkout: Checkout): Promise<Place> {
  const paths = [...new Set([checkout.main, checkout.top])].map((top) =>
    placePath(context.env, top)
  );
  const known = paths.map(readPlace);
  // A worktree whose main checkout is gone, or a deleted folder, stays what it was.
  const lost = checkout.broken === "main-missing" || !(checkout.commonDir || exists(checkout.top));
  let place = lost ? known[1] ?? known[0] : known[0] ?? known[1];
  if (place && (lost || stillHolds(context, checkout, place))) {
    const { id, name } = storedProject(context.env, place.id) ?? place;
    place = { ...place, id, name };
  } else place = await (await import("./examine.ts")).examine(context, checkout, place);
  paths.forEach((path, index) => {
    if (lost || JSON.stringify(known[index]) === JSON.stringify(place)) return;
    attempt(() => writeState(path, place));
  });
  return place;
}

/** Whether a checkout is the home folder or above it, or lies in a host's folder or in ours. */
function isReserved(context: Context, { main, commonDir }: Checkout): boolean {
  const { home, carryoverHome } = context.env;
  const realHome = realPath(home);
  if (dirname(main) === main || main === realHome) return true;
  if (!commonDir && isWithin(realHome, main)) return true;
  const spellings = [main, isWithin(main, realHome) ? home + main.slice(realHome.length) : main];
  return [carryoverHome, ...context.hostFolders()]
    .some((folder) => spellings.some((path) => isWithin(path, folder)));
}

/** The project of a folder, or undefined where there can be none. */
export async function projectAt(context: Context, folder: string): Promise<Project | undefined> {
  const checkout = findCheckout(context.env, folder);
  if (!checkout.commonDir) requireReachable(folder);
  if (isReserved(context, checkout)) return undefined;
  const vault = realPath(vaultPath(context.env));
  if (isWithin(vault, checkout.top) || isWithin(vault, checkout.main)) {
    throw new Failure(
      "REFUSED",
      `The vault "${vault}" is inside the work tree "${checkout.top}": set CARRYOVER_HOME to a folder outside it`,
    );
  }
  checkFormat(context.env);
  const { id, name, remote, root } = await placeOf(context, checkout);
  return { id, name, remote, root, by: remote ? "remote" : root ? "root" : "path", checkout };
}

/** The stored project with this id, remote or (if only one has it) name. */
export function projectNamed(context: Context, wanted: string): Project | undefined {
  checkFormat(context.env);
  const remote = normaliseRemote(wanted) ?? wanted;
  const byId = storedProject(context.env, wanted);
  const [found, ...others] = byId ? [byId] : listProjects(context.env)
    .filter(({ id }) => reaches(context, id))
    .filter((project) =>
      project.id === wanted || project.name === wanted || hasRemote(project, remote)
    );
  if (found && others.length > 0) {
    const ids = [found, ...others].map(({ id }) => id).join(", ");
    throw new Failure("NO_PROJECT", `Several projects are named "${wanted}": use one of ${ids}`);
  }
  return found &&
    { id: found.id, name: found.name, remote: found.remotes[0], root: found.roots[0], by: "name" };
}

/** The project with this id that a checkout here belongs to. In remote mode the vault has none. */
function projectOfCheckout({ env, visitor }: Context, wanted: string): Project | undefined {
  const places = visitor ? [] : listState(env, "checkout").map(({ path }) => readPlace(path));
  const { id, name = wanted, remote, root } = places.find((place) => place?.id === wanted) ?? {};
  return id === undefined ? undefined : { id, name, remote, root, by: "name" };
}

/** The project for `--project PATH|ID`, or for the working directory. */
export async function requireProject(context: Context, wanted = "."): Promise<Project> {
  const folder = absolutePath(context.env, wanted);
  const isFolder = statOf(folder)?.isDirectory;
  const project = isFolder && !storedProject(context.env, wanted)
    ? await projectAt(context, folder)
    : projectNamed(context, wanted) ?? projectOfCheckout(context, wanted);
  if (project) return project;
  requireReachable(folder);
  throw new Failure(
    "NO_PROJECT",
    isFolder
      ? `"${folder}" is not a project: run this in a project's folder, or name one with --project`
      : `No folder or project is called "${wanted}": see carryover project list`,
  );
}

/** The project that an identity sent by another machine belongs to. */
export function projectFor(context: Context, identity: Identity): Project {
  const { env } = context;
  checkFormat(env);
  const stored = matchProject(listProjects(env), identity, storedProject(env, identity.id));
  const by = identity.remote ? "remote" : identity.root ? "root" : "name";
  // The id may be taken by a fork with another remote.
  const free = !identity.remote || !storedProject(env, identity.id)
    ? identity.id
    : deriveId(identity.name, identity.remote);
  return { ...identity, id: stored?.id ?? free, name: stored?.name ?? identity.name, by };
}

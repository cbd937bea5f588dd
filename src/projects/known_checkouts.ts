/** Queries over the checkouts that this machine has noted, each of which is a `Place`. */
import { listState } from "../home/state.ts";
import type { Environment } from "../system/environment.ts";
import { type Checkout, findCheckout } from "./checkout.ts";
import { type Place, placePath, readPlace } from "./places.ts";
import { type StoredProject, storedProject } from "./projects.ts";
import { canonicalRemote, normaliseRemote, remoteUrls } from "./remotes.ts";
import { marksOf, sourceFolder } from "./survey.ts";

/** Whether the note is about the repository that has these marks, wherever it lies now. */
export const sharesMark = ({ marks = [] }: Place, others: string[]): boolean =>
  marks.some((mark) => others.includes(mark));

/** Every checkout that this machine has seen. */
export const allPlaces = (env: Environment): Place[] =>
  listState(env, "checkout").flatMap(({ path }) => readPlace(path) ?? []);

/** The checkout that a note describes, if the same repository is still at the noted path. */
export function liveCheckout(env: Environment, place: Place): Checkout | undefined {
  const checkout = place.main ? findCheckout(env, place.main) : undefined;
  return checkout && sharesMark(place, marksOf(checkout)) ? checkout : undefined;
}

/** For a clone of a local folder, the note about that folder. */
export function placeOfCloneSource(env: Environment, checkout: Checkout): Place | undefined {
  const folder = sourceFolder(env, checkout);
  const place = folder ? readPlace(placePath(env, findCheckout(env, folder).main)) : undefined;
  return place && liveCheckout(env, place) && place;
}

/** The other checkouts on this machine that belong to the project. */
function otherCheckoutsOf(env: Environment, projectId: string, { main }: Checkout): Checkout[] {
  return allPlaces(env)
    .filter((place) =>
      place.main !== main && (storedProject(env, place.id) ?? place).id === projectId
    )
    .flatMap((place) => liveCheckout(env, place) ?? []);
}

/** Whether the checkout's first network remote is among `remotes`. */
function pullsFrom(
  env: Environment,
  { commonDir = "" }: Checkout,
  remotes: (string | undefined)[],
): boolean {
  const remote = remoteUrls(commonDir, env).map(normaliseRemote).find(Boolean);
  return !!remote &&
    remotes.some((other) => other && canonicalRemote(other) === canonicalRemote(remote));
}

/**
 * Whether a checkout whose remotes have changed may keep the project that `place` names. The project
 * must have no remote yet, and each of its other checkouts must pull from this checkout or from one
 * of this checkout's remotes.
 */
export function mayKeepProject(env: Environment, place: Place, checkout: Checkout): boolean {
  const project = storedProject(env, place.id);
  if (project ? project.remotes.length > 0 : place.remote) return false;
  const own = checkout.commonDir ? remoteUrls(checkout.commonDir, env).map(normaliseRemote) : [];
  return otherCheckoutsOf(env, project?.id ?? place.id, checkout).every((other) => {
    const source = sourceFolder(env, other);
    return source ? findCheckout(env, source).main === checkout.main : pullsFrom(env, other, own);
  });
}

/** The project of a checkout with this root commit that has gained `remote` since it was noted. */
export function projectThatGainedRemote(
  env: Environment,
  remote: string,
  commit?: string,
): StoredProject | undefined {
  const place = allPlaces(env).find((place) => {
    const other = commit && place.commit === commit && !place.remote && liveCheckout(env, place);
    return other && pullsFrom(env, other, [remote]) && mayKeepProject(env, place, other);
  });
  return place && storedProject(env, place.id);
}

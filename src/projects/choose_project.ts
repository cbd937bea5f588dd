/** Chooses a checkout's project: by its remote, or else by its root commit or its path. */
import type { Context } from "../home/context.ts";
import { addressToKeep, projectAtWrittenAddress } from "../migrations/written_addresses.ts";
import type { Address } from "./addresses.ts";
import type { Checkout } from "./checkout.ts";
import { projectThatGainedRemote } from "./known_checkouts.ts";
import type { Place } from "./places.ts";
import {
  type Identity,
  identityOf,
  isPathOnly,
  listProjects,
  matchProject,
  rootId,
  storedProject,
  storeProject,
} from "./projects.ts";
import { folderName, pathIds } from "./strays.ts";

/** The chosen project, and the ids that the same project had before. */
type Choice = Identity & { formerIds: string[] };

const hasLocalVault = ({ config }: Context): boolean => config.mode !== "remote";

/**
 * For a checkout with a network remote. `before` is its previous note, and `mayKeep` says whether the
 * project in that note may follow the checkout to the remote.
 */
export async function chooseByRemote(
  context: Context,
  { remote, written }: Address,
  root: string | undefined,
  before: Place | undefined,
  mayKeep: boolean,
): Promise<Choice> {
  const { env } = context;
  const projects = listProjects(env);
  const former = before && storedProject(env, before.id);
  const atWrittenAddress = projectAtWrittenAddress(projects, written, {
    formerId: former?.id,
    root,
  });
  const stored = matchProject(projects, { remote }, undefined) ?? atWrittenAddress ??
    (mayKeep ? former : undefined) ?? projectThatGainedRemote(env, remote, root);
  const findings = { stored, atWrittenAddress, before, hasLocalVault: hasLocalVault(context) };
  const address = addressToKeep(written, findings) ?? remote;
  // In remote mode no project is stored here, so only the note has the id that the server knows.
  const noted = !hasLocalVault(context) && (mayKeep || before?.remote === address) && before;
  const known = stored ?? (noted || identityOf(remote));
  const identity = { id: known.id, name: known.name, remote, root };
  // If this fails, the next write to the project tries again.
  if (stored) await storeProject(context, identity).catch(() => {});
  const formerIds = [atWrittenAddress?.id ?? [], mayKeep && before ? former?.id ?? before.id : []];
  return { ...identity, remote: address, formerIds: formerIds.flat() };
}

/** For any other checkout. `foreignIds` are projects that it must not get through its path. */
export async function chooseByRoot(
  context: Context,
  checkout: Checkout,
  root: string | undefined,
  before: Place | undefined,
  foreignIds: string[],
): Promise<Choice> {
  const { env } = context;
  const pathId = pathIds(context, checkout, foreignIds).at(-1) as string;
  const former = storedProject(env, before?.id ?? pathId);
  // A project may be named after its path only because git was slow, so a match by root commit wins.
  const stored = former && !isPathOnly(former)
    ? former
    : matchProject(listProjects(env), { root }, undefined) ?? former;
  const { id, name } = stored ?? ((!hasLocalVault(context) && before) ||
    { id: root ? rootId(root) : pathId, name: folderName(checkout) });
  if (stored) await storeProject(context, { id, name, root }).catch(() => {});
  return { id, name, root, formerIds: former && isPathOnly(former) ? [former.id] : [] };
}

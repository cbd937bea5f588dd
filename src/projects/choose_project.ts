/** Chooses a checkout's project: by its remote, or else by its root commit or its path. */
import type { Context } from "../home/context.ts";
import { addressToKeep, projectAtWrittenAddress } from "../migrations/written_addresses.ts";
import type { RemoteAddress } from "./addresses.ts";
import type { Checkout } from "./checkout.ts";
import { projectThatGainedRemote } from "./known_checkouts.ts";
import type { CheckoutNote } from "./checkout_note.ts";
import {
  type Identity,
  identityOfRemote,
  idFromRoot,
  isPathOnly,
  listProjects,
  matchProject,
  storedProject,
  storeProject,
} from "./projects.ts";
import { folderName, pathIds } from "./orphaned_projects.ts";

/** The chosen project, and the ids that the same project had before. */
type ProjectChoice = Identity & { formerIds: string[] };

const hasLocalVault = ({ config }: Context): boolean => config.mode !== "remote";

/**
 * Chooses the project of a checkout with a network remote. `previousNote` is the checkout's last
 * saved note, and `mayKeep` says whether the project in that note may be given this remote.
 */
export async function chooseByRemote(
  context: Context,
  { remote, written }: RemoteAddress,
  root: string | undefined,
  previousNote: CheckoutNote | undefined,
  mayKeep: boolean,
): Promise<ProjectChoice> {
  const { env } = context;
  const projects = listProjects(env);
  const former = previousNote && storedProject(env, previousNote.id);
  const atWrittenAddress = projectAtWrittenAddress(projects, written, {
    formerId: former?.id,
    root,
  });
  const stored = matchProject(projects, { remote }, undefined) ?? atWrittenAddress ??
    (mayKeep ? former : undefined) ?? projectThatGainedRemote(env, remote, root);
  const findings = {
    stored,
    atWrittenAddress,
    before: previousNote,
    hasLocalVault: hasLocalVault(context),
  };
  const address = addressToKeep(written, findings) ?? remote;
  // In remote mode no project is stored here, so only the note has the id that the server knows.
  const noteToReuse = !hasLocalVault(context) && (mayKeep || previousNote?.remote === address) &&
    previousNote;
  const chosen = stored ?? (noteToReuse || identityOfRemote(remote));
  const identity = { id: chosen.id, name: chosen.name, remote, root };
  // If this fails, the next write to the project tries again.
  if (stored) await storeProject(context, identity).catch(() => {});
  const formerIds = [
    atWrittenAddress?.id ?? [],
    mayKeep && previousNote ? former?.id ?? previousNote.id : [],
  ];
  return { ...identity, remote: address, formerIds: formerIds.flat() };
}

/**
 * Chooses the project of a checkout without a network remote. `foreignIds` are projects that the
 * checkout must not inherit just because it has their path.
 */
export async function chooseByRoot(
  context: Context,
  checkout: Checkout,
  root: string | undefined,
  previousNote: CheckoutNote | undefined,
  foreignIds: string[],
): Promise<ProjectChoice> {
  const { env } = context;
  const pathId = pathIds(context, checkout, foreignIds).at(-1) as string;
  const former = storedProject(env, previousNote?.id ?? pathId);
  // A project may be named after its path only because git was slow, so a match by root commit
  // wins.
  const stored = former && !isPathOnly(former)
    ? former
    : matchProject(listProjects(env), { root }, undefined) ?? former;
  const { id, name } = stored ?? ((!hasLocalVault(context) && previousNote) ||
    { id: root ? idFromRoot(root) : pathId, name: folderName(checkout) });
  if (stored) await storeProject(context, { id, name, root }).catch(() => {});
  return { id, name, root, formerIds: former && isPathOnly(former) ? [former.id] : [] };
}

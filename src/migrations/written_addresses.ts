/**
 * Release 0.1.0 named a project after its remote's address as written in the git config, such as
 * `github-work/team/shop`. Later releases first resolve SSH aliases and `insteadOf` rules, which
 * gives `github.com/team/shop`. A project under the written address is still found, and keeps its
 * id.
 */
import { hasDomain } from "../projects/addresses.ts";
import type { CheckoutNote } from "../projects/checkout_note.ts";
import type { StoredProject } from "../projects/projects.ts";

/**
 * Returns the project that is stored under the unresolved address. A short alias can mean a
 * different server on another machine, so an alias counts only if the checkout's former project or
 * root commit also matches.
 */
export function projectAtWrittenAddress(
  projects: StoredProject[],
  writtenAddress: string | undefined,
  checkout: { formerId?: string; root?: string },
): StoredProject | undefined {
  if (writtenAddress === undefined) return undefined;
  const { formerId, root } = checkout;
  return projects.find((project) =>
    project.remotes.includes(writtenAddress) &&
    (hasDomain(writtenAddress) || project.id === formerId ||
      (root !== undefined && project.roots.includes(root)))
  );
}

interface ProjectLookup {
  /** The stored project that was chosen for the checkout. */
  stored?: StoredProject;
  /** The result of `projectAtWrittenAddress`. */
  atWrittenAddress?: StoredProject;
  /** The checkout's previous state file, which is the only evidence in remote mode. */
  before?: CheckoutNote;
  hasLocalVault: boolean;
}

/** Returns the unresolved address if a server may know the project by that name from 0.1.0. */
export function addressToKeep(
  writtenAddress: string | undefined,
  { stored, atWrittenAddress, before, hasLocalVault }: ProjectLookup,
): string | undefined {
  const isKnownByWrittenAddress = stored
    ? stored.id === atWrittenAddress?.id
    : before?.remote === writtenAddress && !hasLocalVault;
  return isKnownByWrittenAddress ? writtenAddress : undefined;
}

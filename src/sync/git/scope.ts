/** Decides what to sync with one destination. Only what the user named or agreed to is sent. */
import type { Config } from "../../home/config.ts";
import { GLOBAL } from "../../home/layout.ts";
import { PROJECT_FILE, type StoredProject } from "../../projects/projects.ts";
import { Failure } from "../../system/errors.ts";
import { type Consent, withIds } from "../consent.ts";
import type { Vault } from "../merge/vault.ts";
import type { Audience } from "../merge/folder_state.ts";
import { projectsOfOtherSide } from "../merge/projects.ts";
import type { SessionFlow } from "../merge/reconcile.ts";

export interface ScopeRequest {
  /** The projects that the user named. If absent, the destination and the saved consent decide. */
  projects?: string[];
  /** The project of the working folder. */
  current?: string;
  /** Turns sending the named projects' sessions on or off, for this destination and from now on. */
  sessions?: boolean;
  /** Whether `sync` without arguments should use this remote from now on. */
  remember?: boolean;
  /**
   * Asks the user whether to send these additional projects or, without `projects`, the whole
   * vault.
   */
  confirm?(peer: string, projects?: StoredProject[]): Promise<boolean>;
}

export interface Destination {
  name: string;
  /** What the destination is for, according to its format marker. */
  holds: "nothing" | "chosen projects" | "a whole vault";
  vault: Vault;
  consent: Consent;
}

export interface SyncScope {
  /** The projects to sync. If absent, all projects and the global records are synced. */
  projects?: string[];
  /** The projects that the user agreed to in this run, which this vault may not have yet. */
  newlyAgreed: StoredProject[];
  audience: Audience;
  sessions(project: string): SessionFlow;
  /** The consent for this destination from now on. */
  consent: Consent;
}

type Settings = Pick<Config, "syncSessions">;

function holdsMemory(vault: Vault, owner: string): boolean {
  const { paths, leftBehind } = vault.folder(owner).list();
  return leftBehind.length > 0 || paths.some((path) => path !== PROJECT_FILE);
}

async function wholeVaultScope(
  config: Settings,
  ours: Vault,
  { name, holds, consent }: Destination,
  { confirm }: ScopeRequest,
): Promise<SyncScope> {
  const isAgreed = consent.wholeVault || !!await confirm?.(name);
  // A new machine has nothing to send, so it may fetch once without confirmation.
  const onlyReceives = holds !== "nothing" && ours.projects().length === 0 &&
    !holdsMemory(ours, GLOBAL);
  if (!isAgreed && !onlyReceives) {
    throw new Failure(
      "REFUSED",
      `Nothing was sent. To send the whole vault to "${name}", add --yes. To send one project, add --project`,
    );
  }
  return {
    newlyAgreed: [],
    audience: "self",
    sessions: () => config.syncSessions ? "both" : "none",
    consent: { ...consent, wholeVault: isAgreed },
  };
}

/**
 * Returns the projects to sync with a destination for chosen projects, when the user named none.
 */
async function agreedProjects(
  ours: Vault,
  { name, vault, consent }: Destination,
  { current, confirm }: ScopeRequest,
): Promise<{ agreed: string[]; newlyAgreed: StoredProject[] }> {
  const theirProjects = await projectsOfOtherSide(ours, vault);
  const notYetAgreed = theirProjects.filter(({ id }) => !consent.projects.includes(id));
  // A first sync with a one-project destination counts as naming the project, if it runs in that
  // project's folder or this vault has no memory for the project.
  const isJoining = consent.projects.length === 0 && theirProjects.length === 1 &&
    theirProjects.every(({ id }) => id === current || !holdsMemory(ours, id));
  const newlyAgreed = isJoining || (notYetAgreed.length > 0 && await confirm?.(name, notYetAgreed))
    ? notYetAgreed
    : [];
  const agreed = [...consent.projects, ...newlyAgreed.map(({ id }) => id)];
  if (agreed.length > 0) return { agreed, newlyAgreed };
  throw new Failure(
    "REFUSED",
    `Nothing was sent. To share a project through "${name}", add --project, or --yes for all that it holds`,
  );
}

export async function chooseScope(
  config: Settings,
  ours: Vault,
  destination: Destination,
  request: ScopeRequest,
): Promise<SyncScope> {
  const { holds, consent } = destination;
  // Naming a project's remote again does not widen it to the whole vault.
  const staysProjectOnly = request.remember && !consent.wholeVault && consent.projects.length > 0;
  if (!request.projects && holds !== "chosen projects" && !staysProjectOnly) {
    return await wholeVaultScope(config, ours, destination, request);
  }
  const { agreed, newlyAgreed } = !request.projects && holds === "chosen projects"
    ? await agreedProjects(ours, destination, request)
    : { agreed: request.projects ?? consent.projects, newlyAgreed: [] };
  const isOwnVaultCopy = holds === "a whole vault" && consent.wholeVault && !request.remember;
  const sessions = request.sessions === undefined
    ? consent.sessions
    : withIds(consent.sessions, agreed, request.sessions);
  const defaultFlow = !config.syncSessions ? "none" : isOwnVaultCopy ? "both" : "in";
  return {
    projects: [...new Set(agreed)],
    newlyAgreed,
    audience: isOwnVaultCopy ? "self" : holds === "a whole vault" ? "unknown" : "team",
    sessions: (project) => sessions.includes(project) ? "both" : defaultFlow,
    consent: {
      wholeVault: isOwnVaultCopy,
      projects: isOwnVaultCopy ? consent.projects : withIds(consent.projects, agreed, true),
      sessions,
    },
  };
}

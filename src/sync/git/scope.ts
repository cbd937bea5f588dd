/** What takes part in a sync with one destination. Nothing leaves unless it was named or agreed to. */
import type { Config } from "../../home/config.ts";
import { GLOBAL } from "../../home/layout.ts";
import { PROJECT_FILE, type StoredProject } from "../../projects/projects.ts";
import { Failure } from "../../system/errors.ts";
import { type Consent, withIds } from "../consent.ts";
import type { Vault } from "../merge/vault.ts";
import type { Audience } from "../merge/folder_state.ts";
import { heldProjects } from "../merge/projects.ts";
import type { SessionFlow } from "../merge/reconcile.ts";

export interface ScopeRequest {
  /** The projects that were named. Without any, the destination and the consent for it decide. */
  projects?: string[];
  /** The project of the working folder. */
  current?: string;
  /** Turns sending the named projects' sessions on or off, for this destination and from now on. */
  sessions?: boolean;
  /** Whether a bare `sync` is to use this remote from now on. */
  remember?: boolean;
  /** Asks whether these further projects, or without any the whole vault, may go to the destination. */
  confirm?(peer: string, projects?: StoredProject[]): Promise<boolean>;
}

export interface Destination {
  name: string;
  /** What its format marker says that it is for. */
  holds: "nothing" | "chosen projects" | "a whole vault";
  vault: Vault;
  consent: Consent;
}

export interface Scope {
  /** The only projects that take part. Without it all do, and the global records too. */
  projects?: string[];
  /** Those of them that were agreed to just now, which this vault may not know yet. */
  adopted: StoredProject[];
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

async function wholeVault(
  config: Settings,
  ours: Vault,
  { name, holds, consent }: Destination,
  { confirm }: ScopeRequest,
): Promise<Scope> {
  const isAgreed = consent.wholeVault || !!await confirm?.(name);
  // A new machine has nothing to send, and may fetch once without a yes.
  const onlyReceives = holds !== "nothing" && ours.projects().length === 0 &&
    !holdsMemory(ours, GLOBAL);
  if (!isAgreed && !onlyReceives) {
    throw new Failure(
      "REFUSED",
      `Nothing was sent. To send the whole vault to "${name}", add --yes. To send one project, add --project`,
    );
  }
  return {
    adopted: [],
    audience: "self",
    sessions: () => config.syncSessions ? "both" : "none",
    consent: { ...consent, wholeVault: isAgreed },
  };
}

/** For a destination of chosen projects, when none was named: the projects that may take part. */
async function agreedProjects(
  ours: Vault,
  { name, vault, consent }: Destination,
  { current, confirm }: ScopeRequest,
): Promise<{ agreed: string[]; adopted: StoredProject[] }> {
  const held = await heldProjects(ours, vault);
  const further = held.filter(({ id }) => !consent.projects.includes(id));
  // Joining a one-project destination from that project's folder, or with nothing of the project
  // here, is as good as naming the project.
  const isJoining = consent.projects.length === 0 && held.length === 1 &&
    held.every(({ id }) => id === current || !holdsMemory(ours, id));
  const adopted = isJoining || (further.length > 0 && await confirm?.(name, further))
    ? further
    : [];
  const agreed = [...consent.projects, ...adopted.map(({ id }) => id)];
  if (agreed.length > 0) return { agreed, adopted };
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
): Promise<Scope> {
  const { holds, consent } = destination;
  // Naming a project's remote again does not widen it to the whole vault.
  const staysNarrow = request.remember && !consent.wholeVault && consent.projects.length > 0;
  if (!request.projects && holds !== "chosen projects" && !staysNarrow) {
    return await wholeVault(config, ours, destination, request);
  }
  const { agreed, adopted } = !request.projects && holds === "chosen projects"
    ? await agreedProjects(ours, destination, request)
    : { agreed: request.projects ?? consent.projects, adopted: [] };
  const isOwn = holds === "a whole vault" && consent.wholeVault && !request.remember;
  const sessions = request.sessions === undefined
    ? consent.sessions
    : withIds(consent.sessions, agreed, request.sessions);
  const otherwise = !config.syncSessions ? "none" : isOwn ? "both" : "in";
  return {
    projects: [...new Set(agreed)],
    adopted,
    audience: isOwn ? "self" : holds === "a whole vault" ? "unknown" : "team",
    sessions: (project) => sessions.includes(project) ? "both" : otherwise,
    consent: {
      wholeVault: isOwn,
      projects: isOwn ? consent.projects : withIds(consent.projects, agreed, true),
      sessions,
    },
  };
}

/**
 * The simulated sync routes: git remotes and a server. Each runs the real merge code over an
 * unreliable connection.
 */
import { GLOBAL } from "../../src/home/layout.ts";
import { type Consent, NO_CONSENT } from "../../src/sync/consent.ts";
import { newOutcome } from "../../src/sync/merge/outcome.ts";
import { readProjects, resolveLinks } from "../../src/sync/merge/projects.ts";
import { reconcile } from "../../src/sync/merge/reconcile.ts";
import { chooseScope } from "../../src/sync/git/scope.ts";
import { syncAsClient } from "../../src/sync/http/client.ts";
import type { SyncReply, SyncRequest } from "../../src/sync/http/messages.ts";
import { answerSyncRequest } from "../../src/sync/http/server.ts";
import { fromWire, toWire } from "../../src/sync/http/wire.ts";
import { NO_DEADLINE } from "../../src/system/deadline.ts";
import { codeOf } from "../../src/system/errors.ts";
import { Disk, Interruption } from "./disk.ts";
import type { Fault } from "./faults.ts";

/** Returns what the network does with the next message. */
export type NextDelivery = () =>
  | "arrives"
  | "is lost"
  | "is not answered"
  | "is late"
  | "is repeated";

/** The flags that the user gives to one sync. */
export interface SyncFlags {
  /** `--project`. */
  project?: string;
  /** `--yes`. For a server, this instead decides whether global records are synced. */
  yes?: boolean;
  /** `--sessions`. Every machine has the `syncSessions` setting on. */
  sessions?: boolean;
}

export interface Route {
  /** The remote's or the server's vault. */
  disk: Disk;
  /** The single project that the route syncs. Unset for a route that syncs whole vaults. */
  project?: string;
  /** Syncs a machine, and returns whether anything changed on either side. */
  sync(machine: Disk, nextDelivery: NextDelivery, flags: SyncFlags): Promise<boolean>;
  /** Delivers the delayed messages. Only the server route has this method. */
  deliverDelayed?(): Promise<void>;
}

/**
 * Returns the id of the folder that has a project's files on a machine, following project links.
 */
export async function folderOf(machine: Disk, project: string): Promise<string> {
  return project === GLOBAL
    ? GLOBAL
    : resolveLinks(await readProjects(machine, newOutcome()), project);
}

/** Simulates a git remote or a bundle file, where a commit arrives completely or not at all. */
export function gitRoute(name: string, project: string | undefined, fault: Partial<Fault>): Route {
  const disk = new Disk(name, false);
  const settledFingerprints = new Map<string, string>();
  const consents = new Map<Disk, Consent>();
  return {
    disk,
    project,
    async sync(machine, nextDelivery, flags) {
      const draft = disk.copy();
      const holds = disk.projects().length === 0
        ? "nothing"
        : project
        ? "chosen projects"
        : "a whole vault";
      const destination = {
        name,
        holds,
        vault: draft,
        consent: consents.get(machine) ?? NO_CONSENT,
      } as const;
      const chosen = await chooseScope({ syncSessions: true }, machine, destination, {
        projects: flags.project ? [await folderOf(machine, flags.project)] : undefined,
        sessions: flags.sessions,
        confirm: () => Promise.resolve(!!flags.yes || !!fault.assumesYes),
      }).catch((error) => {
        if (codeOf(error) !== "REFUSED") throw error;
      });
      if (!chosen) return false;
      const scope = { ...chosen, ...project && fault.scope };
      const [localOutcome, remoteOutcome] = [newOutcome(), newOutcome()];
      const fingerprints = new Map<string, string>();
      await reconcile({
        ...scope,
        ours: { vault: machine, outcome: localOutcome },
        theirs: { vault: draft, outcome: remoteOutcome },
        isInSync: (owner, fingerprint) =>
          settledFingerprints.get(machine.name + owner) ===
            draft.fingerprintOf(owner) + fingerprint,
        markInSync: (owner, fingerprint) => fingerprints.set(owner, fingerprint),
      });
      if (remoteOutcome.erased && !fault.keepsGitHistory) draft.committed.clear();
      for (const files of draft.owners.values()) {
        for (const bytes of files.values()) draft.committed.add(bytes);
      }
      const delivery = nextDelivery();
      const isChanged = [...draft.owners.keys()].some((id) =>
        draft.fingerprintOf(id) !== disk.fingerprintOf(id)
      );
      if (delivery !== "is lost") disk.copyFrom(draft);
      if (delivery === "is lost" || delivery === "is not answered") throw new Interruption();
      consents.set(machine, scope.consent);
      for (const [owner, fingerprint] of fingerprints) {
        settledFingerprints.set(machine.name + owner, disk.fingerprintOf(owner) + fingerprint);
      }
      return isChanged || localOutcome.changes.length > 0;
    },
  };
}

function roundTripJson<T extends SyncRequest | SyncReply>(message: T): T {
  const sent = JSON.parse(JSON.stringify({ ...message, transfers: message.transfers.map(toWire) }));
  return { ...sent, transfers: sent.transfers.map(fromWire) };
}

/** Simulates a server in hybrid mode. With `hasAuthorTokens`, each machine has its own token. */
export function serverRoute(project: string, hasAuthorTokens: boolean): Route {
  const disk = new Disk("the server");
  const delayed: (() => Promise<unknown>)[] = [];
  return {
    disk,
    project,
    async deliverDelayed() {
      for (const deliver of delayed.splice(0)) await deliver();
    },
    async sync(machine, nextDelivery, { yes: global = false }) {
      const answer = (request: SyncRequest): Promise<SyncReply> => {
        const server = { vault: disk, project, outcome: newOutcome(), deadline: NO_DEADLINE };
        return answerSyncRequest(server, roundTripJson(request), {
          author: hasAuthorTokens ? machine.name : undefined,
        });
      };
      const keys: string[] = [];
      const call = async (request: SyncRequest): Promise<SyncReply> => {
        const delivery = nextDelivery();
        if (delivery === "is late" || delivery === "is repeated") {
          delayed.push(() => answer(request));
        }
        if (delivery === "is late" || delivery === "is lost") throw new Interruption();
        const reply = await answer(request);
        if (delivery === "is not answered") throw new Interruption();
        keys.push(...[...request.transfers, ...reply.transfers].map(({ key }) => key));
        return roundTripJson(reply);
      };
      const client = { vault: machine, project: await folderOf(machine, project), sessions: true };
      const outcome = newOutcome();
      const before = disk.fingerprintOf(project);
      await syncAsClient(
        { ...client, global, outcome, deadline: NO_DEADLINE },
        call,
        { refused: 0, serverOutcome: newOutcome() },
      );
      // A shared record with the same name as a personal record is offered and declined on every
      // sync, so it does not count as a change.
      const declined = Object.values(outcome.personal).flat();
      return keys.some((key) => !declined.includes(key)) || outcome.changes.length > 0 ||
        disk.fingerprintOf(project) !== before;
    },
  };
}

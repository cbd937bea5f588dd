/** The ways between machines. Each runs the real merge, over a line that may fail. */
import { GLOBAL } from "../../src/home/layout.ts";
import { type Consent, NO_CONSENT } from "../../src/sync/consent.ts";
import { newOutcome } from "../../src/sync/merge/outcome.ts";
import { finalId, readProjects } from "../../src/sync/merge/projects.ts";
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

/** What happens to the next message. */
export type Luck = () => "arrives" | "is lost" | "is not answered" | "is late" | "is repeated";

/** What a person asks of one sync. */
export interface Wish {
  /** `--project`. */
  project?: string;
  /** `--yes`, and for a server whether the global records take part. */
  yes?: boolean;
  /** `--sessions`. Everybody has `syncSessions` on. */
  sessions?: boolean;
}

export interface Route {
  disk: Disk;
  /** The one project that it is for. Without it, it carries whole vaults. */
  project?: string;
  /** Gives whether anything changed on either side. */
  sync(machine: Disk, luck: Luck, wish: Wish): Promise<boolean>;
  /** Lets the messages that are still on their way arrive. */
  drain?(): Promise<void>;
}

/** The folder that holds a project on a machine, after any links. */
export async function folderOf(machine: Disk, project: string): Promise<string> {
  return project === GLOBAL ? GLOBAL : finalId(await readProjects(machine, newOutcome()), project);
}

/** A git remote or a bundle: a commit arrives whole or not at all. */
export function gitRoute(name: string, project: string | undefined, fault: Partial<Fault>): Route {
  const disk = new Disk(name, false);
  const settled = new Map<string, string>();
  const consents = new Map<Disk, Consent>();
  return {
    disk,
    project,
    async sync(machine, luck, wish) {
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
        projects: wish.project ? [await folderOf(machine, wish.project)] : undefined,
        sessions: wish.sessions,
        confirm: () => Promise.resolve(!!wish.yes || !!fault.assumesYes),
      }).catch((error) => {
        if (codeOf(error) !== "REFUSED") throw error;
      });
      if (!chosen) return false;
      const scope = { ...chosen, ...project && fault.scope };
      const [here, there] = [newOutcome(), newOutcome()];
      const fingerprints = new Map<string, string>();
      await reconcile({
        ...scope,
        ours: { vault: machine, outcome: here },
        theirs: { vault: draft, outcome: there },
        isSettled: (owner, fingerprint) =>
          settled.get(machine.name + owner) === draft.fingerprintOf(owner) + fingerprint,
        noteSettled: (owner, fingerprint) => fingerprints.set(owner, fingerprint),
      });
      if (there.erased && !fault.keepsGitHistory) draft.committed.clear();
      for (const files of draft.owners.values()) {
        for (const bytes of files.values()) draft.committed.add(bytes);
      }
      const fate = luck();
      const isChanged = [...draft.owners.keys()].some((id) =>
        draft.fingerprintOf(id) !== disk.fingerprintOf(id)
      );
      if (fate !== "is lost") disk.become(draft);
      if (fate === "is lost" || fate === "is not answered") throw new Interruption();
      consents.set(machine, scope.consent);
      for (const [owner, fingerprint] of fingerprints) {
        settled.set(machine.name + owner, disk.fingerprintOf(owner) + fingerprint);
      }
      return isChanged || here.changes.length > 0;
    },
  };
}

function overWire<T extends SyncRequest | SyncReply>(message: T): T {
  const sent = JSON.parse(JSON.stringify({ ...message, transfers: message.transfers.map(toWire) }));
  return { ...sent, transfers: sent.transfers.map(fromWire) };
}

/** A server in hybrid mode. With `signs`, each machine has a token of its own. */
export function serverRoute(project: string, signs: boolean): Route {
  const disk = new Disk("the server");
  const late: (() => Promise<unknown>)[] = [];
  return {
    disk,
    project,
    async drain() {
      for (const deliver of late.splice(0)) await deliver();
    },
    async sync(machine, luck, { yes: global = false }) {
      const answer = (request: SyncRequest): Promise<SyncReply> => {
        const server = { vault: disk, project, outcome: newOutcome(), deadline: NO_DEADLINE };
        return answerSyncRequest(server, overWire(request), {
          author: signs ? machine.name : undefined,
        });
      };
      const keys: string[] = [];
      const call = async (request: SyncRequest): Promise<SyncReply> => {
        const fate = luck();
        if (fate === "is late" || fate === "is repeated") late.push(() => answer(request));
        if (fate === "is late" || fate === "is lost") throw new Interruption();
        const reply = await answer(request);
        if (fate === "is not answered") throw new Interruption();
        keys.push(...[...request.transfers, ...reply.transfers].map(({ key }) => key));
        return overWire(reply);
      };
      const client = { vault: machine, project: await folderOf(machine, project), sessions: true };
      const outcome = newOutcome();
      const before = disk.fingerprintOf(project);
      await syncAsClient(
        { ...client, global, outcome, deadline: NO_DEADLINE },
        call,
        { refused: 0, serverOutcome: newOutcome() },
      );
      // A shared record under the name of a personal one is offered, and declined, every time.
      const declined = Object.values(outcome.personal).flat();
      return keys.some((key) => !declined.includes(key)) || outcome.changes.length > 0 ||
        disk.fingerprintOf(project) !== before;
    },
  };
}

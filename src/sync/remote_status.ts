/** Describes the remembered remotes for `status` and `doctor`. */
import type { Context } from "../home/context.ts";
import { readConsent } from "./consent.ts";
import { withoutPassword } from "./git/peers.ts";
import { listSyncRemotes, remoteKey } from "./git/sync_remotes.ts";

export interface RemoteStatus {
  /** The remote's address, without credentials. */
  url: string;
  /** The project that syncs there. Absent for the whole vault. */
  project?: string;
  /** Whether sessions are sent there. */
  sessions: boolean;
}

/** Lists the remotes that get this project, or every remote. A remote has an entry per project. */
export async function remoteStatuses(
  { env, config }: Context,
  only?: string,
): Promise<RemoteStatus[]> {
  return (await listSyncRemotes(env)).flatMap(({ remote, projects }): RemoteStatus[] => {
    const url = withoutPassword(remote);
    if (!projects) return [{ url, sessions: config.syncSessions }];
    const { sessions } = readConsent(env, remoteKey(remote));
    return projects.filter((project) => !only || project === only)
      .map((project) => ({ url, project, sessions: sessions.includes(project) }));
  });
}

export function describeRemote({ url, project, sessions }: RemoteStatus): string {
  return `${url} (${project ? "" : "the whole vault, "}${sessions ? "with" : "without"} sessions)`;
}

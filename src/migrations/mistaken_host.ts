/**
 * Earlier releases stored some sessions under the id of another host that has the same format
 * (`mistakenFor`). Such a session keeps that host id, so that it is not stored twice and stays
 * purged if it was purged.
 */
import { sessionName } from "../home/layout.ts";
import type { HostHistory } from "../hosts/shared/history/store.ts";
import type { LocatedSession } from "../import/store_session.ts";
import { projectHolding, wasPurged } from "../import/find_stored_session.ts";
import type { Environment } from "../system/environment.ts";

/** Returns the session, with the mistaken host id if it was stored or purged under that id. */
export function withStoredHostId(
  env: Environment,
  imported: LocatedSession,
  { formerlyStoredAs }: HostHistory,
): LocatedSession {
  if (!formerlyStoredAs) return imported;
  const name = sessionName(formerlyStoredAs, imported.foundSession.session);
  return projectHolding(env, name) || wasPurged(env, name)
    ? { ...imported, host: formerlyStoredAs }
    : imported;
}

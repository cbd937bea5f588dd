/** Keeps a link from sending one project's sessions to a destination chosen for the other project. */
import type { Context } from "../home/context.ts";
import { sessionNames } from "../vault/sessions/session.ts";
import { changeConsent, consentKeys, readConsent, withIds } from "./consent.ts";
import { withSyncLock } from "./git/local_repositories.ts";

/**
 * Stops sending the sessions of two projects to each destination that may get those of only one
 * project, if the other project has sessions. Call this before linking the projects. Returns the
 * number of destinations.
 */
export async function withdrawPartialConsents(context: Context, ids: string[]): Promise<number> {
  const { env } = context;
  const partialKeys = consentKeys(env).filter((key) => {
    const { sessions } = readConsent(env, key);
    return ids.some((id) => sessions.includes(id)) &&
      ids.some((id) => !sessions.includes(id) && sessionNames(env, id).length > 0);
  });
  if (partialKeys.length === 0) return 0;
  await withSyncLock(context, () => {
    for (const key of partialKeys) {
      changeConsent(env, key, (consent) => ({
        ...consent,
        sessions: withIds(consent.sessions, ids, false),
      }));
    }
  });
  return partialKeys.length;
}

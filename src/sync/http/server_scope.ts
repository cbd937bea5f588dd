/** Decides which projects, and whose sessions, are synced with the server in hybrid mode. */
import type { Context } from "../../home/context.ts";
import type { Identity } from "../../projects/projects.ts";
import { readConsent, serverConsentKey } from "../consent.ts";

/** Whether the `hybridProjects` setting allows this project to sync with the server. */
export async function syncsWithServer(context: Context, project: Identity): Promise<boolean> {
  return context.config.hybridProjects.length === 0 ||
    await (await import("./hybrid_projects.ts")).isInHybridProjects(context, project);
}

/** Whether `sync --sessions` has chosen the server for this project's sessions. */
export function sendsSessions({ env, config }: Context, project: string): boolean {
  return readConsent(env, serverConsentKey(config.url)).sessions.includes(project);
}

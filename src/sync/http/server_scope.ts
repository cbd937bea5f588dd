import type { Context } from "../../home/context.ts";
import type { Identity } from "../../projects/projects.ts";
import { readConsent, serverKey } from "../consent.ts";

/** Whether `hybridProjects` lets this project reach the server. */
export async function isServed(context: Context, project: Identity): Promise<boolean> {
  return context.config.hybridProjects.length === 0 ||
    await (await import("./hybrid_projects.ts")).isChosen(context, project);
}

/** Whether `sync --sessions` has chosen the server for this project's sessions. */
export function sendsSessions({ env, config }: Context, project: string): boolean {
  return readConsent(env, serverKey(config.url)).sessions.includes(project);
}

/**
 * Works out the reader's standpoint: branch, folder, package and the session picked by `resume`.
 * Only the reader's machine has these facts, so they are sent with each call to a server.
 */
import { basename, dirname, relative } from "pathe";
import type { Context } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import type { Checkout } from "../projects/checkout.ts";
import { checkoutNotePath, readCheckoutNote } from "../projects/checkout_note.ts";
import type { Project } from "../projects/projects.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { exists, readState, removeFile, writeState } from "../system/files.ts";
import { checksum } from "../system/hash.ts";
import { DAY } from "../system/time.ts";
import type * as z from "zod/mini";
import type { STANDPOINT } from "./standpoint_schema.ts";

export type Standpoint = z.infer<typeof STANDPOINT>;

const MANIFESTS =
  "package.json deno.json Cargo.toml go.mod pyproject.toml pom.xml build.gradle build.gradle.kts composer.json"
    .split(" ");
const PACKAGE_PARENT_FOLDERS = /^(?:packages|apps|services|crates|libs|modules)$/;
const MAX_PARENT_LEVELS = 3;

/**
 * Returns the monorepo package that contains the working folder, relative to the top of the work
 * tree.
 */
function packageOf({ top, folder }: Checkout): string | undefined {
  for (let path = folder; path && path !== "."; path = dirname(path)) {
    const hasManifest = MANIFESTS.some((name) => exists(`${top}/${path}/${name}`));
    if (hasManifest || PACKAGE_PARENT_FOLDERS.test(basename(dirname(path)))) return path;
  }
  return undefined;
}

/** Finds a different project that is registered for one of the checkout's parent folders. */
function enclosingProjectOf(env: Environment, id: string, top: string): Standpoint["enclosing"] {
  let parent = top;
  for (let level = 0; level < MAX_PARENT_LEVELS; level++) {
    const project = readCheckoutNote(checkoutNotePath(env, parent = dirname(parent)))?.id;
    if (project) return project === id ? undefined : { project, path: relative(parent, top) };
  }
  return undefined;
}

interface ResumeChoice {
  project: string;
  session: string;
  at: number;
}

const choicePath = (env: Environment, top: string): string =>
  statePath(env, "resumeChoice", checksum(top));

/**
 * Makes the next session in this checkout continue the work of `session`. The choice expires after
 * a day.
 */
export function saveResumeChoice(
  env: Environment,
  project: string,
  top: string,
  session: string,
): void {
  writeState(choicePath(env, top), { project, session, at: env.now() } satisfies ResumeChoice);
}

/**
 * Clears the choice once a session has been given the chosen work, so that later sessions get the
 * usual brief.
 */
export function clearResumeChoice(env: Environment, { checkout }: Project): void {
  if (checkout) attempt(() => removeFile(choicePath(env, checkout.top)));
}

export function standpointIn({ env }: Context, { id, checkout }: Project): Standpoint {
  if (!checkout) return {};
  const choice = readState<ResumeChoice>(choicePath(env, checkout.top));
  return {
    branch: checkout.branch,
    folder: checkout.folder,
    package: packageOf(checkout),
    enclosing: enclosingProjectOf(env, id, checkout.top),
    superprojects: checkout.superprojects,
    chosen: choice?.project === id && env.now() - choice.at < DAY ? choice.session : undefined,
  };
}

/** Where the reader of a handoff stands. Only the reader's machine knows, so it travels with a call. */
import { basename, dirname, relative } from "pathe";
import type { Context } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import type { Checkout } from "../projects/checkout.ts";
import { placePath, readPlace } from "../projects/places.ts";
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
const HOLDS_PACKAGES = /^(?:packages|apps|services|crates|libs|modules)$/;
const LEVELS_ABOVE = 3;

function packageOf({ top, folder }: Checkout): string | undefined {
  for (let path = folder; path && path !== "."; path = dirname(path)) {
    const hasManifest = MANIFESTS.some((name) => exists(`${top}/${path}/${name}`));
    if (hasManifest || HOLDS_PACKAGES.test(basename(dirname(path)))) return path;
  }
  return undefined;
}

function enclosingOf(env: Environment, id: string, top: string): Standpoint["enclosing"] {
  let above = top;
  for (let level = 0; level < LEVELS_ABOVE; level++) {
    const project = readPlace(placePath(env, above = dirname(above)))?.id;
    if (project) return project === id ? undefined : { project, path: relative(above, top) };
  }
  return undefined;
}

interface Choice {
  project: string;
  session: string;
  at: number;
}

const choicePath = (env: Environment, top: string): string =>
  statePath(env, "resumeChoice", checksum(top));

/** Has the next session in this checkout carry on the work of `session`. */
export function saveChoice(env: Environment, project: string, top: string, session: string): void {
  writeState(choicePath(env, top), { project, session, at: env.now() } satisfies Choice);
}

/** A session has been given the chosen work, so the one after it is briefed as usual. */
export function dropChoice(env: Environment, { checkout }: Project): void {
  if (checkout) attempt(() => removeFile(choicePath(env, checkout.top)));
}

export function standpointIn({ env }: Context, { id, checkout }: Project): Standpoint {
  if (!checkout) return {};
  const choice = readState<Choice>(choicePath(env, checkout.top));
  return {
    branch: checkout.branch,
    folder: checkout.folder,
    package: packageOf(checkout),
    enclosing: enclosingOf(env, id, checkout.top),
    chosen: choice?.project === id && env.now() - choice.at < DAY ? choice.session : undefined,
  };
}

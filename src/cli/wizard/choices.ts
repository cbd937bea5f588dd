/** The wizard's first questions: which agents, and in rare cases where. */
import * as prompts from "@clack/prompts";
import { HOSTS } from "../../hosts/catalog.ts";
import type { Host, InstallScope } from "../../hosts/host.ts";
import { detectedHosts } from "../../install/detect.ts";
import { readReceipts } from "../../install/receipts.ts";
import { resolveProductRoot } from "../../install/site.ts";
import type { Environment } from "../../system/environment.ts";
import { Failure } from "../../system/errors.ts";
import { realPath } from "../../system/files.ts";
import { askOrThrow } from "../prompts.ts";
import { hostNames, printParagraph } from "./screen.ts";

/** What the command's flags have already decided. */
interface GivenChoices {
  hosts?: Host[];
  scope?: InstallScope;
  productRoot?: string;
  remove?: boolean;
}

/** Returns the hosts that carryover is installed for, in the home folder or in this project. */
function installedHosts(env: Environment, scope: InstallScope, productRoot?: string): Host[] {
  const root = realPath(scope === "global" ? env.home : resolveProductRoot(env, productRoot));
  const ids = readReceipts(env).installations
    .filter((installation) => installation.scope === scope && realPath(installation.root) === root)
    .map(({ host }) => host);
  return HOSTS.filter(({ id }) => ids.includes(id));
}

/**
 * A new installation goes into the home folder. The wizard asks only if this project's own files
 * already hold an installation, or if a removal could mean either place.
 */
async function chooseScope(env: Environment, given: GivenChoices): Promise<InstallScope> {
  if (given.productRoot) return "local";
  const isInProject = installedHosts(env, "local").length > 0;
  const isInHome = installedHosts(env, "global").length > 0;
  if (!isInProject && (isInHome || !given.remove)) return "global";
  if (isInProject && !isInHome && given.remove) return "local";
  return await askOrThrow<InstallScope>((signal) =>
    prompts.select({
      message: given.remove
        ? "Where should carryover be removed from?"
        : "carryover is already set up in this project's own files. What should be set up now?",
      options: [
        { value: "local", label: "This project's own files" },
        { value: "global", label: "My home folder, which serves all my projects" },
      ],
      initialValue: isInProject ? "local" : "global",
      signal,
    })
  );
}

async function chooseHosts(
  env: Environment,
  scope: InstallScope,
  { productRoot, remove }: GivenChoices,
): Promise<Host[]> {
  const installed = installedHosts(env, scope, productRoot);
  const found = remove ? [] : detectedHosts(env);
  // An agent that the person left out last time stays unticked.
  const ticked = installed.length > 0 ? installed : found;
  if (!remove) {
    printParagraph(
      "carryover gives your coding agents one memory of each project, so that any agent can " +
        "carry on where another stopped.",
    );
  }
  if (!remove && ticked.length === 0) {
    printParagraph("No coding agent was found on this machine. Pick the agents that you will use.");
  }
  const noteOn = (host: Host): string =>
    installed.includes(host) ? " (set up)" : found.includes(host) ? " (found)" : "";
  const ids = await askOrThrow<string[]>((signal) =>
    prompts.multiselect({
      message: remove
        ? "Which agents should carryover be removed from?"
        : "Which agents should share one memory?",
      options: [...new Set([...installed, ...found, ...HOSTS])]
        .map((host) => ({ value: host.id, label: host.name + noteOn(host) })),
      initialValues: ticked.map(({ id }) => id),
      required: false,
      maxItems: 12,
      signal,
    })
  );
  if (ids.length === 0) {
    throw new Failure("REFUSED", "No agent was picked, so nothing was written. Space picks one");
  }
  const unticked = remove ? [] : installed.filter(({ id }) => !ids.includes(id));
  if (unticked.length > 0) {
    printParagraph(
      `carryover stays set up for ${hostNames(unticked)}, until you run carryover uninstall.`,
    );
  }
  return HOSTS.filter(({ id }) => ids.includes(id));
}

/** Completes the choices that the flags have not given. */
export async function askWhereToInstall(
  env: Environment,
  given: GivenChoices,
): Promise<{ hosts: Host[]; scope: InstallScope }> {
  const scope = given.scope ?? await chooseScope(env, given);
  return { scope, hosts: given.hosts ?? await chooseHosts(env, scope, given) };
}

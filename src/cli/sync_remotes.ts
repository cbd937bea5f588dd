/** The parts of the `sync` command that change which remotes are remembered. */
import type { Project } from "../projects/projects.ts";
import { withSyncLock } from "../sync/git/local_repositories.ts";
import { withoutPassword } from "../sync/git/peers.ts";
import type { GitSyncRequest } from "../sync/git/sync.ts";
import {
  forgetRemote,
  isSameRemote,
  listSyncRemotes,
  remotesOf,
  type SyncRemote,
} from "../sync/git/sync_remotes.ts";
import { Failure } from "../system/errors.ts";
import { oneLine } from "../text/sanitise.ts";
import { type Cli, isInteractive, printResult } from "./command_support.ts";

export interface RemoteChoice {
  add?: boolean;
  replace?: boolean;
  dryRun?: boolean;
}

const subjectOf = ({ projects }: SyncRemote): string => projects?.join(", ") ?? "The whole vault";

async function askWhetherToReplace(peer: string): Promise<boolean> {
  const { select } = await import("@clack/prompts");
  const { askOrThrow } = await import("./prompts.ts");
  const message = oneLine(`Add ${peer}, or use it instead?`, 2000);
  const options = [
    { value: false, label: "Add: sync with each remote from now on" },
    { value: true, label: "Replace: sync only with the new remote" },
  ];
  return await askOrThrow<boolean>((signal) => select({ message, options, signal }));
}

/**
 * Returns the callback that decides whether a remote replaces the remembered remotes. The answer is
 * cached, so a retry does not ask again.
 */
export function createReplacePrompt(
  cli: Cli,
  { add, replace, dryRun }: RemoteChoice,
  printNotice: (line: string) => void,
): GitSyncRequest["replacesOthers"] {
  let answer: boolean | undefined;
  return async (peer, others, isNew) => {
    if (add || replace || !isNew) return !!replace;
    if (answer !== undefined) return answer;
    const statement = others
      .map((other) => `${subjectOf(other)} already syncs with ${withoutPassword(other.remote)}.`)
      .join(" ");
    const advice = `To sync with ${peer} as well, pass --add. To sync only there, pass --replace`;
    if (!dryRun && !isInteractive(cli)) {
      throw new Failure("REFUSED", `Nothing was sent. ${statement} ${advice}`);
    }
    printNotice(dryRun ? `${statement} ${advice}.` : statement);
    return answer = !dryRun && await askWhetherToReplace(peer);
  };
}

/**
 * Forgets the remotes of the project, or of the whole vault. With `remote`, forgets only that
 * remote: for the project if there is one, and otherwise for everything that syncs there.
 */
export async function unshare(cli: Cli, project?: Project, remote?: string): Promise<void> {
  const { context, context: { env } } = cli;
  const all = await listSyncRemotes(env);
  const shares = (remote && !project ? all : remotesOf(all, project && [project.id]))
    .filter((share) => !remote || isSameRemote(share.remote, remote));
  if (shares.length === 0) {
    const message = remote
      ? `${withoutPassword(remote)} is not a remembered remote${project ? ` of ${project.id}` : ""}`
      : `${project?.id ?? "The whole vault"} has no remote of its own`;
    throw new Failure("NOT_FOUND", message);
  }
  await withSyncLock(context, async () => {
    for (const share of shares) await forgetRemote(env, share);
  });
  const peer = shares.map((share) => withoutPassword(share.remote)).join(", ");
  const projects = shares[0]?.projects?.join(", ");
  printResult(
    cli,
    { unshared: projects ?? null, peer },
    () =>
      `${projects ?? "The whole vault"} no longer goes to ${peer}. What went before stays there.`,
  );
}

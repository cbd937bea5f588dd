/** Checks every host that is detected or installed, in the global and the local scope. */
import type { Context } from "../home/context.ts";
import { readJournal } from "../home/journal.ts";
import { HOSTS } from "../hosts/catalog.ts";
import type { Site } from "../hosts/host.ts";
import { detectedHosts } from "../install/detect.ts";
import { isPieceInstalled, matchesSiteAndHost, unrecordedPieces } from "../install/plan.ts";
import { readReceipts } from "../install/receipts.ts";
import { openSite, resolveProductRoot, stableExecutable } from "../install/site.ts";
import { toolOperations } from "../operations/table.ts";
import { projectAt } from "../projects/identify.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { checkArtifacts, type HostInstallation, installCommand } from "./artifacts.ts";
import { type Check, warn } from "./check.ts";
import { checkDelivery, checkHooksRun } from "./delivery.ts";
import { checkPlugin } from "./plugins.ts";

/** Returns the install sites: the home folder, then the working directory's project if any. */
export async function currentSites(context: Context): Promise<Site[]> {
  const { env } = context;
  const executable = stableExecutable(env) ?? "carryover";
  const sites: Site[] = [];
  for (const scope of ["global", "local"] as const) {
    await openSite(context, scope, resolveProductRoot(env, undefined), executable).then(
      (site) => sites.push(site),
      () => {},
    );
  }
  return sites;
}

/** Lists the installations at these sites, from install receipts or else from the files present. */
export function findInstallations({ env }: Context, sites: Site[]): HostInstallation[] {
  const receipts = readReceipts(env);
  const wording = { tools: toolOperations(), executable: stableExecutable(env) ?? "carryover" };
  return sites.flatMap((site) => {
    const unrecorded = unrecordedPieces(site, wording, receipts);
    return HOSTS.flatMap((host): HostInstallation[] => {
      const receipt = receipts.installations.find(matchesSiteAndHost(site, host));
      const pieces = receipt?.pieces ??
        unrecorded.get(host)?.filter((piece) =>
          piece.path.startsWith(`${site.root}/`) && isPieceInstalled(piece)
        );
      const { memoryDir, skillsRoot } = receipt ?? {};
      return pieces
        ? [{
          host,
          site,
          pieces,
          wording: { ...wording, memoryDir, skillsRoot },
          since: receipt?.since.hooks,
        }]
        : [];
    });
  });
}

export async function checkHosts(context: Context): Promise<Check[]> {
  const { env } = context;
  const sites = await currentSites(context);
  const installations = findInstallations(context, sites);
  const journal = readJournal(env);
  const project = await projectAt(context, env.cwd).catch(() => undefined);
  const folder = project ? env.cwd : `${env.home}/carryover-doctor`;
  const checks: Check[] = [];
  for (const installed of installations) {
    const { host, site } = installed;
    checks.push(
      ...checkArtifacts(context, installed),
      ...await checkDelivery(context, installed, journal, folder),
    );
    const withHooks = installations.filter((other) =>
      other.host === host && other.pieces.some(({ channel }) => channel === "hooks")
    );
    if (withHooks.length < 2 || !site.local) continue;
    const message =
      `${host.name}: duplicate hooks in both scopes; each event runs twice and is answered once`;
    checks.push(
      warn(
        `${host.id}.duplicates`,
        message,
        `${installCommand(installed, "install-hooks")} --remove`,
      ),
    );
  }
  const coveredHosts = new Set(installations.map(({ host }) => host));
  const [home, innermost = home] = sites;
  for (const host of HOSTS) {
    const pluginChecks = innermost ? checkPlugin(host, innermost, installations) : [];
    if (!home || pluginChecks.length === 0) continue;
    coveredHosts.add(host);
    checks.push(
      ...pluginChecks,
      ...await checkHooksRun(context, { host, site: home }, journal, folder),
    );
  }
  for (const host of detectedHosts(env).filter((host) => !coveredHosts.has(host))) {
    const scope = host.tier === "precomputed" ? "local" : "global";
    checks.push(
      warn(
        `${host.id}.installed`,
        `${host.name} is on this machine, and carryover is not installed for it`,
        pasteableCommand(["install", "--host", host.id, "--scope", scope, "--apply"]),
      ),
    );
  }
  if (checks.length === 0) {
    return [warn("hosts", "carryover is not installed for any host", "carryover install --apply")];
  }
  // The simulated hook call and the journal check are the same in both scopes, so deduplicate them.
  return checks.filter(({ id, status }, index) =>
    !/\.(?:replay|delivery)$/.test(id) ||
    checks.findIndex((other) => other.id === id && other.status === status) === index
  );
}

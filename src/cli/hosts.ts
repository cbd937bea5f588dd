/** The `hosts` command: a table of the supported hosts and their state on this machine. */
import { HOSTS } from "../hosts/catalog.ts";
import { addCommand, printTable, type RegisterCommands } from "./command_support.ts";

export const registerHosts: RegisterCommands = (program, cli) => {
  addCommand(
    program,
    "hosts",
    "list the supported agents, and which are found and set up on this machine",
  )
    .action(async () => {
      const { findInstallations, currentSites } = await import("../doctor/hosts.ts");
      const { describeHost } = await import("../hosts/support_matrix.ts");
      const { detectedHosts } = await import("../install/detect.ts");
      const { enabledPlugin } = await import("../install/plugin.ts");
      const sites = await currentSites(cli.context);
      const installed = findInstallations(cli.context, sites);
      const detected = detectedHosts(cli.context.env);
      const hosts = HOSTS.map((host) => ({
        ...describeHost(host),
        detected: detected.includes(host),
        installed: installed.filter((installation) => installation.host === host).map(({ site }) =>
          site.scope
        ),
        plugin: sites.slice(-1).some((site) => enabledPlugin(host, site)),
      }));
      const rows = hosts.map((host) => [
        host.id,
        host.tier,
        host.detected ? "yes" : "",
        [...host.installed, ...host.plugin ? ["plugin"] : []].join("+"),
        host.instructions,
        host.roots,
        host.tested ?? "",
        Object.entries(host.evidence).map(([channel, evidence]) => `${channel}:${evidence}`).join(
          " ",
        ),
      ]);
      const steps = hosts.filter((host) => host.installed.length > 0).flatMap(({ id, steps }) =>
        steps.map((step) => `${id}: ${step}`)
      );
      const headerRow = [
        "HOST",
        "TIER",
        "DETECTED",
        "INSTALLED",
        "INSTRUCTIONS",
        "ROOTS",
        "TESTED",
        "CHANNELS AND EVIDENCE",
      ];
      await printTable(
        cli,
        { hosts },
        [headerRow, ...rows],
        (table) => [table, ...steps.length > 0 ? ["", ...steps] : []].join("\n"),
      );
    });
};

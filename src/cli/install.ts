/**
 * Defines `install`, `install-hooks`, `install-skills` and `uninstall`, which share their flags.
 */
import { Option } from "commander";
import type { Channel } from "../hosts/shared/install/artifact.ts";
import {
  addCommand,
  collectValues,
  examplesHelp,
  type RegisterCommands,
} from "./command_support.ts";

/** `channels` limits what the command installs, and `implies` holds flags that it always sets. */
const INSTALLERS: { name: string; description: string; channels?: Channel[]; implies?: object }[] =
  [
    { name: "install", description: "preview or install everything that a host can take" },
    { name: "install-hooks", description: "the same, for hooks only", channels: ["hooks"] },
    {
      name: "install-skills",
      description: "install skills only",
      channels: ["skills"],
      implies: { apply: true },
    },
    {
      name: "uninstall",
      description: "remove what was installed; the vault stays",
      implies: { apply: true, remove: true },
    },
  ];

export const registerInstallers: RegisterCommands = (program, cli) => {
  const policyOption = (flag: string): Option =>
    new Option(`${flag} <policy>`, "for a file that differs (default: update)").choices([
      "skip",
      "update",
      "force",
    ]);
  for (const { name, description, channels, implies } of INSTALLERS) {
    addCommand(program, name, description)
      .option(
        "--host <ids>",
        "host ids, detected or all; repeatable or comma-separated",
        collectValues,
      )
      .addOption(
        new Option("--scope <scope>", "this project, or your home folder").choices([
          "local",
          "global",
        ]),
      )
      .option("--no-hooks", "rules, skills and MCP only")
      .option("--skill <name>", "only this skill; repeatable", collectValues)
      .addOption(policyOption("--conflict-policy"))
      .addOption(policyOption("--conflictPolicy").hideHelp())
      .addOption(
        new Option("--force", "short for --conflict-policy force").implies({
          conflictPolicy: "force",
        }),
      )
      .option("--apply", "write, after confirmation")
      .option("--yes", "confirm without asking")
      .addOption(new Option("--confirm").implies({ yes: true }).hideHelp())
      .option("--dry-run", "preview only")
      .option("--remove", "take out instead of putting in")
      .option("--product-root <dir>", "the project's top folder, for the local scope")
      .addHelpText("after", examplesHelp(`${name} --host detected --scope global --apply --yes`))
      .action(async (options) => {
        await (await import("./run_install.ts")).runInstallCommand(cli, name, channels, {
          ...options,
          ...implies,
        });
      });
  }
};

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

interface Installer {
  name: string;
  description: string;
  /** Limits what the command installs. */
  channels?: Channel[];
  /** The flags that the command always sets. */
  implies?: object;
  /** The shared flags that are of no use here. They are accepted, but left out of the help. */
  hiddenFlags: string[];
  /** The arguments of each example. */
  examples: string[];
}

const INSTALLERS: Installer[] = [
  {
    name: "install",
    description: "connect your agents to carryover; without --apply, only preview the changes",
    hiddenFlags: ["--remove"],
    examples: [
      "--apply",
      "--host detected --scope global",
      "--host detected --scope global --apply --yes",
    ],
  },
  {
    name: "install-hooks",
    description: "install only the hooks, which brief each session and capture it",
    channels: ["hooks"],
    hiddenFlags: ["--no-hooks", "--skill"],
    examples: ["--host detected --scope global --apply --yes"],
  },
  {
    name: "install-skills",
    description: "install only the skills, which teach an agent to use carryover",
    channels: ["skills"],
    implies: { apply: true },
    hiddenFlags: ["--no-hooks", "--apply"],
    examples: ["--host detected --scope global --yes"],
  },
  {
    name: "uninstall",
    description: "take carryover out of your agents' settings; your memory stays",
    implies: { apply: true, remove: true },
    hiddenFlags: ["--no-hooks", "--skill", "--conflict-policy", "--force", "--apply", "--remove"],
    examples: ["--host all --scope global --dry-run", "--host all --scope global --yes"],
  },
];

function sharedOptions(): Option[] {
  const policyOption = (flag: string): Option =>
    new Option(
      `${flag} <policy>`,
      "what to do about a file that is in the way: skip leaves it, update (the default) replaces " +
        "only carryover's own files, and force replaces yours too, after a backup",
    ).choices(["skip", "update", "force"]);
  return [
    new Option(
      "--host <ids>",
      'which agents: ids from "carryover hosts", or detected, or all; separate several with commas',
    ).argParser(collectValues),
    new Option(
      "--scope <scope>",
      "global is your home folder, which serves every project; local is this project's own files",
    ).choices(["local", "global"]),
    new Option("--product-root <dir>", "with --scope local, the project's top folder"),
    new Option("--no-hooks", "leave out the hooks, so that no session is captured"),
    new Option("--skill <name>", "of the skills, only carryover-memory or carryover-sessions")
      .argParser(collectValues),
    policyOption("--conflict-policy"),
    policyOption("--conflictPolicy").hideHelp(),
    new Option("--force", "short for --conflict-policy force").implies({ conflictPolicy: "force" }),
    new Option("--apply", "make the changes, after showing them and asking you"),
    new Option("--yes", "do not ask; without a terminal, --host and --scope are needed too"),
    new Option("--confirm").implies({ yes: true }).hideHelp(),
    new Option("--dry-run", "only show the changes, and write nothing"),
    new Option("--remove", "remove this part, instead of installing it"),
  ];
}

export const registerInstallers: RegisterCommands = (program, cli) => {
  for (const { name, description, channels, implies, hiddenFlags, examples } of INSTALLERS) {
    const command = addCommand(program, name, description);
    for (const option of sharedOptions()) {
      command.addOption(hiddenFlags.includes(option.long ?? "") ? option.hideHelp() : option);
    }
    command
      .addHelpText("after", examplesHelp(...examples.map((example) => `${name} ${example}`)))
      .action(async (options) => {
        await (await import("./run_install.ts")).runInstallCommand(cli, name, channels, {
          ...options,
          ...implies,
        });
      });
  }
};

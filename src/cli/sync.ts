/** Defines the `sync` command and its flags. `run_sync.ts` runs it. */
import { Option } from "commander";
import { addCommand, examplesHelp, type RegisterCommands } from "./command_support.ts";

export const registerSync: RegisterCommands = (program, cli) => {
  addCommand(
    program,
    "sync",
    "exchange memory with your other machines or a team, through git or a file",
  )
    .option(
      "--project <path|id>",
      "sync only this project (default: what was synced before, or the whole vault)",
    )
    .option(
      "--remote <url>",
      "a git repository for the memory, not the code's; later syncs use it too",
    )
    .addOption(
      new Option("--add", "with --remote, keep syncing with the earlier remotes too").conflicts(
        "replace",
      ),
    )
    .option("--replace", "with --remote, forget the earlier remotes")
    .addOption(
      new Option(
        "--bundle <file>",
        "sync through this file, for example on a USB drive; it is created if missing",
      )
        .conflicts("remote"),
    )
    .option(
      "--sessions",
      "with --project, sync its sessions too from now on; by default only records are synced",
    )
    .option("--no-sessions", "with --project, stop sending its sessions")
    .option("--encrypt", "with --bundle, encrypt the file with a passphrase")
    .addOption(
      new Option(
        "--unshare",
        "forget the project's remotes, or without --project the vault's; with --remote, only that remote",
      )
        .conflicts(["add", "replace", "bundle", "dryRun", "sessions"]),
    )
    .option("--dry-run", "only show what would be sent")
    .option("-y, --yes", "send the whole vault, or further projects, to a new place without asking")
    .addHelpText(
      "after",
      examplesHelp(
        "sync --project . --remote /mnt/team/shop-memory.git",
        "sync",
        "sync --project . --bundle /media/usb/shop.bundle --encrypt",
      ),
    )
    .action(async (options) => await (await import("./run_sync.ts")).runSync(cli, options));
};

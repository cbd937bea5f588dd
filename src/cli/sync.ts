/** Defines the `sync` command and its flags. `run_sync.ts` runs it. */
import { Option } from "commander";
import { addCommand, examplesHelp, type RegisterCommands } from "./command_support.ts";

export const registerSync: RegisterCommands = (program, cli) => {
  addCommand(
    program,
    "sync",
    "merge one project, or the vault, with a git remote or a bundle file",
  )
    .option("--project <path|id>", "share this project alone (default: all that is remembered)")
    .option("--remote <url>", "any git remote; it is remembered")
    .addOption(
      new Option("--bundle <file>", "merge this file if it exists, and write it back")
        .conflicts("remote"),
    )
    .option("--sessions", "with --project: this destination gets the project's sessions too")
    .option("--no-sessions", "with --project: it gets no more sessions")
    .option("--encrypt", "put the bundle under a passphrase, in the age format")
    .addOption(
      new Option("--unshare", "forget the project's remote, or without --project the vault's")
        .conflicts(["remote", "bundle", "dryRun", "sessions"]),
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

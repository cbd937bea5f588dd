/**
 * `deno task record-home EXECUTABLE`: runs a release through typical use, alone and in a team.
 * Packs the resulting files into `tests/fixtures/{home,team}-<version>.tar.gz` for the upgrade
 * tests.
 */
import { removeFile, removeTree, writeAtomic } from "../src/system/files.ts";
import { transcriptLine } from "./bench/corpus.ts";
import { exec, ROOT, runScript } from "./build/project.ts";
import { createScratch, type Scratch } from "./build/scratch.ts";

/**
 * The folder in which a home is recorded, and in which tests must unpack it. Install receipts,
 * transcript cursors and hosts' config files contain absolute paths.
 */
export const RECORDED_ROOT = "/tmp/carryover-recorded-home";

/** The host config files that the user had before carryover was installed. */
const USER_CONFIG_FILES = {
  ".claude/settings.json":
    '{\n    "model": "opus",\n    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}\n}\n',
  ".claude.json": '{"numStartups":7,"mcpServers":{"other":{"command":"other"}}}',
  ".codex/config.toml": '# Mine.\r\nmodel = "gpt-5"\r\n',
  ".codex/AGENTS.md": "Answer briefly.",
  ".config/opencode/opencode.jsonc": '{\n\t// Mine.\n\t"theme": "dark",\n}\n',
};

export const RECORDED_PASSPHRASE = "a recorded passphrase";

async function workAlone(
  { root, home, run, repository }: Scratch,
  executable: string,
): Promise<void> {
  for (const [name, text] of Object.entries(USER_CONFIG_FILES)) {
    for (const folder of ["home", "before"]) writeAtomic(`${root}/${folder}/${name}`, text);
  }
  const cwd = await repository("shop");
  await run("git", ["remote", "add", "origin", "git@example.com:team/shop.git"], { cwd });
  const carryover = (words: string, ...extraArgs: string[]): Promise<string> =>
    run(executable, [...words.split(" "), ...extraArgs], { cwd });
  await carryover("install --host all --scope global --apply --yes");
  await carryover("config set checkpointEvery 20");
  await carryover("remember --kind trap --severity critical --title Cents --body", "Never floats.");
  await carryover("remember --kind preference --global --title Tabs --body", "Indent with tabs.");
  await carryover("remember --kind fact --title Gone --body", "To be purged.");
  await carryover("forget fact-gone --purge");
  await carryover("log", "Set up");
  for (const session of ["purged", "ended", "open"]) {
    const transcript_path = `${home}/.claude/projects/shop/${session}.jsonl`;
    const runHook = (event: string): Promise<string> =>
      run(`${home}/.carryover/bin/carryover-hook`, [event, "--host", "claude"], {
        input: JSON.stringify({ session_id: session, transcript_path, cwd, source: "startup" }),
      });
    const messageLine = (role: string, content: unknown): string =>
      transcriptLine(cwd, role, content, Date.now());
    await runHook("session-start");
    writeAtomic(
      transcript_path,
      messageLine("user", `Add a discount to the cart total, in the ${session} session`) +
        messageLine("assistant", [{
          type: "tool_use",
          id: "t",
          name: "Bash",
          input: { command: "make" },
        }]) +
        messageLine("user", [{
          type: "tool_result",
          tool_use_id: "t",
          is_error: true,
          content: "No rule",
        }]) +
        messageLine("assistant", `The ${session} discount is half done.`),
    );
    await runHook(session === "open" ? "stop" : "session-end");
  }
  await carryover("forget claude-purged --purge");
  await carryover("handoff --next", "Round half up");
  await carryover("search discount");
  await carryover("sync --yes --bundle", `${root}/team.bundle`);
}

/**
 * Shares one project through a remote and an encrypted bundle, then saves a record without syncing.
 */
async function workInTeam(scratch: Scratch, executable: string): Promise<void> {
  const { root, env, run, repository } = scratch;
  const cwd = await repository("shop");
  await run("git", ["remote", "add", "origin", "git@example.com:team/shop.git"], { cwd });
  await run("git", ["init", "-q", "--bare", "-b", "main", `${root}/shop-memory.git`]);
  const carryover = (words: string, ...extraArgs: string[]): Promise<string> =>
    run(executable, [...words.split(" "), ...extraArgs], { cwd });
  const share = async (): Promise<void> => {
    await carryover("sync --project . --remote", `${root}/shop-memory.git`);
    await carryover("sync --project . --encrypt --bundle", `${root}/shop.bundle`);
  };
  env.CARRYOVER_PASSPHRASE = RECORDED_PASSPHRASE;
  await carryover("config set author first-author");
  await carryover("remember --kind trap --severity critical --title Cents --body", "Never floats.");
  await carryover("remember --kind preference --title Squash --body", "Squash before merging.");
  await carryover("remember --kind fact --title Gone --body", "To be purged.");
  await carryover("remember --kind fact --title Moved --body", "Before the move.");
  await share();
  await carryover("forget fact-gone --purge");
  await carryover("edit fact-moved --kind decision --body", "After the move.");
  await share();
  await carryover("remember --kind preference --title Unsent --body", "Never synced.");
}

/** Runs `work` with the release in an empty home, and packs the result as a fixture. */
async function recordFixture(name: string, release: string, work: typeof workAlone): Promise<void> {
  removeTree(RECORDED_ROOT);
  const scratch = createScratch(RECORDED_ROOT);
  const executable = `${RECORDED_ROOT}/bin/carryover`;
  writeAtomic(executable, Deno.readFileSync(release), { mode: 0o755 });
  const version = (await scratch.run(executable, ["--version"])).trim();
  await work(scratch, executable);
  removeFile(executable);
  const archive = `${ROOT}/tests/fixtures/${name}-${version}.tar.gz`;
  await exec("tar", [
    "--format=posix",
    "--numeric-owner",
    "-czf",
    archive,
    "-C",
    RECORDED_ROOT,
    ".",
  ]);
  removeTree(RECORDED_ROOT);
  console.log(archive);
}

if (import.meta.main) {
  await runScript(async () => {
    const [release] = Deno.args;
    if (!release) throw new Error("Name the executable of the release to record");
    await recordFixture("home", release, workAlone);
    await recordFixture("team", release, workInTeam);
  });
}

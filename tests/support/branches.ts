/** A real repository with branches, and its memory. */
import { inProcess } from "./in_process.ts";
import { SHOP } from "./team.ts";
import { claudeSession } from "./transcripts.ts";
import { write } from "./world.ts";

export function checkoutAt(world, cwd) {
  const memory = inProcess(world, { cwd });
  const git = (...args) => world.git(cwd, ...args);
  return {
    ...memory,
    git,
    /** Runs git commands, each a string of words. */
    async run(...commands) {
      for (const command of commands) await git(...command.split(" "));
    },
    async commit(subject, file = `${subject}.txt`, text = `${subject}\n`) {
      write(`${cwd}/${file}`, text);
      await git("add", "-A");
      await git("commit", "-qm", subject);
    },
    decide: (title, more) => memory.remember("decision", title, `${title}, as agreed`, more),
    /** Gives each record's label by its title, and "" for a record without a label. */
    async labels() {
      const { records } = await memory.call("list");
      return Object.fromEntries(records.map(({ title, branchLabel = "" }) => [title, branchLabel]));
    },
    /** Imports a session that ran the commands on a branch. A pair is a command and its error. */
    async session(branch, ...commands) {
      const session = claudeSession(world, undefined, cwd, { gitBranch: branch });
      session.user("Run the checks");
      for (const [command, error] of commands.map((entry) => [entry].flat())) {
        session.tool("Bash", { command }, error ? `Exit code 1\n${error}` : "ok", !!error);
      }
      await memory.import(session.path);
    },
    /** Deletes the reflog and every commit that no ref reaches. */
    async prune() {
      await git("reflog", "expire", "--expire=now", "--all");
      await git("gc", "-q", "--prune=now");
    },
    /** Gives another clone of the same project, which shares this machine's vault. */
    async clone(name, ...flags) {
      const path = `${world.root}/work/${name}`;
      await git("clone", "-q", ...flags, `file://${cwd}`, path);
      await world.git(path, "remote", "set-url", "origin", SHOP);
      return checkoutAt(world, path);
    },
  };
}

export const shopIn = async (world) => checkoutAt(world, await world.repo("shop", SHOP));

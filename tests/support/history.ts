/** A repository whose commits are dated to match the sessions that a test tells. */
import { DAY } from "../../src/system/time.ts";
import { inProcess } from "./in_process.ts";
import { storyOf } from "./story.ts";
import { write } from "./world.ts";

export async function historyIn(world) {
  const cwd = world.cwd = `${world.root}/work/shop`;
  Deno.mkdirSync(cwd, { recursive: true });
  const start = Math.floor((Date.now() - 60 * DAY) / 1000) * 1000;
  const git = (...args) => world.git(cwd, ...args);
  /** Runs git with both dates set to `at`, or with another committer date. */
  async function gitAt(at, args, { committedAt = at, author = "test" } = {}) {
    const env = {
      GIT_AUTHOR_DATE: new Date(at).toISOString(),
      GIT_COMMITTER_DATE: new Date(committedAt).toISOString(),
    };
    const identity = ["-c", `user.name=${author}`, "-c", `user.email=${author}@example.com`];
    const { code, err } = await world.exec("git", [...identity, ...args], { cwd, env });
    if (code !== 0) throw new Error(err);
    return await git("rev-parse", "HEAD");
  }
  async function commit(at, message, files = {}, options = {}) {
    for (const [path, text] of Object.entries(files)) write(`${cwd}/${path}`, text);
    await git("add", "-A");
    return await gitAt(at, ["commit", "-q", "--allow-empty", "-m", message], options);
  }
  await git("init", "-q", "-b", "main");
  await git("remote", "add", "origin", "git@example.com:team/shop.git");
  const first = await commit(start - DAY, "First", { "README.md": "shop\n" });
  const memory = await storyOf(world, inProcess(world, { cwd }));
  return Object.assign(memory, {
    start,
    first,
    git,
    gitAt,
    commit,
    /** When the stored command that contains `words` started. */
    ranAt: (words) => world.entries().findLast(({ command }) => command?.includes(words)).at,
    /** The sessions that `why` names, each as "id confidence evidence". */
    linked: async (target) =>
      (await memory.call("why", { target })).sessions.map(({ id, confidence, evidence }) =>
        `${id} ${confidence} ${evidence}`
      ),
  });
}

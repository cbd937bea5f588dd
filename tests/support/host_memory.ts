/** Claude Code's own memory in a scratch home, and sessions that stop beside it. */
import { inProcess } from "./in_process.ts";
import { pause, write } from "./world.ts";

export const claudeMemoryFolder = (world, cwd) =>
  `${world.home}/.claude/projects/${cwd.replace(/[^A-Za-z0-9]/g, "-")}/memory`;

export const noteText = (type, description, body) =>
  `---\nname: A note\ndescription: ${description}\ntype: ${type}\n---\n\n${body}\n`;

/** A project with Claude Code's memory folder, driven in this process. */
export async function withClaudeMemory(world, cwd) {
  const memory = inProcess(world, { cwd: cwd ?? await world.repo() });
  const folder = claudeMemoryFolder(world, memory.cwd);
  let sessions = 0;
  const newSession = () => ({ session_id: `session-${++sessions}-${crypto.randomUUID()}` });
  const contextOf = (reply) =>
    JSON.parse(reply || "{}").hookSpecificOutput?.additionalContext ?? "";
  return {
    ...memory,
    folder,
    note: (name, type, description, body) =>
      write(`${folder}/${name}.md`, noteText(type, description, body)),
    /** Replaces Codex's handbook with these items for the project. */
    handbook: (...items) =>
      write(
        `${world.home}/.codex/memories/MEMORY.md`,
        `# Task Group: Work\napplies_to: cwd=${memory.cwd}; reuse_rule=here\n\n## Reusable knowledge\n\n${
          items.map((item) => `- ${item} [Task 1]\n`).join("")
        }`,
      ),
    async stop(host = "claude") {
      // A file's stamp is trusted only after one tick of the clock.
      await pause(25);
      await memory.hook("stop", host, newSession());
    },
    brief: async (host) =>
      contextOf(await memory.hook("session-start", host, { ...newSession(), source: "startup" })),
    /** What a prompt recalls in a session that has had its brief. */
    async recall(host, prompt) {
      const session = newSession();
      await memory.hook("session-start", host, { ...session, source: "startup" });
      return contextOf(await memory.hook("prompt", host, { ...session, prompt }));
    },
    /** Each record as `id status: body`. */
    async records() {
      const lines = [];
      for (const { id, status } of (await memory.call("list", { all: true })).records) {
        lines.push(`${id} ${status}: ${(await memory.call("get", { id })).body}`);
      }
      return lines.sort();
    },
  };
}

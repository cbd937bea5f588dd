/** An agent that really runs shell commands, and whose host fires the hooks for them. */
import { exists } from "../../src/system/files.ts";
import { inProcess } from "./in_process.ts";
import { write } from "./world.ts";

export const COMMIT_CHECKPOINT = "carryover checkpoint: if the work that you committed";

/** `hook` fires one hook. `session` has the payload's fields that name the session. */
export function agentAtWork(world, host, hook, session = { session_id: crypto.randomUUID() }) {
  const fire = (event, more) => hook(event, host, { cwd: world.cwd, ...session, ...more });
  return {
    fire,
    prompt: (prompt) => fire("prompt", { prompt, extra: { user_message: prompt } }),
    stop: (more) => fire("stop", more),

    /** Adds a file, runs the command, and gives the reply of the hook that follows. */
    async run(command, more) {
      await stageNewFile(world);
      const { code, out, err } = await world.exec("sh", ["-c", command]);
      // Codex gives the output alone, with no exit status.
      const result = host === "codex"
        ? { tool_response: out + err }
        : code === 0
        ? { tool_response: { stdout: out, stderr: err } }
        : { hook_event_name: "PostToolUseFailure", error: `Exit code ${code}\n${out}${err}` };
      return await fire("post-tool", {
        tool_name: "Bash",
        tool_input: { command },
        extra: { result: out },
        ...result,
        ...more,
      });
    },
  };
}

/** Makes something to commit. jj needs no staging. */
export async function stageNewFile(world) {
  const path = write(`${world.cwd}/${crypto.randomUUID()}.ts`, "");
  if (!exists(`${world.cwd}/.jj`)) await world.git(world.cwd, "add", path);
}

/** A repository in which commands can commit. `start` begins a session, up to its first prompt. */
export async function committing(world) {
  write(`${world.home}/.gitconfig`, "[user]\nname = test\nemail = test@example.com\n");
  const memory = inProcess(world, { cwd: await world.repo() });
  return {
    memory,
    async start(host, session) {
      const agent = agentAtWork(world, host, memory.hook, session);
      await agent.fire("session-start", { source: "startup" });
      await agent.prompt("Build the cart");
      return agent;
    },
  };
}

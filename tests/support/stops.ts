/** Firing the hook command that install wrote for Claude Code, as the host does before a command. */
import assert from "node:assert/strict";
import { readJson } from "./world.ts";

/** Gives a function from a shell line to the reason for its refusal, which is undefined if it may run. */
export function installedStopHook(world) {
  const { hooks } = readJson(`${world.home}/.claude/settings.json`);
  const [{ command }] = hooks.PreToolUse.find(({ matcher }) => matcher.includes("Bash")).hooks;
  return async (line, session_id = crypto.randomUUID()) => {
    const payload = {
      session_id,
      cwd: world.cwd,
      tool_name: "Bash",
      tool_input: { command: line },
    };
    const { code, out } = await world.exec("sh", ["-c", command], {
      input: JSON.stringify(payload),
    });
    assert.equal(code, 0);
    return JSON.parse(out || "{}").hookSpecificOutput?.permissionDecisionReason;
  };
}

import assert from "node:assert/strict";
import { toolCall } from "../../../src/hosts/shared/transcripts/tools.ts";

const PATCH = "*** Begin Patch\n*** Update File: a.ts\n@@\n-a\n+b\n*** End Patch";
const DIFF = "--- a/a.ts\n+++ b/a.ts\n@@ -1 +1 @@\n-a\n+b\n";

const unreadAmong = (calls) => calls.filter(([name, input]) => toolCall("1", name, input).unread);

Deno.test("a shell or an edit that gives no command or file is unread", () => {
  const calls = [
    ["exec", 'const r = await tools.exec_command({ cmd: "npm test" });'],
    ["Bash", { script: "npm test" }],
    ["Bash", undefined],
    ["PowerShell", { line: "npm test" }],
    ["run_shell_command", '{"argv":["npm","test"]}'],
    ["developer__shell", { line: "npm test" }],
    ["runTerminalCommand", { line: "npm test" }],
    ["Edit", { file: "a.ts", old_string: "a", new_string: "b" }],
    ["write_to_file", { target: "a.ts", content: "b" }],
    ["create_file", { name: "a.ts" }],
    ["apply_patch", DIFF],
  ];
  assert.deepEqual(unreadAmong(calls), calls);
});

Deno.test("an unknown tool whose input is a command or a patch is unread", () => {
  const calls = [
    ["Launch", { command: "npm test" }],
    ["spawn_process", { cmd: ["/usr/bin/make", "all"] }],
    ["Modify", { file_path: "a.ts", old_string: "a", new_string: "b" }],
    ["change", { body: PATCH }],
    ["change", DIFF],
  ];
  assert.deepEqual(unreadAmong(calls), calls);
});

Deno.test("a call that was understood, or rightly has no command or file, is not unread", () => {
  assert.deepEqual(
    unreadAmong([
      ["Bash", { command: "npm test" }],
      ["apply_patch", PATCH],
      ["Edit", { file_path: "a.ts", old_string: "a", new_string: "b" }],
      ["apply_diff", { path: "a.ts", diff: DIFF }],
      ["str_replace_editor", { command: "view", path: "a.ts" }],
      ["write_stdin", { session_id: 3, chars: "npm test\n" }],
      ["write_bash", { shellId: "1", input: "y" }],
      ["read_bash", { shellId: "1" }],
      ["BashOutput", { bash_id: "1" }],
      ["KillShell", { shell_id: "1" }],
      ["command_status", { CommandId: "1" }],
      ["get_terminal_output", { id: "1" }],
      ["Monitor", { command: "tail -f app.log" }],
      ["SlashCommand", { command: "/review the cart" }],
      ["Skill", { command: "/review the cart" }],
      ["run_vscode_command", { commandId: "workbench.action.reloadWindow" }],
      ["TodoWrite", { todos: "none" }],
      ["memory", { command: "view" }],
      ["Task", { prompt: `Explain this:\n${PATCH}` }],
      ["mcp__docker__exec", { container: "db" }],
      ["mcp__ssh__run", { command: "uptime -p" }],
      ["ssh.run", { command: "uptime -p" }],
      ["notes__write", { title: "a" }],
      ["bash", { restart: true }],
      ["terminal", { command: "" }],
      ["terminal", {}],
    ]),
    [],
  );
});

/**
 * `deno task test:hosts [--latest] [deno test flags]`: installs the real hosts, and drives them with
 * the compiled executable in a network namespace that has only loopback.
 */
import { findHost } from "../src/hosts/catalog.ts";
import { compileForTests } from "./build/compile.ts";
import { condaProgram } from "./build/conda.ts";
import { testIsolated } from "./build/isolate.ts";
import { npmModules } from "./build/npm.ts";
import { script } from "./build/project.ts";

const PACKAGES: Record<string, string> = {
  "claude": "@anthropic-ai/claude-code",
  "claude-sdk": "@anthropic-ai/claude-agent-sdk",
  "codex": "@openai/codex",
  "gemini": "@google/gemini-cli",
  "qwen": "@qwen-code/qwen-code",
  "copilot": "@github/copilot",
  "opencode": "opencode-ai",
  "kilo": "@kilocode/cli",
  "cline": "cline",
};

await script(async () => {
  const latest = Deno.args.includes("--latest");
  // Several hosts need a newer Node than a distribution has.
  const node = await condaProgram("nodejs", "24", "node");
  for (const [id, name] of Object.entries(PACKAGES)) {
    await npmModules(`hosts/${id}`, `${name}@${latest ? "latest" : findHost(id)?.tested}`);
  }
  return await testIsolated([...Deno.args.filter((flag) => flag !== "--latest"), "tests/hosts"], {
    CARRYOVER_TEST_EXECUTABLE: await compileForTests(),
    CARRYOVER_TEST_NODE: node,
  });
});

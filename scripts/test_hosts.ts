/**
 * `deno task test:hosts [--latest] [deno test flags]`: installs the real hosts, and drives them with
 * the compiled executable in a network namespace that has only loopback.
 */
import { findHost } from "../src/hosts/catalog.ts";
import { readText, writeAtomic } from "../src/system/files.ts";
import { compileForTests } from "./build/compile.ts";
import { condaProgram } from "./build/conda.ts";
import { exec, handOver, script, toolCache } from "./build/project.ts";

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

async function install(name: string, wanted: string): Promise<void> {
  const folder = toolCache(`hosts/${name}`);
  if (readText(`${folder}/installed`) === wanted && !wanted.endsWith("@latest")) return;
  console.log(`Installing ${wanted}`);
  writeAtomic(`${folder}/package.json`, "{}");
  await exec("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund", wanted], {
    cwd: folder,
  });
  writeAtomic(`${folder}/installed`, wanted);
}

await script(async () => {
  const latest = Deno.args.includes("--latest");
  // Several hosts need a newer Node than a distribution has.
  const node = await condaProgram("nodejs", "24", "node");
  for (const [id, name] of Object.entries(PACKAGES)) {
    await install(id, `${name}@${latest ? "latest" : findHost(id)?.tested}`);
  }
  const executable = await compileForTests();
  const test = [
    Deno.execPath(),
    "test",
    "-A",
    "--no-check",
    ...Deno.args.filter((flag) => flag !== "--latest"),
    "tests/hosts",
  ];
  const namespace = Deno.uid() === 0 ? ["--net"] : ["--net", "--map-root-user"];
  return await handOver("unshare", [
    ...namespace,
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "sh",
    ...test,
  ], {
    CARRYOVER_TEST_EXECUTABLE: executable,
    CARRYOVER_TEST_NODE: node,
  });
});

/**
 * `deno task test:tools [deno test flags]`: runs the tests that need other programs. It needs root
 * on Linux, because the tests mount small disks and act as another user.
 */
import { dirname } from "pathe";
import { condaProgram } from "./build/conda.ts";
import { testIsolated } from "./build/isolate.ts";
import { installNpmPackage } from "./build/npm.ts";
import { DIST, exec, ROOT, runScript, toolCache } from "./build/project.ts";

/** Each tool's package name, version and program name. */
const CONDA_TOOLS: [string, string, string][] = [["nodejs", "24", "node"], [
  "powershell",
  "7.6.6",
  "pwsh",
], ["actionlint", "1.7.12", "actionlint"]];
const NPM_TOOLS = {
  conformance: "@modelcontextprotocol/conformance@0.1.16",
  husky: "husky@9.1.7",
  lefthook: "lefthook@2.3.3",
  playwright: "playwright-core@1.66.1",
};

await runScript(async () => {
  if (Deno.uid() !== 0) {
    throw new Error("test:tools needs root: run it in a container, or with sudo -E");
  }
  const folders: string[] = [];
  for (const packageSpec of CONDA_TOOLS) folders.push(dirname(await condaProgram(...packageSpec)));
  for (const [name, packageSpec] of Object.entries(NPM_TOOLS)) {
    folders.push(`${await installNpmPackage(name, packageSpec)}/.bin`);
  }
  const release = `${DIST}/test-release`;
  await exec(Deno.execPath(), [
    "run",
    "-A",
    `${ROOT}/scripts/release.ts`,
    "--target",
    "compat",
    "--out",
    release,
  ], {
    env: { CARRYOVER_REPOSITORY: "https://example.com/team/carryover" },
  });
  const namesTestFiles = Deno.args.some((arg) => arg.startsWith("tests/"));
  return await testIsolated([...Deno.args, ...namesTestFiles ? [] : ["tests/tools"]], {
    PATH: [Deno.env.get("PATH"), ...folders].join(":"),
    CARRYOVER_TEST_NODE: `${folders[0]}/node`,
    CARRYOVER_TEST_OLD_GIT: await condaProgram("git", "2.17"),
    CARRYOVER_TEST_NEW_GIT: await condaProgram("git", "2.56"),
    CARRYOVER_TEST_JJ: await condaProgram("jujutsu", "0.40", "jj"),
    CARRYOVER_TEST_PRE_COMMIT: await condaProgram("pre-commit", "4.7.0"),
    CARRYOVER_TEST_RELEASE: release,
    CARRYOVER_TOOL_CACHE: toolCache(""),
  });
});

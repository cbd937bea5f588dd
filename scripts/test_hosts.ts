/**
 * `deno task test:hosts [--latest] [--slow] [--host=ID,…] [deno test flags]`: installs the real
 * agent hosts, and tests them with the compiled executable in a loopback-only network namespace.
 * `--slow` adds the tests that take minutes. `--host` limits the run to the listed hosts.
 */
import { HOSTS } from "../src/hosts/catalog.ts";
import { compileForTests } from "./build/compile.ts";
import { condaProgram } from "./build/conda.ts";
import { testIsolated } from "./build/isolate.ts";
import { installNpmPackage } from "./build/npm.ts";
import { runScript } from "./build/project.ts";

await runScript(async () => {
  const usesLatest = Deno.args.includes("--latest");
  // Several hosts need a newer Node than Linux distributions provide.
  const node = await condaProgram("nodejs", "24", "node");
  const requestedHosts = Deno.args.find((flag) => flag.startsWith("--host="))?.slice(
    "--host=".length,
  ).split(
    ",",
  );
  const unknown = requestedHosts?.find((id) =>
    !HOSTS.some((host) => host.id === id && host.testedVersion)
  );
  if (unknown !== undefined) throw new Error(`No test drives a host called "${unknown}"`);
  const includesSlow = Deno.args.includes("--slow") || !!requestedHosts;
  const selectedHosts: string[] = [];
  for (const { id, testedVersion } of HOSTS) {
    if (!testedVersion) continue;
    const path = new URL(`../tests/samples/${id}/driver.ts`, import.meta.url).href;
    const driver = (await import(path)).default;
    if (requestedHosts ? !requestedHosts.includes(id) : driver.slow && !includesSlow) continue;
    if (driver.conda) {
      await condaProgram(driver.conda, testedVersion);
    } else {
      await installNpmPackage(
        `hosts/${id}`,
        `${driver.package}@${usesLatest ? "latest" : testedVersion}`,
      );
    }
    selectedHosts.push(id);
  }
  const flags = Deno.args.filter((flag) => !/^--(?:latest$|slow$|host=)/.test(flag));
  return await testIsolated(["--parallel", ...flags, "tests/hosts"], {
    CARRYOVER_TEST_HOSTS: selectedHosts.join(),
    CARRYOVER_TEST_SLOW: includesSlow ? "1" : "",
    CARRYOVER_TEST_EXECUTABLE: await compileForTests(),
    CARRYOVER_TEST_NODE: node,
  });
});

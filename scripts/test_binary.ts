/**
 * `deno task test:binary [deno test flags]`: runs the end-to-end suite on a compiled executable.
 */
import { compileForTests } from "./build/compile.ts";
import { runInTerminal, runScript } from "./build/project.ts";

await runScript(async () =>
  await runInTerminal(Deno.execPath(), [
    "test",
    "-A",
    "--no-check",
    "--parallel",
    ...Deno.args,
    "tests/e2e",
  ], {
    CARRYOVER_TEST_SLOW: "1",
    CARRYOVER_TEST_EXECUTABLE: await compileForTests(),
  })
);

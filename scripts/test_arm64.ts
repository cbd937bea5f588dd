/**
 * `deno task test:arm64 [deno test flags]`: runs `tests/arm64` against the bundle on Deno for Linux
 * arm64, under qemu. It needs Debian's qemu-user, libc6-arm64-cross and libgcc-s1-arm64-cross.
 */
import { writeAtomic } from "../src/system/files.ts";
import { shellWord } from "../src/system/quoting.ts";
import { bundle } from "./build/bundle.ts";
import { testIsolated } from "./build/isolate.ts";
import { writeLauncher } from "./build/launcher.ts";
import { unpackNpmPackage } from "./build/npm.ts";
import { DIST, runScript } from "./build/project.ts";

const BUILD = `${DIST}/arm64`;
const CALL_TIMEOUT_SECONDS = 300;

await runScript(async () => {
  const runtime = await unpackNpmPackage("@deno/linux-arm64-glibc", Deno.version.deno);
  await bundle(BUILD, "launcher");
  const deno = `${BUILD}/deno`;
  const emulator = `timeout -s KILL ${CALL_TIMEOUT_SECONDS} qemu-aarch64 -L /usr/aarch64-linux-gnu`;
  writeAtomic(deno, `#!/bin/sh\nexec ${emulator} ${shellWord(`${runtime}/deno`)} "$@"\n`, {
    mode: 0o755,
  });
  await writeLauncher(`${BUILD}/carryover`, deno, BUILD);
  return await testIsolated([...Deno.args, "tests/arm64"], {
    CARRYOVER_TEST_EXECUTABLE: `${BUILD}/carryover`,
    CARRYOVER_TEST_DENO: deno,
  });
});

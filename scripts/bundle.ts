/** `deno task bundle`: writes the bundle and its launcher script to `dist/bundle/`. */
import { bundle } from "./build/bundle.ts";
import { writeLauncher } from "./build/launcher.ts";
import { DIST, runScript } from "./build/project.ts";

await runScript(async () => {
  const folder = `${DIST}/bundle`;
  await bundle(folder, "launcher");
  await writeLauncher(`${folder}/carryover`, Deno.execPath(), folder);
  if (!Deno.args.includes("--quiet")) console.log(`${folder}/carryover`);
});

/** `deno task bundle`: the bundle and its launcher, in `dist/bundle/`. */
import { bundle } from "./build/bundle.ts";
import { writeLauncher } from "./build/launcher.ts";
import { DIST, script } from "./build/project.ts";

await script(async () => {
  const folder = `${DIST}/bundle`;
  await bundle(folder, "launcher");
  await writeLauncher(`${folder}/carryover`, Deno.execPath(), folder);
  if (!Deno.args.includes("--quiet")) console.log(`${folder}/carryover`);
});

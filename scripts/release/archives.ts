/** One target's files: the archive that people download, and the MCP bundle that the registry names. */
import { type Zippable, zipSync } from "fflate";
import { createHash } from "node:crypto";
import { removeTree, walkFiles, writeAtomic } from "../../src/system/files.ts";
import { encode } from "../../src/system/text.ts";
import { VERSION } from "../../src/system/version.ts";
import type { Bundle } from "../build/bundle.ts";
import { exec, ROOT } from "../build/project.ts";
import { LAUNCHER, withScratch } from "../build/scratch.ts";
import { bundleManifest } from "./manifests.ts";
import { thirdPartyNotices } from "./notices.ts";
import type { Target } from "./targets.ts";

export interface Asset {
  name: string;
  sha256: string;
}

export interface Built {
  target: Target;
  archive: Asset;
  bundle: Asset;
}

const COMPLETIONS = {
  bash: "carryover.bash",
  zsh: "_carryover",
  fish: "carryover.fish",
  powershell: "carryover.ps1",
};
const UNIX = 3;

function zipOf(stage: string, more: Zippable = {}): Uint8Array {
  const files = [...walkFiles(stage)].sort().map((path) => [
    path.slice(stage.length + 1),
    [Deno.readFileSync(path), { os: UNIX, attrs: (Deno.statSync(path).mode ?? 0o644) << 16 }],
  ]);
  return zipSync({ ...Object.fromEntries(files), ...more }, { level: 6 });
}

/** `build` writes the executable to the path that it is given. */
export function pack(
  folder: string,
  target: Target,
  build: (output: string) => Promise<Pick<Bundle, "inputs">>,
): Promise<Built> {
  return withScratch(async ({ root, run }) => {
    const stage = `${root}/stage`;
    const executable = target.os === "windows" ? "carryover.exe" : "carryover";
    Deno.mkdirSync(`${stage}/completions`, { recursive: true });
    Deno.mkdirSync(folder, { recursive: true });
    const { inputs } = await build(`${stage}/${executable}`);
    const add = (name: string, text: string): void =>
      writeAtomic(`${stage}/${name}`, text, { mode: 0o644 });
    add("LICENSE", Deno.readTextFileSync(`${ROOT}/LICENSE`));
    add("THIRD-PARTY-NOTICES.txt", thirdPartyNotices(inputs));
    for (const [shell, name] of Object.entries(COMPLETIONS)) {
      add(`completions/${name}`, await run(LAUNCHER, ["completions", shell]));
    }
    const stem = `carryover-${VERSION}-${target.name}`;
    const [archive, bundle] = [
      `${stem}.${target.os === "windows" ? "zip" : "tar.gz"}`,
      `${stem}.mcpb`,
    ];
    removeTree(`${folder}/${archive}`);
    if (target.os === "windows") Deno.writeFileSync(`${folder}/${archive}`, zipOf(stage));
    else {
      const names = [...Deno.readDirSync(stage)].map(({ name }) => name).sort();
      await exec("tar", [
        "-czf",
        `${folder}/${archive}`,
        "--owner=0",
        "--group=0",
        "-C",
        stage,
        ...names,
      ]);
    }
    Deno.writeFileSync(
      `${folder}/${bundle}`,
      zipOf(stage, { "manifest.json": encode(bundleManifest(target, executable)) }),
    );
    const asset = (name: string): Asset => ({
      name,
      sha256: createHash("sha256").update(Deno.readFileSync(`${folder}/${name}`)).digest("hex"),
    });
    return { target, archive: asset(archive), bundle: asset(bundle) };
  });
}

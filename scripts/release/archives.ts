/** Packs the release archives, and the MCP bundle (`.mcpb`) that the MCP registry points to. */
import { type Zippable, zipSync } from "fflate";
import { createHash } from "node:crypto";
import { removeTree, walkFiles, writeAtomic } from "../../src/system/files.ts";
import { VERSION } from "../../src/system/version.ts";
import type { Bundle } from "../build/bundle.ts";
import { exec, ROOT } from "../build/project.ts";
import { LAUNCHER, withScratch } from "../build/scratch.ts";
import { mcpBundleManifest } from "./manifests.ts";
import { thirdPartyNotices } from "./notices.ts";
import type { Target } from "./targets.ts";

export interface Asset {
  name: string;
  sha256: string;
}

export interface Release {
  archives: { target: Target; archive: Asset }[];
  mcpBundle: Asset;
}

/** Writes a target's executable to `output`. */
type BuildExecutable = (output: string, target: Target) => Promise<Pick<Bundle, "inputs">>;

const COMPLETIONS = {
  bash: "carryover.bash",
  zsh: "_carryover",
  fish: "carryover.fish",
  powershell: "carryover.ps1",
};
/** The zip format's code for "made on Unix", which makes the mode bits count. */
const ZIP_OS_UNIX = 3;
/** A mask that removes write permission for the group and others, whatever the umask was. */
const SAFE_MODE_MASK = ~0o022;

function zipFolder(stagingFolder: string): Uint8Array {
  const files: Zippable = {};
  for (const path of [...walkFiles(stagingFolder)].sort()) {
    const attrs = ((Deno.statSync(path).mode ?? 0o644) & SAFE_MODE_MASK) << 16;
    files[path.slice(stagingFolder.length + 1)] = [Deno.readFileSync(path), {
      os: ZIP_OS_UNIX,
      attrs,
    }];
  }
  return zipSync(files, { level: 6 });
}

/**
 * Packs the contents of `stagingFolder` as `folder/name`: a tarball for `.tar.gz`, or else a zip.
 */
async function pack(stagingFolder: string, folder: string, name: string): Promise<Asset> {
  const path = `${folder}/${name}`;
  removeTree(path);
  if (name.endsWith(".tar.gz")) {
    const names = [...Deno.readDirSync(stagingFolder)].map(({ name }) => name).sort();
    await exec("tar", [
      "-czf",
      path,
      "--owner=0",
      "--group=0",
      "--mode=go-w",
      "-C",
      stagingFolder,
      ...names,
    ]);
  } else Deno.writeFileSync(path, zipFolder(stagingFolder));
  return { name, sha256: createHash("sha256").update(Deno.readFileSync(path)).digest("hex") };
}

const writeFile = (path: string, text: string): void => writeAtomic(path, text, { mode: 0o644 });

/**
 * Builds and packs an archive for each target, and one MCP bundle. The MCP registry has no field
 * for a platform, so the bundle has an executable for every OS and CPU.
 */
export function packRelease(
  folder: string,
  targets: readonly Target[],
  build: BuildExecutable,
): Promise<Release> {
  return withScratch(async ({ root, run }) => {
    const mcpBundleFolder = `${root}/bundle`;
    const archives: Release["archives"] = [];
    Deno.mkdirSync(folder, { recursive: true });
    for (const target of targets) {
      const stagingFolder = `${root}/${target.name}`;
      const isWindows = target.os === "windows";
      Deno.mkdirSync(`${stagingFolder}/completions`, { recursive: true });
      const { inputs } = await build(
        `${stagingFolder}/carryover${isWindows ? ".exe" : ""}`,
        target,
      );
      writeFile(`${stagingFolder}/LICENSE`, Deno.readTextFileSync(`${ROOT}/LICENSE`));
      writeFile(`${stagingFolder}/THIRD-PARTY-NOTICES.txt`, thirdPartyNotices(inputs));
      for (const [shell, name] of Object.entries(COMPLETIONS)) {
        writeFile(
          `${stagingFolder}/completions/${name}`,
          await run(LAUNCHER, ["completions", shell]),
        );
      }
      const name = `carryover-${VERSION}-${target.name}.${isWindows ? "zip" : "tar.gz"}`;
      archives.push({ target, archive: await pack(stagingFolder, folder, name) });
      if (target === targets.find(({ os, cpu }) => os === target.os && cpu === target.cpu)) {
        Deno.mkdirSync(mcpBundleFolder, { recursive: true });
        Deno.renameSync(stagingFolder, `${mcpBundleFolder}/${target.os}-${target.cpu}`);
      }
    }
    writeFile(`${mcpBundleFolder}/manifest.json`, mcpBundleManifest(targets));
    writeFile(
      `${mcpBundleFolder}/start.sh`,
      Deno.readTextFileSync(`${ROOT}/templates/release/start.sh`),
    );
    return {
      archives,
      mcpBundle: await pack(mcpBundleFolder, folder, `carryover-${VERSION}.mcpb`),
    };
  });
}

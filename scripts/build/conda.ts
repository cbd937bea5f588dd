/** Installs development tools from conda-forge into the tool cache. */
import { currentEnvironment } from "../../src/system/environment.ts";
import { exists } from "../../src/system/files.ts";
import { findPrograms } from "../../src/system/programs.ts";
import { exec, toolCache } from "./project.ts";

/** Installs a conda-forge package into the folder `prefix`. */
export async function installCondaPackage(
  name: string,
  version: string,
  prefix: string,
  flags: string[] = [],
): Promise<void> {
  const [conda] = ["micromamba", "mamba", "conda"].flatMap((tool) =>
    findPrograms(currentEnvironment(), tool)
  );
  if (!conda) {
    throw new Error(`Getting ${name} ${version} needs micromamba, mamba or conda on PATH`);
  }
  const channel = ["--override-channels", "-c", "conda-forge"];
  await exec(conda, [
    "create",
    "-y",
    "-q",
    "-p",
    prefix,
    ...channel,
    ...flags,
    `${name}=${version}`,
  ]);
}

/** Returns the path of a program in a conda-forge package, installing the package on first use. */
export async function condaProgram(name: string, version: string, program = name): Promise<string> {
  const prefix = toolCache(`${name}-${version}`);
  const path = `${prefix}/bin/${program}`;
  if (!exists(path)) await installCondaPackage(name, version, prefix);
  return path;
}

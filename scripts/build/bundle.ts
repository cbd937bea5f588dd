/**
 * Every file that is loaded costs time, so the bundle has few. `main.js` is the whole hook path, and
 * each module that a hook imports on demand is one more file, with its own copy of what it needs.
 * The other commands share one core, from which their heavy parts are split off.
 */
import * as esbuild from "esbuild";
import { basename, relative, resolve } from "pathe";
import { removeTree } from "../../src/system/files.ts";
import { compatPlugin } from "../compat/plugin.ts";
import { ROOT } from "./project.ts";

export interface Bundle {
  main: string;
  /** The source files that went into it, relative to the checkout. */
  inputs: string[];
}

/** Commander asks for five of Node's modules, whose loading would double every command's time. */
const lightCommander: esbuild.Plugin = {
  name: "light-commander",
  setup(build): void {
    build.onResolve(
      { filter: /^node:/ },
      ({ importer }) =>
        /[/\\]commander[/\\]/.test(importer)
          ? { path: `${ROOT}/scripts/build/node_stand_in.js` }
          : undefined,
    );
  },
};

/** The manifest is imported for its version alone. */
const versionOnly: esbuild.Plugin = {
  name: "version-only",
  setup(build): void {
    build.onLoad({ filter: /deno\.json$/ }, ({ path }) => ({
      contents: JSON.stringify({ version: JSON.parse(Deno.readTextFileSync(path)).version }),
      loader: "json",
    }));
  },
};

const PROGRAM = `${ROOT}/src/cli/program.ts`;

/** Leaves modules that are imported on demand out, and notes each under its file's name. */
function splitOff(parts: Map<string, string>, folder: string): esbuild.Plugin {
  return {
    name: "split-off",
    setup(build): void {
      build.onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) => {
        if (kind !== "dynamic-import") return undefined;
        const name = basename(path, ".ts");
        parts.set(name, resolve(resolveDir, path));
        return { path: `${folder}/${name}.js`, external: true };
      });
    },
  };
}

/** esbuild makes a chunk for each set of importers. With every module importing the core, it is one. */
const oneCore: esbuild.Plugin = {
  name: "one-core",
  setup(build): void {
    const onDemand = new Set<string>();
    build.onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) => {
      if (kind === "dynamic-import") onDemand.add(resolve(resolveDir, path));
      return undefined;
    });
    build.onLoad(
      { filter: /\.ts$/ },
      ({ path }) =>
        onDemand.has(resolve(path))
          ? {
            contents: `import ${JSON.stringify(PROGRAM)};${Deno.readTextFileSync(path)}`,
            loader: "ts",
          }
          : undefined,
    );
  },
};

/** `compat` supplies what the old runtime lacks. `launcher` is for `deno run`. */
export async function bundle(
  folder: string,
  target: "release" | "compat" | "launcher",
): Promise<Bundle> {
  const isCompat = target === "compat";
  const common = {
    absWorkingDir: ROOT,
    bundle: true,
    format: "esm",
    // Browser builds of the libraries import nothing of Node's.
    platform: "browser",
    mainFields: ["module", "main"],
    target: "es2023",
    external: ["node:*"],
    minify: true,
    legalComments: "none",
    metafile: true,
    write: false,
    logLevel: "error",
    inject: isCompat ? [`${ROOT}/scripts/compat/globals.js`] : [],
  } satisfies esbuild.BuildOptions;
  const plugins = [versionOnly, lightCommander, ...isCompat ? [compatPlugin] : []];
  const parts = new Map([["main", `${ROOT}/src/main.ts`]]);
  const results = [];
  for (const [name, path] of parts) {
    if (path === PROGRAM) continue;
    const isMain = name === "main";
    results.push(
      await esbuild.build({
        ...common,
        entryPoints: [path],
        outfile: `${folder}/${isMain ? "" : "parts/"}${name}.js`,
        define: { process: "undefined" },
        plugins: [splitOff(parts, isMain ? "./parts" : "."), ...plugins],
      }),
    );
  }
  results.push(
    await esbuild.build({
      ...common,
      entryPoints: [PROGRAM],
      outdir: `${folder}/parts`,
      splitting: true,
      // A library may reach for the global by its long name, which `inject` would not see.
      define: { "globalThis.process": isCompat ? "process" : "globalThis.process" },
      plugins: [...plugins, oneCore],
    }),
  );
  await esbuild.stop();
  removeTree(`${folder}/parts`);
  Deno.mkdirSync(`${folder}/parts`, { recursive: true });
  for (const { path, text } of results.flatMap(({ outputFiles }) => outputFiles)) {
    // `deno run` would read every part at start-up if it could tell which ones are imported.
    Deno.writeTextFileSync(
      path,
      target === "launcher"
        ? text.replace(/\bimport\(("\.\/[^"]+")\)/g, "import(String($1))")
        : text,
    );
  }
  const inputs = results.flatMap(({ metafile }) => Object.values(metafile.outputs))
    .flatMap(({ inputs }) => Object.keys(inputs)).map((path) =>
      relative(ROOT, resolve(ROOT, path))
    );
  return { main: `${folder}/main.js`, inputs: [...new Set(inputs)] };
}

/**
 * The bundle has two parts. `main.js` is the whole hook path in one file, because each further file
 * costs a hook time. All that it imports on demand is built apart, into `parts/`.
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

/** `compat` supplies what the old runtime lacks. `launcher` is for `deno run`. */
export async function bundle(
  folder: string,
  target: "release" | "compat" | "launcher",
): Promise<Bundle> {
  const parts = new Map<string, string>();
  const splitOff: esbuild.Plugin = {
    name: "split-off",
    setup(build): void {
      build.onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) => {
        if (kind !== "dynamic-import") return undefined;
        const name = basename(path, ".ts");
        parts.set(name, resolve(resolveDir, path));
        return { path: `./parts/${name}.js`, external: true };
      });
    },
  };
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
    inject: target === "compat" ? [`${ROOT}/scripts/compat/globals.js`] : [],
  } satisfies esbuild.BuildOptions;
  const plugins = [versionOnly, lightCommander, ...target === "compat" ? [compatPlugin] : []];
  const main = await esbuild.build({
    ...common,
    entryPoints: ["src/main.ts"],
    outfile: `${folder}/main.js`,
    define: { process: "undefined" },
    plugins: [splitOff, ...plugins],
  });
  const rest = await esbuild.build({
    ...common,
    entryPoints: Object.fromEntries(parts),
    outdir: `${folder}/parts`,
    splitting: true,
    // A library may reach for the global by its long name, which `inject` would not see.
    define: { "globalThis.process": target === "compat" ? "process" : "globalThis.process" },
    plugins,
  });
  await esbuild.stop();
  removeTree(`${folder}/parts`);
  Deno.mkdirSync(`${folder}/parts`, { recursive: true });
  for (const { path, text } of [...main.outputFiles, ...rest.outputFiles]) {
    // `deno run` would read every part at start-up if it could tell which ones are imported.
    Deno.writeTextFileSync(
      path,
      target === "launcher"
        ? text.replace(/\bimport\(("\.\/[^"]+")\)/g, "import(String($1))")
        : text,
    );
  }
  const inputs = [main, rest].flatMap(({ metafile }) => Object.values(metafile.outputs))
    .flatMap(({ inputs }) => Object.keys(inputs)).map((path) =>
      relative(ROOT, resolve(ROOT, path))
    );
  return { main: `${folder}/main.js`, inputs: [...new Set(inputs)] };
}

/**
 * Every file and every byte that is loaded costs time. `main.js` only chooses what to load. A hook or
 * a search is then one file, and each module that it imports on demand is one more, with its own copy
 * of what it needs. The other commands share one core, from which their heavy parts are split off.
 * The compat runtime reads all that it carries at every start, so that build has no copies.
 */
import * as esbuild from "esbuild";
import { basename, relative, resolve } from "pathe";
import { HOOK_EVENTS } from "../../src/hosts/shared/hooks/dialect.ts";
import { removeTree, walkFiles } from "../../src/system/files.ts";
import { digest } from "../../src/system/hash.ts";
import { compatPlugin } from "../compat/plugin.ts";
import { CARRIED, HOOK_PARTS, type HookPart, modulesOf } from "./hook_parts.ts";
import { ROOT } from "./project.ts";

export interface Bundle {
  main: string;
  /** The source files that went into it, relative to the checkout. */
  inputs: string[];
}

/** Commander and ssh-config import Node's modules, whose loading would double a command's time. */
const withoutNode: esbuild.Plugin = {
  name: "without-node",
  setup(build): void {
    build.onResolve(
      { filter: /^node:/ },
      ({ importer }) =>
        /[/\\](?:commander|ssh-config)[/\\]/.test(importer)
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

const MAIN = `${ROOT}/src/main.ts`;
const HOOK = `${ROOT}/src/cli/hook.ts`;
const PROGRAM = `${ROOT}/src/cli/program.ts`;
const SHELL_PARSER = [
  `${ROOT}/src/text/commands/shell.ts`,
  `${ROOT}/src/text/commands/commands.ts`,
];

/** A part is named by its module's whole path, so that no two can share a file. */
export function partName(path: string): string {
  return relative(`${ROOT}/src`, path).replace(/\.ts$/, "").replaceAll("/", ".");
}

const partFile = (path: string): string => `./${partName(path)}.js`;

/** Leaves modules that are imported on demand out, and notes each under its part's file. */
function splitOff(modules: Map<string, string>): esbuild.Plugin {
  return {
    name: "split-off",
    setup(build): void {
      build.onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) => {
        const module = resolve(resolveDir, path);
        if (kind === "entry-point") return undefined;
        if (kind !== "dynamic-import") {
          // A module of which nothing is used is left out whole.
          return path[0] === "." ? { path: module, sideEffects: false } : undefined;
        }
        modules.set(partFile(module), module);
        return { path: partFile(module), external: true };
      });
    },
  };
}

/** The shell parser is too large to copy, so all who import it share its files. */
const oneShellParser: esbuild.Plugin = {
  name: "one-shell-parser",
  setup(build): void {
    build.onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) => {
      const module = resolve(resolveDir, path);
      const isShared = kind !== "entry-point" && SHELL_PARSER.includes(module);
      return isShared ? { path: partFile(module), external: true } : undefined;
    });
  },
};

/** A hook's file: `cli/hook.ts`, and the modules that it carries, listed by their parts' files. */
const hookEntries: esbuild.Plugin = {
  name: "hook-entries",
  setup(build): void {
    build.onResolve({ filter: /^hook:/ }, ({ path }) => ({ path, namespace: "hook" }));
    build.onLoad({ filter: /./, namespace: "hook" }, ({ path }) => {
      const modules = modulesOf(path.slice("hook:".length) as HookPart);
      const listed = modules.map((module, n) => `"${partFile(`${ROOT}/src/${module}`)}": m${n}`);
      const lines = [
        ...modules.map((module, n) => `import * as m${n} from "./${module}";`),
        `globalThis.carried = {${listed.join()}};`,
        'export { hookCommand } from "./cli/hook.ts";',
      ];
      return { contents: lines.join("\n"), resolveDir: `${ROOT}/src` };
    });
  },
};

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

type Target = "release" | "compat" | "launcher";

const PART_IMPORT = /\bimport\("\.\/([^"]+)"\)/g;
const isHandler = (file: string): boolean => file.startsWith("events.handlers.");

/** Points a file's imports on demand at what will answer them. */
function link(text: string, isMain: boolean, target: Target): string {
  // `deno run` would read every part at start-up if it could tell which ones are imported.
  const load = (file: string): string => {
    const path = JSON.stringify(`./${isMain ? "parts/" : ""}${file}`);
    return `import(${target === "launcher" ? `String(${path})` : path})`;
  };
  const loadHook =
    HOOK_EVENTS.map((event) =>
      `Deno.args.includes("${event}")?${load(`hook.${HOOK_PARTS[event][0]}.js`)}:`
    ).join("") + load("hook.post-tool.js");
  return text.replace(PART_IMPORT, (_, file: string) => {
    if (isMain) return `./${file}` === partFile(HOOK) ? `(${loadHook})` : load(file);
    const carried = `globalThis.carried?.["./${file}"]`;
    return isHandler(file)
      ? `Promise.resolve(${carried})`
      : `Promise.resolve(${carried}??${load(file)})`;
  });
}

/** Identifies the code to its caches (`src/home/cache/code_id.ts`), whatever the build's target. */
export function sourceHash(root = ROOT): string {
  const files = [...walkFiles(`${root}/src`), `${root}/deno.json`, `${root}/deno.lock`].sort();
  return digest(files.map((path) => relative(root, path) + digest(Deno.readFileSync(path))).join());
}

const OPTIONS = {
  absWorkingDir: ROOT,
  bundle: true,
  format: "esm",
  // Browser builds of the libraries import nothing of Node's.
  platform: "browser",
  mainFields: ["module", "main"],
  target: "es2023",
  external: ["node:*"],
  define: { SOURCE_HASH: JSON.stringify(sourceHash()) },
  minify: !Deno.env.get("CARRYOVER_READABLE_BUNDLE"),
  legalComments: "none",
  metafile: true,
  write: false,
  logLevel: "error",
} satisfies esbuild.BuildOptions;

type Built = esbuild.BuildResult<typeof OPTIONS>;

async function buildParts(outdir: string): Promise<Built[]> {
  const plugins = [versionOnly, withoutNode, oneShellParser];
  const modules = new Map<string, string>();
  const done = new Set([HOOK, PROGRAM]);
  const results: Built[] = [];
  let entries = [
    { in: MAIN, out: "main" },
    ...SHELL_PARSER.map((path) => ({ in: path, out: partName(path) })),
    ...Object.keys(CARRIED).map((part) => ({ in: `hook:${part}`, out: `hook.${part}` })),
  ];
  for (const path of SHELL_PARSER) modules.set(partFile(path), path);
  while (entries.length > 0) {
    for (const entry of entries) done.add(entry.in);
    const result = await esbuild.build({
      ...OPTIONS,
      outdir,
      entryPoints: entries,
      define: { ...OPTIONS.define, process: "undefined" },
      plugins: [hookEntries, ...plugins, splitOff(modules)],
    });
    results.push(result);
    const asked = result.outputFiles.flatMap(({ text }) => [...text.matchAll(PART_IMPORT)])
      .map(([, file = ""]) => file).filter((file) => !isHandler(file));
    entries = [...new Set(asked)].map((file) => modules.get(`./${file}`) ?? file)
      .filter((path) => !done.has(path)).map((path) => ({ in: path, out: partName(path) }));
  }
  const core = await esbuild.build({
    ...OPTIONS,
    outdir,
    entryPoints: { [partName(PROGRAM)]: PROGRAM },
    splitting: true,
    plugins: [...plugins, oneCore],
  });
  return [...results, core];
}

/** Each module once, with what the old runtime lacks. */
function buildCompat(outdir: string): Promise<Built> {
  return esbuild.build({
    ...OPTIONS,
    outdir,
    entryPoints: { main: MAIN },
    chunkNames: "parts/[name]-[hash]",
    splitting: true,
    inject: [`${ROOT}/scripts/compat/globals.js`],
    // A library may reach for the global by its long name, which `inject` would not see.
    define: { ...OPTIONS.define, "globalThis.process": "process" },
    plugins: [versionOnly, withoutNode, compatPlugin],
  });
}

/** `launcher` is the release's bundle, for `deno run`. */
export async function bundle(folder: string, target: Target): Promise<Bundle> {
  const isCompat = target === "compat";
  const results = isCompat ? [await buildCompat(folder)] : await buildParts(`${folder}/parts`);
  await esbuild.stop();
  removeTree(`${folder}/parts`);
  Deno.mkdirSync(`${folder}/parts`, { recursive: true });
  const main = `${folder}/main.js`;
  const files = results.flatMap(({ outputFiles }) => outputFiles);
  const twin = files.find((file) => file !== files.find(({ path }) => path === file.path));
  if (twin) throw new Error(`Two parts of the bundle are both called "${twin.path}"`);
  for (const { path, text } of files) {
    const isMain = basename(path) === "main.js";
    Deno.writeTextFileSync(isMain ? main : path, isCompat ? text : link(text, isMain, target));
  }
  const inputs = results.flatMap(({ metafile }) => Object.values(metafile.outputs))
    .flatMap(({ inputs }) => Object.keys(inputs)).map((path) =>
      relative(ROOT, resolve(ROOT, path))
    );
  return { main, inputs: [...new Set(inputs)] };
}

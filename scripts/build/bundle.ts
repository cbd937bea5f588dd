/**
 * Bundles `src/` with esbuild. `deno task bundle` runs this and writes `dist/bundle/`.
 *
 * A hook is a new process on every prompt and tool call, and no compiled code is cached between
 * runs, so each file and byte that it loads costs time. The bundle is therefore split into "parts":
 *
 * - `main.js` (from `src/main.ts`) only chooses which part to load.
 * - `parts/hook.<name>.js` has the code that a hook event usually needs. `hook_parts.ts` lists it.
 * - `search`, and each other module that a hook or `search` loads with `import()`, is a part named
 *   after its path: `src/brief/hints.ts` becomes `parts/brief.hints.js`. Each such part
 *   has its own copy of its static imports, so a module may be loaded twice in one process. The
 *   shell parser is the exception: all parts share it. `process` is `undefined` in these parts.
 * - All other commands start in `parts/cli.program.js` and share one core chunk. What they load
 *   with `import()` is split off by esbuild's ordinary code splitting.
 *
 * `bundle` calls `buildParts` to run esbuild, passes each output through `rewriteDynamicImports`,
 * and writes the files. The compat build (Deno 1.41) uses `buildCompat` instead. That runtime reads
 * all embedded code at every start, so copies would slow it down, and each module appears only
 * once.
 *
 * To change the build:
 * - To keep rarely used code out of the hooks, load it with `import("./module.ts")` in the source.
 *   It becomes a part with no change here. The path must be a relative string literal.
 * - To put such a module into a hook's file, or to add a hook event, edit `hook_parts.ts`.
 * - To replace a dependency at build time, write an esbuild plugin like `stubNodeModules`, and list
 *   it in both `buildParts` and `buildCompat`.
 * - To read the output, set `CARRYOVER_READABLE_BUNDLE=1`, which turns minification off. Check
 *   sizes with `wc -c dist/bundle/parts/hook.*`, and times with `deno task bench`.
 */
import * as esbuild from "esbuild";
import { basename, relative, resolve } from "pathe";
import { HOOK_EVENTS } from "../../src/hosts/shared/hooks/dialect.ts";
import { removeTree, walkFiles } from "../../src/system/files.ts";
import { sha256Hex } from "../../src/system/hash.ts";
import { compatPlugin } from "../compat/plugin.ts";
import { HOOK_PARTS, type HookPart, INLINED_MODULES, modulesInHookPart } from "./hook_parts.ts";
import { ROOT } from "./project.ts";

export interface Bundle {
  /** The path of `main.js`. */
  main: string;
  /** The source files in the bundle, relative to the repository root. */
  inputs: string[];
}

/**
 * Gives commander and ssh-config `node_stand_in.js` in place of their `node:` imports. Loading the
 * real modules would double a command's time.
 */
const stubNodeModules: esbuild.Plugin = {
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

/** Reduces `deno.json` to its `version`, the only field that the source uses. */
const keepOnlyVersion: esbuild.Plugin = {
  name: "version-only",
  setup(build): void {
    build.onLoad({ filter: /deno\.json$/ }, ({ path }) => ({
      contents: JSON.stringify({ version: JSON.parse(Deno.readTextFileSync(path)).version }),
      loader: "json",
    }));
  },
};

/** Embeds only the languages of `stopwords-iso` that the source names, as in `lists.el`. */
const keepOnlyUsedWordLists: esbuild.Plugin = {
  name: "used-word-lists",
  setup(build): void {
    build.onLoad({ filter: /stopwords-iso\.json$/ }, ({ path }) => {
      const source = Deno.readTextFileSync(`${ROOT}/src/search/languages/common_words.ts`);
      const used = source.match(/(?<=\blists\.)[a-z]{2}\b/g);
      return {
        contents: JSON.stringify(JSON.parse(Deno.readTextFileSync(path)), used),
        loader: "json",
      };
    });
  },
};

const MAIN_MODULE = `${ROOT}/src/main.ts`;
const HOOK_MODULE = `${ROOT}/src/cli/hook.ts`;
const PROGRAM_MODULE = `${ROOT}/src/cli/program.ts`;
const SHELL_PARSER_MODULES = [
  `${ROOT}/src/text/commands/shell.ts`,
  `${ROOT}/src/text/commands/commands.ts`,
];

/**
 * Returns the name of a module's part: `src/brief/recall.ts` gives `brief.recall`. The whole path
 * is used so that modules with the same file name do not collide.
 */
export function partName(path: string): string {
  return relative(`${ROOT}/src`, path).replace(/\.ts$/, "").replaceAll("/", ".");
}

const partFile = (path: string): string => `./${partName(path)}.js`;

/**
 * Returns a plugin that leaves each `import()`ed module out of the current output, and imports the
 * module's part instead. Adds each such module to `sourceByPartFile`, for `buildParts` to build.
 */
function splitDynamicImports(sourceByPartFile: Map<string, string>): esbuild.Plugin {
  return {
    name: "split-off",
    setup(build): void {
      build.onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) => {
        const module = resolve(resolveDir, path);
        if (kind === "entry-point") return undefined;
        if (kind !== "dynamic-import") {
          // This lets esbuild drop a whole module if none of its exports is used.
          return path[0] === "." ? { path: module, sideEffects: false } : undefined;
        }
        sourceByPartFile.set(partFile(module), module);
        return { path: partFile(module), external: true };
      });
    },
  };
}

/** Makes every importer use the shell parser's own parts, because it is too large to copy. */
const shareShellParser: esbuild.Plugin = {
  name: "one-shell-parser",
  setup(build): void {
    build.onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) => {
      const module = resolve(resolveDir, path);
      const isShared = kind !== "entry-point" && SHELL_PARSER_MODULES.includes(module);
      return isShared ? { path: partFile(module), external: true } : undefined;
    });
  },
};

/**
 * Generates the virtual entry point `hook:<part>` of each hook file. The entry exports
 * `hookCommand`, imports the part's inlined modules statically, and registers them in
 * `globalThis.carried` under their part file names. `rewriteDynamicImports` makes `import()` look
 * there first.
 */
const generateHookEntries: esbuild.Plugin = {
  name: "hook-entries",
  setup(build): void {
    build.onResolve({ filter: /^hook:/ }, ({ path }) => ({ path, namespace: "hook" }));
    build.onLoad({ filter: /./, namespace: "hook" }, ({ path }) => {
      const modules = modulesInHookPart(path.slice("hook:".length) as HookPart);
      const registryEntries = modules.map((module, n) =>
        `"${partFile(`${ROOT}/src/${module}`)}": m${n}`
      );
      const lines = [
        ...modules.map((module, n) => `import * as m${n} from "./${module}";`),
        `globalThis.carried = {${registryEntries.join()}};`,
        'export { runHookCommand } from "./cli/hook.ts";',
      ];
      return { contents: lines.join("\n"), resolveDir: `${ROOT}/src` };
    });
  },
};

/** Returns the modules that commands load with `import()`, except those that are in the core. */
function modulesOutsideCore({ inputs }: esbuild.Metafile): Set<string> {
  const importsOf = (path: string, wanted: esbuild.ImportKind): string[] =>
    (inputs[path]?.imports ?? []).filter(({ kind }) => kind === wanted).map(({ path }) => path);
  const paths = Object.keys(inputs);
  const core = new Set(paths.filter((path) => resolve(ROOT, path) === resolve(PROGRAM_MODULE)));
  for (const path of core) importsOf(path, "import-statement").forEach((next) => core.add(next));
  const onDemand = paths.flatMap((path) => importsOf(path, "dynamic-import"));
  return new Set(onDemand.filter((path) => !core.has(path)).map((path) => resolve(ROOT, path)));
}

/**
 * Prepends an import of `cli/program.ts` to each of `modules`. esbuild makes a separate chunk for
 * each distinct set of importers. When every module imports the core, the core is one chunk. A
 * module of the core must not get that import, because the cycle would reorder initialisation.
 */
const keepCoreInOneChunk = (modules: Set<string>): esbuild.Plugin => ({
  name: "one-core",
  setup(build): void {
    build.onLoad(
      { filter: /\.ts$/ },
      ({ path }) =>
        modules.has(resolve(path))
          ? {
            contents: `import ${JSON.stringify(PROGRAM_MODULE)};${Deno.readTextFileSync(path)}`,
            loader: "ts",
          }
          : undefined,
    );
  },
});

/**
 * `release` is compiled with Deno 2, and `compat` with Deno 1.41. `launcher` is the release bundle,
 * adapted to be started by `deno run`.
 */
type BundleTarget = "release" | "compat" | "launcher";

/** Matches `import("./brief.recall.js")` in esbuild's output, and captures the file name. */
const PART_IMPORT = /\bimport\("\.\/([^"]+)"\)/g;
const isHandler = (file: string): boolean => file.startsWith("events.handlers.");

/**
 * Rewrites the `import("./<part>.js")` calls in one output file:
 * - In `main.js`, the path gets the prefix `parts/`. The import of `cli/hook.ts` becomes a choice
 *   of hook file, by the event name in `Deno.args`.
 * - In a part, the import first tries `globalThis.carried`, in case the running hook file has the
 *   module inlined. Event handlers are always inlined, and have no file to fall back on.
 */
function rewriteDynamicImports(text: string, isMain: boolean, target: BundleTarget): string {
  // `String(…)` hides the path from `deno run`, which would otherwise read every part at start-up.
  const importExpression = (file: string): string => {
    const path = JSON.stringify(`./${isMain ? "parts/" : ""}${file}`);
    return `import(${target === "launcher" ? `String(${path})` : path})`;
  };
  const hookImportExpression =
    HOOK_EVENTS.map((event) =>
      `Deno.args.includes("${event}")?${importExpression(`hook.${HOOK_PARTS[event][0]}.js`)}:`
    ).join("") + importExpression("hook.post-tool.js");
  return text.replace(PART_IMPORT, (_, file: string) => {
    if (isMain) {
      return `./${file}` === partFile(HOOK_MODULE)
        ? `(${hookImportExpression})`
        : importExpression(file);
    }
    const inlinedLookup = `globalThis.carried?.["./${file}"]`;
    return isHandler(file)
      ? `Promise.resolve(${inlinedLookup})`
      : `Promise.resolve(${inlinedLookup}??${importExpression(file)})`;
  });
}

/**
 * Returns a hash of the source and the locked dependencies, which is the same for every target.
 * Caches are rebuilt when it changes: see `src/home/cache/code_id.ts`.
 */
export function sourceHash(root = ROOT): string {
  const files = [...walkFiles(`${root}/src`), `${root}/deno.json`, `${root}/deno.lock`].sort();
  return sha256Hex(
    files.map((path) => relative(root, path) + sha256Hex(Deno.readFileSync(path))).join(),
  );
}

const ESBUILD_OPTIONS = {
  absWorkingDir: ROOT,
  bundle: true,
  format: "esm",
  // The libraries' browser builds import no `node:` modules.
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

type EsbuildResult = esbuild.BuildResult<typeof ESBUILD_OPTIONS>;

/**
 * Builds `main.js` and all parts in memory. Building a part reveals the modules that it loads with
 * `import()`, so esbuild runs in rounds until no new part turns up. The core is built last.
 */
async function buildParts(outdir: string): Promise<EsbuildResult[]> {
  const plugins = [keepOnlyVersion, keepOnlyUsedWordLists, stubNodeModules, shareShellParser];
  const sourceByPartFile = new Map<string, string>();
  // The hook module is inside every hook file, and the program module is built as the core.
  const handledModules = new Set([HOOK_MODULE, PROGRAM_MODULE]);
  const results: EsbuildResult[] = [];
  let entries = [
    { in: MAIN_MODULE, out: "main" },
    ...SHELL_PARSER_MODULES.map((path) => ({ in: path, out: partName(path) })),
    ...Object.keys(INLINED_MODULES).map((part) => ({ in: `hook:${part}`, out: `hook.${part}` })),
  ];
  for (const path of SHELL_PARSER_MODULES) sourceByPartFile.set(partFile(path), path);
  while (entries.length > 0) {
    for (const entry of entries) handledModules.add(entry.in);
    const result = await esbuild.build({
      ...ESBUILD_OPTIONS,
      outdir,
      entryPoints: entries,
      define: { ...ESBUILD_OPTIONS.define, process: "undefined" },
      plugins: [generateHookEntries, ...plugins, splitDynamicImports(sourceByPartFile)],
    });
    results.push(result);
    const importedParts = result.outputFiles.flatMap(({ text }) => [...text.matchAll(PART_IMPORT)])
      .map(([, file = ""]) => file).filter((file) => !isHandler(file));
    entries = [...new Set(importedParts)].map((file) => sourceByPartFile.get(`./${file}`) ?? file)
      .filter((path) => !handledModules.has(path)).map((path) => ({
        in: path,
        out: partName(path),
      }));
  }
  const buildCommands = (...morePlugins: esbuild.Plugin[]): Promise<EsbuildResult> =>
    esbuild.build({
      ...ESBUILD_OPTIONS,
      outdir,
      entryPoints: { [partName(PROGRAM_MODULE)]: PROGRAM_MODULE },
      splitting: true,
      plugins: [...plugins, ...morePlugins],
    });
  // The first build only finds out which module imports which.
  const { metafile } = await buildCommands();
  const core = await buildCommands(keepCoreInOneChunk(modulesOutsideCore(metafile)));
  return [...results, core];
}

/** Builds the compat bundle: each module once, plus polyfills for what Deno 1.41 lacks. */
function buildCompat(outdir: string): Promise<EsbuildResult> {
  return esbuild.build({
    ...ESBUILD_OPTIONS,
    outdir,
    entryPoints: { main: MAIN_MODULE },
    chunkNames: "parts/[name]-[hash]",
    splitting: true,
    inject: [`${ROOT}/scripts/compat/globals.js`],
    // `inject` only replaces the bare name `process`, and a library may write `globalThis.process`.
    define: { ...ESBUILD_OPTIONS.define, "globalThis.process": "process" },
    plugins: [keepOnlyVersion, keepOnlyUsedWordLists, stubNodeModules, compatPlugin],
  });
}

/** Writes `main.js` and `parts/` for `target` into `folder`, replacing any earlier bundle. */
export async function bundle(folder: string, target: BundleTarget): Promise<Bundle> {
  const isCompat = target === "compat";
  const results = isCompat ? [await buildCompat(folder)] : await buildParts(`${folder}/parts`);
  await esbuild.stop();
  removeTree(`${folder}/parts`);
  Deno.mkdirSync(`${folder}/parts`, { recursive: true });
  const main = `${folder}/main.js`;
  const files = results.flatMap(({ outputFiles }) => outputFiles);
  const duplicate = files.find((file) => file !== files.find(({ path }) => path === file.path));
  if (duplicate) throw new Error(`Two parts of the bundle are both called "${duplicate.path}"`);
  for (const { path, text } of files) {
    const isMain = basename(path) === "main.js";
    Deno.writeTextFileSync(
      isMain ? main : path,
      isCompat ? text : rewriteDynamicImports(text, isMain, target),
    );
  }
  const inputs = results.flatMap(({ metafile }) => Object.values(metafile.outputs))
    .flatMap(({ inputs }) => Object.keys(inputs)).map((path) =>
      relative(ROOT, resolve(ROOT, path))
    );
  return { main, inputs: [...new Set(inputs)] };
}

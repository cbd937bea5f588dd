/** Tells whether a project declares a check: as a task, through its build system, or as a tool. */
import { dirname } from "pathe";
import { attempt } from "../system/errors.ts";
import { listFolder, readSlice, statOf } from "../system/files.ts";

/** Programs that run the tasks which a file defines, and the names of that file. */
const TASK_FILES: [program: RegExp, file: RegExp][] = [
  [/^(?:npm|pnpm|yarn|bun|turbo|nx|lerna)$/, /^(?:package|turbo|nx)\.json$/],
  [/^deno$/, /^(?:deno|package)\.jsonc?$/],
  [/^make$/, /^(?:GNU)?makefile$|\.mk$/i],
  [/^just$/, /^\.?justfile$/i],
  [/^task$/, /^taskfile\./i],
  [/^mise$/, /^\.?mise\.toml$/],
  [/^composer$/, /^composer\.json$/],
  [/^(?:hatch|pdm|poe|pixi|rye|pipenv)$/, /^(?:(?:pyproject|hatch|pixi)\.toml|Pipfile)$/],
];

/** Commands that a build system has as standard, and the file that shows the build system. */
const BUILD_FILES: [key: RegExp, file: RegExp][] = [
  [/^cargo /, /^Cargo\.toml$/],
  [/^go(?: |fmt$)/, /^go\.(?:mod|work)$/],
  [/^mvnw? /, /^pom\.xml$/],
  [/^gradlew? /, /^(?:build|settings)\.gradle/],
  [/^dotnet /, /\.(?:slnx?|[cf]sproj)$/],
  [/^mix /, /^mix\.exs$/],
  [/^swift /, /^Package\.swift$/],
  [/^(?:dart|flutter) /, /^pubspec\.yaml$/],
  [/^(?:cmake|ctest)\b/, /^CMakeLists\.txt$/],
  [/^meson /, /^meson\.build$/],
  [/^bazel(?:isk)? /, /^(?:MODULE\.bazel|WORKSPACE)/],
  [/^(?:rake|rails)\b/, /^Rakefile$/],
  [/^sbt /, /^build\.sbt$/],
  [/^zig /, /^build\.zig$/],
  [/^make$/, /^(?:GNU)?makefile$/i],
  [/^deno (?:test|lint|fmt|check)$/, /^deno\.jsonc?$/],
  [/^bun test$/, /^bun(?:\.lockb?|fig\.toml)$/],
  [/^tox\b/, /^tox\.(?:ini|toml)$/],
  [/^nox\b/, /^noxfile\.py$/],
];

/** Files that list a project's tools. */
const TOOL_LISTS =
  /^(?:(?:package|composer)\.json|pyproject\.toml|setup\.(?:cfg|py)|tox\.ini|Pipfile|Gemfile|Makefile|\S*requirements\S*\.txt|\.pre-commit-config\.yaml)$/;
/** The names of tools' own files, where those do not begin with the tool's name. */
const CONFIG_NAMES: Record<string, string> = {
  tsc: "tsconfig",
  pytest: "conftest",
  "golangci-lint": ".golangci",
};
const CONFIG_FILE = /^\.|config|\.(?:ini|toml|json|xml|neon|dist|ya?ml)$/;
const MAX_MANIFEST_BYTES = 256 * 1024;

const filesFor = (table: [RegExp, RegExp][], name: string): RegExp | undefined =>
  table.find(([pattern]) => pattern.test(name))?.[1];

/**
 * Whether the command could not have passed unless the project declared it. `make lint` needs a
 * target of that name, and `cargo test` needs a `Cargo.toml`.
 */
export const provesDeclaration = (key: string): boolean =>
  !!(filesFor(BUILD_FILES, key) ?? filesFor(TASK_FILES, key.split(" ")[0] ?? ""));

/** Whether a file in `folder` or in a folder above it, up to `top`, declares the command `key`. */
export function isDeclared(key: string, top: string, folder: string): boolean {
  const [program = "", task = program] = key.split(" ");
  const taskFiles = filesFor(TASK_FILES, program);
  const wanted = taskFiles ? task : program;
  const declares = (name: string): boolean => {
    if (filesFor(BUILD_FILES, key)?.test(name)) return true;
    const isOwnConfig = name.replace(/^\./, "").startsWith(program) && CONFIG_FILE.test(name);
    if (!taskFiles && (isOwnConfig || name.startsWith(CONFIG_NAMES[program] ?? "/"))) return true;
    const path = `${top}/${folder}/${name}`;
    if (!(taskFiles ?? TOOL_LISTS).test(name) || !statOf(path)?.isFile) return false;
    const text = attempt(() => readSlice(path, 0, MAX_MANIFEST_BYTES))?.toLowerCase() ?? "";
    return text.split(/[^\w:-]+/).some((word) => word.replace(/:+$/, "") === wanted);
  };
  return (attempt(() => listFolder(`${top}/${folder}`)) ?? []).some(({ name }) => declares(name)) ||
    (folder !== "." && isDeclared(key, top, dirname(folder)));
}

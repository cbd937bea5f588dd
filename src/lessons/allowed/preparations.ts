/**
 * Lists the commands that a repair may run first: dependency installs, builds and code generation.
 * Every word of such a command must be listed, so an unknown flag or target refuses the command.
 */
import { isPreparationName } from "./build_names.ts";
import { isListedVariable } from "./variables.ts";
import { commandParts, grammar, textOf, WORKSPACE_FLAGS } from "./wrappers.ts";

interface Preparation {
  program: RegExp;
  /** The flags that the program may have, anywhere among its arguments. */
  flags?: RegExp;
  /** The arguments that may remain once the flags are removed. */
  operands?: RegExp;
  /** Returns whether an operand is an allowed script or target. All the operands must be. */
  isGoal?: (name: string) => boolean;
}

const QUIET_FLAGS = /-q+|-v+|--(?:quiet|silent|verbose|offline|no-progress|no-colou?r)/;
const JOBS = /(?:-j ?|--(?:jobs|parallel)[ =])\d+|-j|--parallel/;
const either = (...patterns: RegExp[]): RegExp => new RegExp(grammar(...patterns));

const INSTALLS: Preparation[] = [
  {
    program: /npm|pnpm|yarn|bun/,
    flags: either(
      WORKSPACE_FLAGS,
      /-[DdE]|--(?:dev|save|save-dev|save-exact|no-save|include=\w+|frozen-lockfile|immutable|prefer-offline|ignore-scripts|no-fund|no-audit)/,
    ),
    operands: /ci|(?:workspace VALUE )?(?:install|i|add|rebuild)(?: PACKAGE)*/,
  },
  { program: /yarn/, flags: /--(?:frozen-lockfile|immutable)/, operands: /(?:)/ },
  { program: /deno/, flags: /--frozen/, operands: /install|cache(?: VALUE)+/ },
  { program: /playwright|cypress/, operands: /install(?: chromium| firefox| webkit)*/ },
  {
    program: /pip[\d.]*|uv/,
    flags:
      /(?:-[rc]|--requirement|--group|--python)[ =]VALUE|-e|--(?:editable|no-deps|no-cache-dir|no-build-isolation)/,
    operands: /(?:pip )?install(?: PACKAGE| \.[\w./-]*(?:\[[\w,-]+\])?)*/,
  },
  {
    program: /uv|poetry|pdm|pipenv|rye|pixi/,
    flags:
      /(?:-[EG]|--(?:extras?|group|with|package|python|project|directory))[ =]VALUE|-d|--(?:dev|frozen|locked|no-root|no-interaction|all-(?:extras|groups|packages))/,
    operands: /sync|install|add(?: PACKAGE)+/,
  },
  { program: /venv/, operands: /\.?venv/ },
  { program: /go/, operands: /mod (?:download|tidy|vendor)|work sync|get(?: [\w./@-]+)+/ },
  { program: /cargo/, flags: /--(?:locked|dev)/, operands: /fetch|add(?: PACKAGE)+/ },
  { program: /bundler?/, flags: either(JOBS, /--local/), operands: /|install|add PACKAGE/ },
  { program: /pod|mise|asdf/, operands: /install/ },
  {
    program: /composer/,
    flags: /-[no]|--(?:dev|no-interaction|prefer-dist|optimize(?:-autoloader)?)/,
    operands: /install|dump-?autoload|require(?: [\w.-]+\/[\w.:^~-]+)+/,
  },
  { program: /mix/, operands: /deps\.(?:get|compile)/ },
  { program: /swift/, operands: /package resolve/ },
  { program: /dart|flutter/, operands: /pub (?:get|add(?: PACKAGE)+)/ },
  { program: /conan|vcpkg/, flags: /--build[ =]missing/, operands: /install(?: \.+)?/ },
  { program: /git/, flags: /--(?:init|recursive)/, operands: /submodule update/ },
];

const BUILDS: Preparation[] = [
  {
    program: /npm|pnpm|yarn|bun|deno|composer|turbo|nx|lerna/,
    flags: either(WORKSPACE_FLAGS, /workspace VALUE|run(?:-script|-many)?|task|-t|--if-present/),
    isGoal: isPreparationName,
  },
  { program: /g?make|ninja/, flags: either(JOBS, /-C VALUE|-s/), operands: /|all/ },
  {
    program: /g?make|just|task|mise|rake/,
    flags: either(JOBS, /-C VALUE|-s|run/),
    isGoal: isPreparationName,
  },
  // `rails generate` scaffolds new source files, and is no build step.
  { program: /rails/, operands: /assets:precompile|(?:css|javascript|tailwindcss):build/ },
  {
    program: /mvnw?/,
    flags: /(?:-pl|--projects|-f|-T) VALUE|-[BoUN]|-am|-ntp|--(?:also-make|batch-mode)/,
    operands:
      /(?:clean )?(?:(?:(?:test-)?compile|package|install|generate-(?:test-)?sources|dependency:(?:resolve|go-offline))(?: |$))+/,
  },
  {
    program: /gradlew?|sbt/,
    flags: /-p VALUE|clean(?= )|--(?:no-daemon|parallel|refresh-dependencies|console=\w+)/,
    isGoal: (task) => isPreparationName(task.replace(/^.*:/, "")),
  },
  {
    program: /tsc|vue-tsc/,
    flags: /-[bp]|--(?:build|project|declaration)/,
    operands: /|[\w./-]+/,
  },
  { program: /vite|next|nuxt|nuxi|astro|ng|tsup|webpack/, operands: /|build/ },
  { program: /nuxt|nuxi|astro|svelte-kit|next|react-router/, operands: /prepare|sync|typegen/ },
  { program: /wrangler/, operands: /types/ },
  { program: /prisma|buf|sqlc|templ|xcodegen/, flags: /--schema[ =]VALUE/, operands: /generate/ },
  {
    program: /graphql-codegen|relay-compiler|mockery|wire/,
    flags: /(?:-c|--config)[ =]VALUE/,
    operands: /(?:)/,
  },
  {
    program: /protoc|grpc_tools\.protoc/,
    flags: /-I ?VALUE|--(?:proto_path|[\w-]+_(?:out|opt))=\S+/,
    operands: /(?:\S+\.proto(?: |$))+/,
  },
  {
    program: /python[\d.]*/,
    flags: /-i|--inplace/,
    operands: /setup\.py (?:build|build_ext|develop)/,
  },
  { program: /maturin/, flags: /--release/, operands: /develop|build/ },
  { program: /uv|poetry|hatch|pdm/, operands: /build/ },
  {
    program: /go/,
    flags: /-o [\w.][\w./-]*|-tags[ =]VALUE|-race/,
    operands: /(?:build|generate)(?: \.[\w./-]*)*/,
  },
  {
    program: /cargo|swift|zig/,
    flags:
      /\+\w[\w.-]*|(?:-[pc]|--(?:package|bin|features|target|manifest-path))[ =]VALUE|--(?:release|workspace|all|all-targets|all-features|lib|bins|tests|build-tests|locked)/,
    operands: /build/,
  },
  {
    program: /dotnet/,
    flags: /(?:-[cf]|--(?:configuration|framework))[ =]VALUE|--(?:no-restore|nologo|locked-mode)/,
    operands: /(?:restore|build)(?: [\w./-]+)?|tool restore/,
  },
  { program: /mix/, operands: /compile|assets\.build/ },
  {
    program: /dart|flutter/,
    // This flag of build_runner replaces only files that build_runner generates.
    flags: /-d|--delete-conflicting-outputs/,
    operands: /(?:pub )?run build_runner build|gen-l10n/,
  },
  {
    program: /cmake/,
    flags: either(
      JOBS,
      /-[SBG] ?VALUE|--(?:build|preset|config)[ =]VALUE|-DCMAKE_(?:BUILD_TYPE|EXPORT_COMPILE_COMMANDS)=\w+/,
    ),
    operands: /|\.[\w./-]*|(?:--target|-t) (?:all|tests?)/,
  },
  { program: /meson/, flags: /-C VALUE/, operands: /compile|setup [\w./-]+/ },
  { program: /bazel(?:isk)?/, operands: /build(?: \/\/[\w./:-]+)+/ },
  { program: /configure|autogen\.sh|autoreconf/, flags: /-i/, operands: /(?:)/ },
  { program: /docker|podman/, operands: /compose build(?: \w[\w.-]*)*/ },
];

/** A script of the project that is named as a build, such as `node scripts/generate-types.js`. */
const SCRIPT_CALL =
  /^(?:(?:node|tsx|bun|python[\d.]*|(?:ba)?sh|ruby|php) (?:[\w.][\w./-]*\/)?)?([\w-]+)\.(?:sh|[cm]?[jt]s|py|rb|php)$/;

function matches({ program, flags, operands, isGoal }: Preparation, text: string): boolean {
  const [name = ""] = text.split(" ", 1);
  const whole = (pattern: RegExp): RegExp => new RegExp(`^(?:${grammar(pattern)})$`);
  if (!whole(program).test(name)) return false;
  const anyFlag = new RegExp(` (?:${grammar(flags ?? QUIET_FLAGS, QUIET_FLAGS)})(?= |$)`, "g");
  const rest = text.slice(name.length).replace(anyFlag, "").trim();
  return operands
    ? whole(operands).test(rest)
    : rest.split(" ").every((goal) => isPlainGoal(goal) && isGoal?.(goal));
}

const isPlainGoal = (word: string): boolean => /^:?\w[\w:.-]*$/.test(word);

/** Returns whether a command is a dependency install, a build or a code generation step. */
export function isAllowedPreparation(command: string): boolean {
  const parts = commandParts(command);
  if (!parts || parts.readsEnvFile || !parts.variables.every(isListedVariable)) return false;
  // Nothing is read from, or written to, a place outside the project.
  if (parts.core.slice(1).some((word) => /(?:^|=)(?:~|\/(?!\/))/.test(word))) return false;
  const text = textOf(parts.core).replace(/^([\w-]+)@\S+/, "$1");
  return isPreparationName(SCRIPT_CALL.exec(text)?.[1] ?? "") ||
    [...INSTALLS, ...BUILDS].some((preparation) => matches(preparation, text));
}

/** Ranks the ways in which one check was run, and finds the scratch files that each depends on. */
import { basename, dirname } from "pathe";
import { leavesPartOut } from "./allowed/checks.ts";
import { lessonBranches, visitsTo } from "./branch_evidence.ts";
import type { CommandHistory } from "./command_history.ts";
import type { BranchVisit, Pass } from "./evidence.ts";
import { isCoveredBy } from "./file_changes.ts";
import type { CommandVariant } from "./lesson.ts";

/** A pass, with its session's index in the history and its session's weight. */
export interface WeighedPass extends Pass {
  base: string;
  sessionIndex: number;
  weight: number;
}

const MAX_VARIANTS_PER_GRADE = 2;
/** An example that is longer than this lists too many files to be a good example. */
const MAX_EXAMPLE_CHARS = 110;
const ONE_PACKAGE = / (?:--filter|-F|--workspace|-pl)[ =]/;
/** A run in one package of a monorepo, or with a part left out, counts for less than a full run. */
const PARTIAL_RUN_WEIGHT = 0.3;
/** Files that make their folder a project. Whoever creates the file has made the folder. */
const PROJECT_FILE =
  /\/(?:conf\.py|setup\.py|(?:package|composer)\.json|(?:Cargo|pyproject)\.toml|go\.mod|pom\.xml|build\.gradle(?:\.kts)?|Gemfile|CMakeLists\.txt|[^/]+\.[cf]sproj)$/;
const SCRATCH_NAME =
  /(?:^|[/_.-])(?:repro|reproduc[a-z]+|scratch|playground)(?:$|[/_.\d-])|(?:^|\/)\.?(?:te?mp|worktrees)[/_.-]/;

/**
 * The kinds of variant, best first. `unlimited` is a command with its selectors removed, which
 * nobody ran. A command that names files comes before that, because a checkout can confirm files.
 */
const GRADES = ["whole", "paths", "unlimited", "names"] as const;

/**
 * Returns the paths of a pass that look like scratch files: the pass's session created them, that
 * session or a later session removed them, or their name says so.
 */
function scratchPathsOf(pass: WeighedPass, { sessions }: CommandHistory): string[] {
  const { paths = [], possiblePaths = [], sessionIndex } = pass;
  if (paths.length + possiblePaths.length === 0) return [];
  const created = sessions[sessionIndex]?.[1].created ?? [];
  const removed = sessions.slice(0, sessionIndex + 1).flatMap(([, { removed }]) => removed);
  const newProjects = created.filter((path) => PROJECT_FILE.test(path)).map((path) =>
    dirname(path)
  );
  const changed = [...created, ...newProjects, ...removed];
  // A test's name such as `shop.test_new.Case` refers to a file such as `tests/shop/test_new.py`.
  const namesCreatedFile = (name: string): boolean =>
    created.some((path) =>
      name.split(/[./]/).slice(name.includes("/") ? 1 : 0).includes(
        basename(path).replace(/\.\w+$/, ""),
      )
    );
  return [...paths, ...possiblePaths].filter((path) =>
    SCRATCH_NAME.test(path) || changed.some((pattern) => isCoveredBy(path, pattern)) ||
    (pass.limitedTo === "names" && possiblePaths.includes(path) && namesCreatedFile(path))
  );
}

/** Returns the folders that a pass names, and in which the pass's session created files. */
function filledFoldersOf(pass: WeighedPass, { sessions }: CommandHistory): string[] {
  const created = sessions[pass.sessionIndex]?.[1].created ?? [];
  return [...pass.paths ?? [], ...pass.possiblePaths ?? []].filter((folder) =>
    created.some((path) => path.startsWith(`${folder}/`))
  );
}

/** Returns the same pass without its selectors, if its runner is valid without them. */
function withoutSelectors(pass: WeighedPass): WeighedPass[] {
  const { unlimited: command, paths = [] } = pass;
  if (!command) return [];
  const names = command.split(/[\s/='"]/);
  const isStillNamed = (path: string): boolean => names.includes(basename(path).replace(/.* /, ""));
  return [{ ...pass, command, paths: paths.filter(isStillNamed), possiblePaths: [] }];
}

function gradeOf({ command, unlimited, limitedTo }: Pass): typeof GRADES[number] {
  if (command === unlimited) return "unlimited";
  if (!limitedTo) return "whole";
  return limitedTo === "paths" && command.length <= MAX_EXAMPLE_CHARS ? "paths" : "names";
}

const totalWeight = (passes: WeighedPass[]): number =>
  [...new Map(passes.map(({ sessionIndex, weight }) => [sessionIndex, weight])).values()]
    .reduce((sum, weight) => sum + weight, 0);

/** Returns the branches on which the command has passed, in all the sessions. */
function branchesOf(
  command: string,
  base: string,
  { sessions }: CommandHistory,
): BranchVisit[] | undefined {
  return lessonBranches(sessions.flatMap(([, evidence]) => {
    const passes = evidence.uses.find((use) => use.base === base)?.passed ?? [];
    // Any pass shows that the runner works on a branch, but a pass with other flags does not show
    // that those flags do.
    const alike = passes.filter((pass) =>
      pass.limitedTo || [pass.command, pass.unlimited].includes(command)
    );
    return visitsTo(alike.flatMap(({ branches }) => branches), evidence);
  }));
}

/**
 * Returns the variants of one check, best first. The reader gets the first variant that can be run
 * in the reader's checkout. `passes` are latest first.
 *
 * Suppose that three sessions ran `pytest test_repro.py`, `pytest tests/test_cart.py` and `pytest
 * -k cents`. No session ran the whole suite, so the variants are `pytest tests/test_cart.py`, then
 * `pytest test_repro.py` in case git tracks that file, and then `pytest`.
 */
export function variantsOf(passes: WeighedPass[], history: CommandHistory): CommandVariant[] {
  const byBase = Map.groupBy(passes, ({ base }) => base);
  const all = [...passes, ...passes.flatMap(withoutSelectors)];
  const ranked = [...Map.groupBy(all, ({ command }) => command).values()].map((same) => {
    const pass = same[0] as WeighedPass;
    const grade = gradeOf(pass);
    const isPartial = ONE_PACKAGE.test(pass.base) || leavesPartOut(pass.command);
    // Examples seldom recur, so they go by how usual their runner is, and by brevity.
    const score = grade === "whole" || grade === "unlimited"
      ? totalWeight(same) * (isPartial ? PARTIAL_RUN_WEIGHT : 1)
      : (totalWeight(same) + totalWeight(byBase.get(pass.base) ?? [])) / pass.command.length;
    const fewest = (pathsOf: typeof scratchPathsOf): string[] =>
      same.map((each) => pathsOf(each, history)).sort((a, b) => a.length - b.length)[0] ?? [];
    const [scratchPaths, filledFolders] = [fewest(scratchPathsOf), fewest(filledFoldersOf)];
    return { pass, grade, score, scratchPaths, filledFolders };
  }).sort((a, b) => b.score - a.score || a.pass.command.length - b.pass.command.length);
  const best = GRADES.flatMap((grade) => {
    const graded = ranked.filter((variant) => variant.grade === grade);
    return [
      ...graded.filter(({ scratchPaths }) => !scratchPaths[0]).slice(0, MAX_VARIANTS_PER_GRADE),
      ...graded.filter(({ scratchPaths }) => scratchPaths[0]).slice(0, 1),
    ];
  });
  const firstAlwaysValid = best.findIndex(({ pass, scratchPaths, filledFolders }) =>
    !pass.paths?.length && scratchPaths.length + filledFolders.length === 0
  );
  return best.slice(0, firstAlwaysValid + 1 || undefined).map((
    { pass, grade, scratchPaths, filledFolders },
  ) => ({
    command: pass.command,
    isExample: grade === "paths" || grade === "names" || undefined,
    script: pass.script,
    paths: pass.paths ?? [],
    scratchPaths,
    filledFolders: filledFolders[0] ? filledFolders : undefined,
    branches: branchesOf(pass.command, pass.base, history),
  }));
}

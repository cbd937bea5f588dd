/** Ranks the ways in which one check was run, and finds the scratch files that each depends on. */
import { basename } from "pathe";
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
/** A run in one package of a monorepo counts for less than a run in all the packages. */
const ONE_PACKAGE = / (?:--filter|-F|--workspace|-pl)[ =]/;
const ONE_PACKAGE_WEIGHT = 0.3;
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
  const changed = [...created, ...removed];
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

/** Returns the same pass without its selectors, if its runner is valid without them. */
function withoutSelectors(pass: WeighedPass): WeighedPass[] {
  const { unlimited: command, paths = [] } = pass;
  if (!command) return [];
  const isStillNamed = (path: string): boolean => command.includes(basename(path));
  return [{ ...pass, command, paths: paths.filter(isStillNamed), possiblePaths: [] }];
}

function gradeOf({ command, unlimited, limitedTo }: Pass): typeof GRADES[number] {
  if (!limitedTo) return "whole";
  if (command === unlimited) return "unlimited";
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
    const alike = passes.filter((pass) => pass.limitedTo || pass.command === command);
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
    // Examples seldom recur, so they go by how usual their runner is, and by brevity.
    const score = grade === "whole" || grade === "unlimited"
      ? totalWeight(same) * (ONE_PACKAGE.test(pass.base) ? ONE_PACKAGE_WEIGHT : 1)
      : (totalWeight(same) + totalWeight(byBase.get(pass.base) ?? [])) / pass.command.length;
    const [scratchPaths = []] = same.map((each) => scratchPathsOf(each, history))
      .sort((a, b) => a.length - b.length);
    return { pass, grade, score, scratchPaths };
  }).sort((a, b) => b.score - a.score || a.pass.command.length - b.pass.command.length);
  const best = GRADES.flatMap((grade) => {
    const graded = ranked.filter((variant) => variant.grade === grade);
    return [
      ...graded.filter(({ scratchPaths }) => !scratchPaths[0]).slice(0, MAX_VARIANTS_PER_GRADE),
      ...graded.filter(({ scratchPaths }) => scratchPaths[0]).slice(0, 1),
    ];
  });
  const firstAlwaysValid = best.findIndex(({ pass, scratchPaths }) =>
    !pass.paths?.length && scratchPaths.length === 0
  );
  return best.slice(0, firstAlwaysValid + 1 || undefined).map(({ pass, grade, scratchPaths }) => ({
    command: pass.command,
    isExample: grade === "paths" || grade === "names" || undefined,
    script: pass.script,
    paths: pass.paths ?? [],
    scratchPaths,
    branches: branchesOf(pass.command, pass.base, history),
  }));
}

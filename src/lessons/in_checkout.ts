/**
 * Picks the command lessons that a reader is told. The cached candidates come from sessions alone,
 * and the reader's checkout then shows which can be run.
 */
import { isAbsolute } from "pathe";
import type { Context } from "../home/context.ts";
import type { Checkout } from "../projects/checkout.ts";
import { deadlineIn } from "../system/deadline.ts";
import { attempt } from "../system/errors.ts";
import { exists, listFolder } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { folderOf } from "./command_folder.ts";
import { isDeclared, provesDeclaration } from "./declarations.ts";
import { type CommandVariant, type Lesson, toldAs, type WorkingCommand } from "./lesson.ts";

const MAX_PER_CHECK_KIND = 4;
const MAX_COMMANDS = 10;
const GIT_TIMEOUT_MS = { hook: 150, command: 3000 };

/** Whether a work tree has code. A tree with only documents says nothing about any command. */
function hasCode(top: string): boolean {
  return (attempt(() => listFolder(top)) ?? []).some(({ name }) =>
    !/^(?:\.|licen[cs]e)|\.(?:md|txt)$|^readme/i.test(name)
  );
}

/** Returns those of the paths that git tracks, or undefined if git cannot tell. */
async function trackedAmong(
  { env, deadline, isHook }: Context,
  checkout: Checkout,
  paths: string[],
): Promise<string[] | undefined> {
  const existing = [...new Set(paths)].filter((path) => exists(`${checkout.top}/${path}`));
  if (existing.length === 0) return [];
  if (!checkout.commonDir || checkout.jjRepo) return undefined;
  const result = await tryGit(
    env,
    ["--literal-pathspecs", "ls-files", "-z", "--recurse-submodules", "--", ...existing],
    {
      cwd: checkout.top,
      deadline: deadlineIn(GIT_TIMEOUT_MS[isHook ? "hook" : "command"], deadline),
    },
  );
  if (!result?.ok) return undefined;
  const files = `\0${result.text}`;
  return existing.filter((path) => files.includes(`\0${path}\0`) || files.includes(`\0${path}/`));
}

const pathsToTrack = ({ script, scratchPaths }: CommandVariant): string[] =>
  script ? [script, ...scratchPaths] : scratchPaths;

/** Returns the candidates that count, each with its first variant that the reader can run. */
async function runnableCommands(
  context: Context,
  tree: Checkout | undefined,
  isPresent: (path: string) => boolean,
  candidates: WorkingCommand[],
): Promise<WorkingCommand[]> {
  const allVariants = candidates.flatMap(({ variants }) => variants);
  const tracked = tree && await trackedAmong(context, tree, allVariants.flatMap(pathsToTrack));
  const canRun = (variant: CommandVariant): boolean =>
    variant.paths.every(isPresent) &&
    (tracked
      ? pathsToTrack(variant).every((path) => tracked.includes(path))
      : variant.scratchPaths.length === 0);
  const isProjectsOwn = (key: string, { script, command }: CommandVariant): boolean =>
    script
      ? !!tracked
      : tree
      ? isDeclared(key, tree.top, folderOf(command))
      : provesDeclaration(key);
  return candidates.flatMap((candidate) => {
    const { key, check, sessions, variants } = candidate;
    const variant = variants.find(canRun);
    if (!variant || (sessions.length < 2 && !isProjectsOwn(key, variant))) return [];
    return { ...candidate, ...toldAs(check, variant) };
  });
}

/** Puts the best command of each kind first, and the same command in other folders last. */
function mostVaried(commands: WorkingCommand[]): WorkingCommand[] {
  const chosen: { command: WorkingCommand; rank: number }[] = [];
  for (const command of commands) {
    const sameKind = chosen.filter((other) => other.command.check === command.check);
    const addsLittle = command.isExample && command.sessions.length < 2 && sameKind.length > 0;
    if (addsLittle || sameKind.length === MAX_PER_CHECK_KIND) continue;
    const isDuplicateKey = sameKind.some((other) => other.command.key === command.key);
    chosen.push({ command, rank: sameKind.length === 0 ? 0 : isDuplicateKey ? 2 : 1 });
  }
  return chosen.sort((a, b) => a.rank - b.rank).slice(0, MAX_COMMANDS)
    .map(({ command }) => command);
}

/**
 * Returns the rejections and the repairs whose files exist, and then the commands that count. A
 * command counts if it passed in two sessions or the project declares it, its files exist, and git
 * tracks its script. Without a checkout, as on a server, the sessions' own evidence of scratch
 * files decides.
 */
export async function fitToCheckout(
  context: Context,
  checkout: Checkout | undefined,
  lessons: Lesson[],
): Promise<Lesson[]> {
  if (lessons.length === 0) return [];
  const tree = checkout && hasCode(checkout.top) ? checkout : undefined;
  const isPresent = (path: string): boolean =>
    isAbsolute(path) ? !!checkout && exists(path) : !tree || exists(`${tree.top}/${path}`);
  const others = lessons.flatMap((lesson): Lesson[] => {
    if (lesson.kind !== "repair") return lesson.kind === "command" ? [] : [lesson];
    const wording = lesson.wordings.find(({ paths }) => paths.every(isPresent));
    return wording ? [{ ...lesson, text: wording.text }] : [];
  });
  const candidates = lessons.filter((lesson) => lesson.kind === "command");
  const commands = mostVaried(await runnableCommands(context, tree, isPresent, candidates));
  return [...others, ...commands];
}

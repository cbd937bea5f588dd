/**
 * Picks the command lessons that a reader is told. The cached candidates come from sessions alone,
 * and the reader's checkout then shows which can be run.
 */
import { isAbsolute } from "pathe";
import type { Context } from "../home/context.ts";
import type { Checkout } from "../projects/checkout.ts";
import { exists } from "../system/files.ts";
import { goneAmong, hasProjectFiles, isInstalledPath, trackedAmong } from "./checkout_files.ts";
import { folderOf } from "./command_folder.ts";
import { isDeclared, provesDeclaration } from "./declarations.ts";
import { type CommandVariant, type Lesson, toldAs, type WorkingCommand } from "./lesson.ts";

const MAX_PER_CHECK_KIND = 4;
const MAX_COMMANDS = 10;

/** Returns the paths that count against a variant if git does not track them. */
const pathsToTrack = ({ script, scratchPaths, filledFolders = [] }: CommandVariant): string[] => [
  ...script ? [script] : [],
  ...scratchPaths,
  ...filledFolders,
];

function pathsOf(lesson: Lesson): string[] {
  if (lesson.kind === "repair") return lesson.wordings.flatMap(({ paths }) => paths);
  return lesson.kind === "command"
    ? lesson.variants.flatMap((variant) => [...variant.paths, ...pathsToTrack(variant)])
    : [];
}

/** Returns the candidates that count, each with its first variant that the reader can run. */
async function runnableCommands(
  context: Context,
  checkout: Checkout | undefined,
  isGone: (path: string) => boolean,
  candidates: WorkingCommand[],
): Promise<WorkingCommand[]> {
  const present = candidates.flatMap(({ variants }) => variants).flatMap(pathsToTrack)
    .filter((path) => checkout && exists(`${checkout.top}/${path}`));
  const tracked = checkout && await trackedAmong(context, checkout, present);
  const isScratch = (path: string, { scratchPaths }: CommandVariant): boolean =>
    tracked && present.includes(path)
      ? !tracked.includes(path)
      : scratchPaths.includes(path) || isGone(path);
  const canRun = (variant: CommandVariant): boolean =>
    !variant.paths.some(isGone) && !pathsToTrack(variant).some((path) => isScratch(path, variant));
  const top = checkout && hasProjectFiles(checkout.top) ? checkout.top : undefined;
  const isProjectsOwn = (key: string, { script, command }: CommandVariant): boolean =>
    script
      ? !!tracked?.includes(script)
      : top
      ? isDeclared(key, top, folderOf(command))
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
 * Returns the rejections and the repairs whose files are not gone, and then the commands that
 * count. A command counts if it passed in two sessions or the project declares it, its files are
 * not gone, and git tracks its script. Where the checkout shows nothing about a file, as on a
 * server, the sessions' own evidence of scratch files decides.
 */
export async function fitToCheckout(
  context: Context,
  checkout: Checkout | undefined,
  lessons: Lesson[],
): Promise<Lesson[]> {
  if (lessons.length === 0) return [];
  const inProject = lessons.flatMap(pathsOf).filter((path) => !isAbsolute(path));
  const gone = checkout && await goneAmong(context, checkout, inProject);
  const isGone = (path: string): boolean =>
    isAbsolute(path) ? !checkout || !exists(path) : !!gone?.has(path);
  const others = lessons.flatMap((lesson): Lesson[] => {
    if (lesson.kind !== "repair") return lesson.kind === "command" ? [] : [lesson];
    // The repair's own install may bring the file, as `composer install` brings `vendor/bin/pest`.
    const isLacking = (path: string): boolean =>
      isGone(path) && !("first" in lesson.fix && isInstalledPath(path));
    const wording = lesson.wordings.find(({ paths }) => !paths.some(isLacking));
    return wording ? [{ ...lesson, text: wording.text }] : [];
  });
  const candidates = lessons.filter((lesson) => lesson.kind === "command");
  const commands = mostVaried(await runnableCommands(context, checkout, isGone, candidates));
  return [...others, ...commands];
}

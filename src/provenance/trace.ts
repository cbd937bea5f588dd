/** Finds the sessions behind a commit, an uncommitted line or a file, from git and the vault. */
import { toNfc } from "../text/globs.ts";
import { type Activity, type ActivityQuery, pathsMeantBy } from "./activity.ts";
import { combine, linkCommit } from "./links.ts";
import {
  COMMIT_DURATION_MS,
  COMMIT_TIME_SLACK_MS,
  type GitCommit,
  type Link,
  LOOK_BACK_MS,
} from "./evidence.ts";
import { linkForEdits } from "./edit_rules.ts";
import { authorTest } from "./authors.ts";
import type { Repository } from "./repository.ts";

const MAX_MERGED_COMMITS = 200;
/** How many of a file's commits are searched for its earlier names and for its sessions. */
const MAX_FILE_COMMITS = 300;

const isSure = ({ confidence }: Link): boolean => confidence === "sure";
const sureFirst = (a: Link, b: Link): number => Number(isSure(b)) - Number(isSure(a));

/** The vault's side of a trace. In remote mode the server answers. */
export interface SessionSource {
  activities(query: ActivityQuery): Promise<Activity[]>;
  /** Returns the author's name if the author is a teammate, and not the reader. */
  teammate(author: string | undefined): Promise<string | undefined>;
}

/**
 * Joins the links of the commits that a merge brought in. The session with the most commits comes
 * first.
 */
function mergedLinks(links: Link[]): Link[] {
  return [...Map.groupBy(links, ({ session }) => session).values()]
    .map((own) => own.sort(sureFirst).reduce(combine))
    .map((link): Link => isSure(link) ? { ...link, evidence: "merged" } : link)
    .sort((a, b) => sureFirst(a, b) || b.times.length - a.times.length);
}

/** Returns the sessions behind a commit, best first. */
export async function traceCommit(
  repository: Repository,
  source: SessionSource,
  commit: GitCommit,
): Promise<Link[]> {
  const isMerge = commit.parents.length > 1;
  const merged = isMerge ? await repository.mergedCommits(commit, MAX_MERGED_COMMITS) : [];
  const [activities, ancestors] = await Promise.all([
    source.activities({
      since: Math.min(...[commit, ...merged].map(({ authoredAt }) => authoredAt)) - LOOK_BACK_MS,
      until: Math.max(commit.authoredAt, commit.committedAt) + COMMIT_TIME_SLACK_MS,
    }),
    repository.ancestorsOf(commit),
  ]);
  const mayBeAuthor = authorTest(await repository.userIdentity(), [commit, ...ancestors]);
  const teammates = new Set<string | undefined>();
  for (const author of new Set(activities.map(({ author }) => author))) {
    if (await source.teammate(author)) teammates.add(author);
  }
  const linksOf = (linked: GitCommit, earlier: GitCommit[]): Link[] =>
    linkCommit(linked, activities, {
      ancestors: earlier,
      mayBeAuthor: ({ author }) => mayBeAuthor(linked, teammates.has(author)),
    });
  const links = [
    ...mergedLinks(merged.flatMap((linked, index) => linksOf(linked, merged.slice(index + 1)))),
    ...linksOf(commit, ancestors),
  ].filter((link, index, all) =>
    all.findIndex(({ session }) => session === link.session) === index
  );
  return links.sort(sureFirst);
}

export const countEditedFiles = ({ edits }: Link): number =>
  new Set(edits.map(({ path }) => path)).size;

/**
 * Narrows a commit's links to one of its files. The result has the sessions that edited the file,
 * after any session that only ran the commit. A session that is linked only by its edits of other
 * files is dropped. If several sessions could have written the line, none of them is sure.
 */
export function linksForFile(links: Link[], path: string): FileLink[] {
  const narrowed = links.map((link) => ({
    ...link,
    editedFiles: countEditedFiles(link),
    edits: link.edits.filter((edit) => edit.path === path),
  }));
  const editors = narrowed.filter(({ edits }) => edits.length > 0).map((link) => {
    // Of a squash's commits, only those from the file's first edit to its last one matter.
    const [first = 0, last = 0] = [link.edits[0]?.at, link.edits.at(-1)?.at];
    const end = link.times.find((at) => at >= last) ?? Infinity;
    const times = link.times.filter((at) => at >= first && at <= end);
    return times.length > 0 ? { ...link, times } : link;
  });
  const others = narrowed.filter(({ edits, evidence }) =>
    edits.length === 0 && evidence !== "edited" && evidence !== "same-files"
  );
  const committers = others.filter(({ evidence }) => evidence === "committed");
  const candidates = editors.length > 0 ? editors : others;
  const isContested = candidates.filter(isSure).length > 1;
  return [
    ...editors.length > 0 ? committers : [],
    ...candidates.map((link): Link => isContested ? { ...link, confidence: "probable" } : link),
  ];
}

const newestFirst = (a: Link, b: Link): number => Math.max(...b.times) - Math.max(...a.times);

/**
 * Returns the sessions that edited a file in this work tree since the file's last commit, newest
 * first. Sessions do not store what an edit wrote, so these links are only probable.
 */
export async function traceUncommitted(
  repository: Repository | undefined,
  source: SessionSource,
  top: string,
  path: string,
): Promise<Link[]> {
  const [lastCommit] = await repository?.fileHistory(path, 1) ?? [];
  const since = lastCommit && lastCommit.authoredAt + 1000;
  const activities = await source.activities({ since, paths: [path] });
  const isHere = ({ worktree }: Activity): boolean => !worktree || worktree === top;
  const linksOf = (candidates: Activity[]): Link[] =>
    candidates.flatMap(({ session, edits }) =>
      linkForEdits(
        session,
        edits.filter((edit) =>
          edit.at >= (since ?? 0) && pathsMeantBy(edit.path).includes(toNfc(path))
        ),
      )
    ).sort(newestFirst);
  const here = linksOf(activities.filter(isHere));
  // The checkout may have been moved, or the session may have started in another worktree.
  return here.length > 0 ? here : linksOf(activities);
}

export interface FileLink extends Link {
  /** How many of the commit's files the session edited, if `edits` is narrowed to one file. */
  editedFiles?: number;

  /** The file's newest commit that is linked to the session. */
  commit?: GitCommit;
}

/**
 * Returns the sessions that changed a file, newest first, and the file's earlier names. A session
 * counts if it edited the file under the name that the file had then, or if it made a commit of the
 * file that no session's edits explain, as after `sed -i` or a code generator.
 */
export async function traceFile(
  repository: Repository | undefined,
  source: SessionSource,
  path: string,
): Promise<{ links: FileLink[]; earlierPaths: string[]; isTracked: boolean }> {
  const history = await repository?.fileHistory(path, MAX_FILE_COMMITS) ?? [];
  /** Each name of the file, with the time at which the file lost the name. */
  const names = new Map([[toNfc(path), Infinity]]);
  for (const [index, { files: [name = path] }] of history.entries()) {
    if (!names.has(name)) names.set(name, history[index - 1]?.authoredAt ?? Infinity);
  }
  const activities = await source.activities({ paths: [...names.keys()] });
  const links = new Map<string, FileLink>();
  for (const { session, edits } of activities) {
    const own = edits.filter((edit) =>
      [...names].some(([name, until]) =>
        edit.at <= until + 1000 && pathsMeantBy(edit.path).includes(name)
      )
    );
    for (const link of linkForEdits(session, own)) {
      links.set(session, { ...link, confidence: "sure" });
    }
  }
  for (const [index, commit] of history.entries()) {
    const candidates = linkCommit(commit, activities, { ancestors: history.slice(index + 1) })
      .filter(({ confidence, evidence }) =>
        confidence === "sure" || /^(?:edited|committed)$/.test(evidence)
      );
    const editors = candidates.filter(({ edits }) => edits.length > 0);
    // Only this file's edits are known here, so an equal subject alone is too little.
    const committers = candidates.filter(({ times, edits }) =>
      edits.length === 0 &&
      times.some((at) => Math.abs(at - commit.authoredAt) < COMMIT_DURATION_MS)
    );
    for (const link of editors.some(isSure) ? editors : [...committers.slice(0, 1), ...editors]) {
      const known = links.get(link.session);
      const isLatest = !known || Math.max(...link.times) >= Math.max(...known.times);
      if (isLatest) {
        links.set(link.session, {
          ...link,
          confidence: known?.confidence ?? link.confidence,
          commit,
        });
      }
    }
  }
  return {
    links: [...links.values()].sort(newestFirst),
    earlierPaths: [...names.keys()].slice(1),
    isTracked: history.length > 0,
  };
}

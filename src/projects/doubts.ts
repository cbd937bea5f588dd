/** What a person should know about how a checkout was identified. */
import type { Environment } from "../system/environment.ts";
import { trustCommand } from "../system/git.ts";
import { pasteable } from "../system/quoting.ts";
import { DAY } from "../system/time.ts";
import { placePath, readPlace } from "./places.ts";
import { type Project, storedProject } from "./projects.ts";

const NEWS_FOR = 7 * DAY;
const MOST_DOUBTS = 3;

export interface Doubt {
  problem: string;
  /** When to run `fix`, the command that settles it. */
  condition: string;
  fix: string;
  /** Whether it is worth saying unasked. */
  pressing: boolean;
}

export function doubtsAbout(env: Environment, { id, by, checkout }: Project): Doubt[] {
  const place = checkout && readPlace(placePath(env, checkout.main));
  if (!place) return [];
  const { refused, apart = { ids: [], since: 0 } } = place;
  const others = new Set(apart.ids.flatMap((other) => storedProject(env, other)?.id ?? []));
  others.delete(id);
  const refusal = {
    problem:
      "git refuses this folder, which another user owns, so its repository's memory is not found",
    condition: "If you trust the folder",
    fix: trustCommand(checkout.top),
    pressing: true,
  };
  return [
    ...refused && by === "path" ? [refusal] : [],
    ...[...others].slice(0, MOST_DOUBTS).map((other) => ({
      problem:
        `Project ${other} shares only a path or a first commit with this one, so its memory ` +
        "is kept apart",
      condition: "If you know that they are one project",
      fix: pasteable(["project", "link", checkout.main, other]),
      pressing: env.now() - apart.since < NEWS_FOR,
    })),
  ];
}

export const doubtLine = ({ problem, condition, fix }: Doubt): string =>
  `${problem}. ${condition}: ${fix}`;

export function pressingDoubts(env: Environment, project: Project): string[] {
  return doubtsAbout(env, project).filter(({ pressing }) => pressing).map(doubtLine);
}

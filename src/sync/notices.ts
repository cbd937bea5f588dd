/** What a sync that nobody watched has to say, kept for the next briefs and the next command. */
import { GLOBAL } from "../home/layout.ts";
import { statePath } from "../home/state.ts";
import type { SyncReport } from "./report.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { readState, writeState } from "../system/files.ts";
import { asList } from "../system/json.ts";
import { pasteable } from "../system/quoting.ts";
import { DAY } from "../system/time.ts";

/** Something that arrived unasked, and that a person should hear of. */
interface News {
  at: number;
  text: string;
  /** Set once a command has printed it. */
  told?: boolean;
}

const NEWS_LIFE = DAY;
const MOST_NEWS = 20;
const MOST_IN_BRIEF = 3;

function readNews(env: Environment, owner: string): News[] {
  return (asList(readState(statePath(env, "syncNews", owner))) as News[])
    .filter((news) => typeof news?.text === "string" && (!news.told || isRecent(env, news)));
}

function writeNews(env: Environment, owner: string, news: News[]): void {
  attempt(() => writeState(statePath(env, "syncNews", owner), news));
}

const isRecent = (env: Environment, { at }: News): boolean => env.now() - at < NEWS_LIFE;

function addNews(env: Environment, owner: string, texts: string[]): void {
  const older = readNews(env, owner).filter(({ text }) => !texts.includes(text));
  const added = texts.map((text) => ({ at: env.now(), text }));
  writeNews(env, owner, [...added, ...older].slice(0, MOST_NEWS));
}

/** The last day's news, for a brief. */
export function recentNews(env: Environment, project: string): string[] {
  const recent = [...new Set([project, GLOBAL])].flatMap((owner) => readNews(env, owner))
    .filter((news) => isRecent(env, news)).map(({ text }) => text);
  const more = recent.length - MOST_IN_BRIEF;
  return [...recent.slice(0, MOST_IN_BRIEF), ...more > 0 ? [`Sync has ${more} more notices.`] : []];
}

/** The news that no command has printed yet. It then counts as printed. */
export function takeNews(env: Environment, project: string): string[] {
  return [...new Set([project, GLOBAL])].flatMap((owner) => {
    const all = readNews(env, owner);
    const untold = all.filter(({ told }) => !told).map(({ text }) => text);
    if (untold.length > 0) writeNews(env, owner, all.map((news) => ({ ...news, told: true })));
    return untold;
  });
}

/** A record's id is a teammate's text, so a brief shows these lines as stored data. */
export function keepNews(env: Environment, { notable, restored }: SyncReport): void {
  const news = [
    ...notable.filter(({ stop }) => stop).map(({ id, scope, author }) => ({
      scope,
      text: `Sync brought a trap that stops a command: ${id}${author ? `, by ${author}` : ""}.`,
    })),
    ...restored.map(({ id, scope }) => ({
      scope,
      text: `Sync brought back ${id}, whose file was missing. ` +
        `To remove it: ${pasteable(["forget", id], scope)}`,
    })),
  ];
  for (const owner of new Set(news.map(({ scope }) => scope))) {
    addNews(env, owner, news.filter(({ scope }) => scope === owner).map(({ text }) => text));
  }
}

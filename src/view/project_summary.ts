/** Reduces a project's page to what the overview of all projects shows and searches. */
import { isGlobalId } from "../vault/records/record.ts";
import type { ProjectPage } from "./project_page.ts";

export type ProjectSummary = ReturnType<typeof summariseProject>;

export function summariseProject({ content }: ProjectPage) {
  const { project, now, sessions, unlisted, active, records, review, damaged, health } = content;
  const sessionsWithTask = sessions.filter(({ state }) => state);
  const unfinished = sessionsWithTask.filter(({ id }) => active.includes(id));
  const latest = sessionsWithTask.filter(({ background }) => !background).slice(0, 1);
  const featured = new Set(unfinished.length > 0 ? unfinished : latest);
  return {
    ...project,
    writtenAt: now,
    sessions: sessions.length + unlisted,
    last: sessions[0]?.end,
    hosts: [...new Set(sessions.map(({ host }) => host))],
    records: records.filter((record) => record.open && !isGlobalId(record.id)).length,
    // The same items as in the page's Review tab.
    review: review.length + damaged.length + health.filter(({ status }) => status !== "ok").length,
    tasks: sessionsWithTask.map((session) => {
      const { id, title, firstTask, host, branch, firstBranch, end, status } = session;
      // A featured task is listed without a search.
      return {
        id,
        title,
        firstTask,
        host,
        branch,
        firstBranch,
        end,
        status,
        isFeatured: featured.has(session),
      };
    }),
  };
}

/** Scoring the handoff that follows a whole session. */
import type { Session } from "./corpus.ts";
import { isOpenFailure, squeezed } from "./judge.ts";
import type { Tally } from "./tally.ts";

const quotes = (text: string, words: string): boolean =>
  squeezed(text).includes(squeezed(words).slice(0, 40));

/** `stored` is all that the vault holds of what the person said in the session. */
export function scoreHandoff(
  tally: Tally,
  session: Session,
  handoff: string,
  stored: string,
): void {
  const { project, name, requests, titles, asides, runs } = session;
  const count = (measure: string, isHit: boolean, example: string): void =>
    tally.count(measure, project, isHit, `${name.slice(0, 8)} ${example.slice(0, 300)}`);
  const opening = requests.find((request) => request.split(/\s+/).length >= 4);
  const names = [...opening ? [opening] : [], ...titles];
  if (names.length > 0) {
    count(
      "Handoffs that quote the opening task, title or plan",
      names.some((text) => quotes(handoff, text)),
      names[0] ?? "",
    );
  }
  for (const words of asides) {
    count("Arguments, queued words and refusals that are stored", quotes(stored, words), words);
  }
  const line = /^- Last failed command: (.*)/m.exec(handoff)?.[1];
  const shown = squeezed(line?.split(" → ")[0] ?? "");
  const index = line
    ? runs.findLastIndex(({ command }) => squeezed(command).startsWith(shown))
    : -1;
  // One that an earlier session left open is judged there.
  if (line && index >= 0) {
    count("Failures shown that are true and open", isOpenFailure(runs, index), line);
  }
  const open = runs.findLastIndex((_, at) => at >= runs.length - 6 && isOpenFailure(runs, at));
  if (open >= 0) {
    count(
      "Open failures among the last six commands that are shown",
      index === open,
      runs[open]?.command ?? "",
    );
  }
}

/** Scores the handoff that follows a complete session. */
import type { Session } from "./corpus.ts";
import { isOpenFailure, lettersAndDigits } from "./judge.ts";
import type { Tally } from "./tally.ts";

/** Returns whether `text` contains the first 40 letters and digits of `words`. */
const quotes = (text: string, words: string): boolean =>
  lettersAndDigits(text).includes(lettersAndDigits(words).slice(0, 40));

/**
 * Adds the handoff's scores to `tally`. `storedUserText` is all the user text that the vault has
 * for the session.
 */
export function scoreHandoff(
  tally: Tally,
  session: Session,
  handoff: string,
  storedUserText: string,
): void {
  const { project, name, requests, titles, asides, runs } = session;
  const count = (measure: string, isHit: boolean, example: string): void =>
    tally.count(measure, project, isHit, `${name.slice(0, 8)} ${example.slice(0, 300)}`);
  const firstRequest = requests.find((request) => request.split(/\s+/).length >= 4);
  const taskDescriptions = [...firstRequest ? [firstRequest] : [], ...titles];
  if (taskDescriptions.length > 0) {
    count(
      "Handoffs that quote the opening task, title or plan",
      taskDescriptions.some((text) => quotes(handoff, text)),
      taskDescriptions[0] ?? "",
    );
  }
  for (const words of asides) {
    count(
      "Arguments, queued words and refusals that are stored",
      quotes(storedUserText, words),
      words,
    );
  }
  const line = /^- Last failed command: (.*)/m.exec(handoff)?.[1];
  const shownCommand = lettersAndDigits(line?.split(" → ")[0] ?? "");
  const shownIndex = line
    ? runs.findLastIndex(({ command }) => lettersAndDigits(command).startsWith(shownCommand))
    : -1;
  // A failure left open by an earlier session is not in `runs`. It is scored with that session.
  if (line && shownIndex >= 0) {
    count("Failures shown that are true and open", isOpenFailure(runs, shownIndex), line);
  }
  const openFailureIndex = runs.findLastIndex((_, runIndex) =>
    runIndex >= runs.length - 6 && isOpenFailure(runs, runIndex)
  );
  if (openFailureIndex >= 0) {
    count(
      "Open failures among the last six commands that are shown",
      shownIndex === openFailureIndex,
      runs[openFailureIndex]?.command ?? "",
    );
  }
}

// The overview of one project, which shows the start of each other view.
import { data, routeTo } from "./data.js";
import { link, make, mutedText, pagedList, section } from "./elements.js";
import { briefSummary, lessonRow, noRecords, openRecords } from "./memory.js";
import { recordRow, reviewRows } from "./memory.js";
import { latestDays } from "./recap.js";
import { tasksInProgress } from "./sessions.js";

export function homeView() {
  const linkToAll = (name, amount) =>
    amount > 0 && link(routeTo([name]), "a", `All ${amount.toLocaleString("en")} →`);
  const [records, review] = [openRecords(), reviewRows()];
  const lessons = data.lessons.slice(0, 2).map((lesson) => () => lessonRow(lesson));
  const learned = [...records.slice(0, 4).map((record) => () => recordRow(record)), ...lessons];
  return [
    make("h1.unseen", "Overview"),
    section("In progress", undefined, tasksInProgress()),
    section(
      "What the next agent will be told",
      link(routeTo(["brief"]), "a", "In full →"),
      briefSummary(),
    ),
    section(
      "What happened",
      data.recap.days.length > 0 && link(routeTo(["recap"]), "a", "Every day →"),
      latestDays(),
    ),
    section(
      "What has been learned",
      linkToAll("learned", records.length + data.lessons.length),
      pagedList(learned, (render) => render()) || noRecords(),
    ),
    section(
      "What needs review",
      linkToAll("review", review.length),
      pagedList(review.slice(0, 3), (render) => render()) || mutedText("Nothing needs you."),
    ),
  ];
}

/** Interactive `review`: shows one item at a time, and resolves it with a single key press. */
import { selectKey } from "@clack/prompts";
import { differences } from "../operations/differences.ts";
import { forget } from "../operations/forget.ts";
import { get, type RecordView } from "../operations/get.ts";
import type { UserOperation } from "../operations/user_operation.ts";
import { perform } from "../operations/perform.ts";
import { review, REVIEW_HEADINGS, settle } from "../operations/review.ts";
import type { ReviewItem } from "../operations/review_items.ts";
import type { Project } from "../projects/projects.ts";
import { codeOf, describeError } from "../system/errors.ts";
import type { Fields } from "../system/json.ts";
import { pasteable } from "../system/quoting.ts";
import { count } from "../system/text.ts";
import { oneLine, visible } from "../text/sanitise.ts";
import { type Front, paint, print, writingCaller } from "./front.ts";
import { ask } from "./wizard.ts";

const SHOWN = { copies: 5, lines: 60 };

type Choice = [key: string, label: string, operation: UserOperation, input: Fields];

/** Returns the ways to resolve an item, each with its key and the operation that it runs. */
function choicesFor({ kind, ids: [first, ...copies], proposal }: ReviewItem): Choice[] {
  const archiving = ([id, ...more]: unknown[]): Fields => ({ id, more, reason: kind });
  switch (kind) {
    case "proposed-edit":
      return [
        ["a", "accept the edit", settle, { choice: "accept", ids: [proposal] }],
        ["r", "reject it", settle, { choice: "reject", ids: [proposal] }],
      ];
    case "conflict":
      return [
        ["1", "keep the first (-)", settle, { choice: "reject", ids: copies }],
        ["2", "take the other (+)", settle, { choice: "accept", ids: copies }],
        ["k", "keep both", settle, { choice: "keep", ids: copies }],
      ];
    case "duplicate": {
      const second: Choice = ["2", "keep the other (+)", forget, archiving([first])];
      return [
        ["1", "keep the first (-), and archive the rest", forget, archiving(copies)],
        ...copies.length === 1 ? [second] : [],
        ["k", "keep all", settle, { choice: "keep", ids: copies }],
      ];
    }
    case "stale":
      return [
        ["a", "archive it", forget, archiving([first])],
        ["k", "keep it: it is still true", settle, { choice: "keep", ids: [first] }],
      ];
  }
}

export async function walkReview(front: Front, project: Project): Promise<void> {
  const { context } = front;
  const caller = await writingCaller(context);
  const run = <Output>(operation: UserOperation<Fields, Output>, input: Fields): Promise<Output> =>
    perform(context, project, operation, input, caller);
  const read = (id = "") => run(get, { id }) as Promise<RecordView>;

  /**
   * Returns the lines that show an item: its diff, a stale record's body, or how duplicates differ.
   */
  const linesOf = async (
    { kind, ids: [first, ...copies], diff }: ReviewItem,
  ): Promise<string[]> => {
    if (diff) return diff;
    const record = await read(first);
    if (kind === "stale") return record.body.split("\n").map((line) => `  ${line}`);
    const lines: string[] = [];
    for (const id of copies.slice(0, SHOWN.copies)) {
      lines.push(`  ${id}:`, ...differences(record, await read(id)));
    }
    const rest = copies.length - SHOWN.copies;
    return rest > 0 ? [...lines, `  … and ${rest} more`] : lines;
  };

  const show = async (item: ReviewItem, place: string): Promise<void> => {
    const [heading] = REVIEW_HEADINGS[item.kind];
    print(`\n${paint(front, "bold", `${place} ${heading}: ${oneLine(item.title, 200)}`)}`);
    print(oneLine(`${item.ids[0]}: ${item.detail}`, 1000));
    const lines = await linesOf(item);
    for (const line of lines.slice(0, SHOWN.lines).map(visible)) {
      print(/^[-+]/.test(line) ? paint(front, line[0] === "-" ? "red" : "green", line) : line);
    }
    if (lines.length > SHOWN.lines) {
      print(`  … and ${count(lines.length - SHOWN.lines, "more line")}`);
    }
  };

  const { items } = await run(review, {});
  if (items.length === 0) return print(review.text({ items }, context.env.now()));
  let settled = 0;
  for (const [index, item] of items.entries()) {
    const choices = choicesFor(item);
    const options = [...choices, ["s", "skip"], ["q", "quit"]]
      .map(([value = "", label = ""]) => ({ value: String(value), label: String(label) }));
    try {
      await show(item, `${index + 1}/${items.length}`);
      const key = await ask((signal) => selectKey({ message: "Press a key", options, signal }));
      if (key === undefined || key === "q") break;
      const [, , operation, input] = choices.find(([own]) => own === key) ?? [];
      if (!operation || !input) continue;
      print(operation.text(await run(operation, input), context.env.now()));
      settled++;
    } catch (error) {
      // NOT_FOUND means that someone else has resolved the item in the meantime.
      if (codeOf(error) !== "NOT_FOUND") throw error;
      print(describeError(error));
    }
  }
  const undo = settled > 0
    ? ` To undo a change: ${pasteable(["restore", { placeholder: "ID" }], project.id)}`
    : "";
  print(`\nSettled ${settled} of ${items.length}.${undo}`);
}

/** Interactive `review`: shows one item at a time, and resolves it with a single key press. */
import { selectKey } from "@clack/prompts";
import { diffRecords } from "../operations/record_diff.ts";
import { forgetOperation } from "../operations/forget.ts";
import { getOperation, type RecordView } from "../operations/get.ts";
import type { UserOperation } from "../operations/user_operation.ts";
import { performOperation } from "../operations/perform.ts";
import {
  distilledLines,
  resolveReviewOperation,
  REVIEW_HEADINGS,
  reviewOperation,
  withVersion,
} from "../operations/review.ts";
import type { ReviewItem } from "../operations/review_items.ts";
import type { Project } from "../projects/projects.ts";
import { codeOf, describeError } from "../system/errors.ts";
import type { Fields } from "../system/json.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { count } from "../system/text.ts";
import { oneLine, stripInvisible } from "../text/sanitise.ts";
import { callerForWrite, type Cli, colourise, print } from "./command_support.ts";
import { ask } from "./prompts.ts";

const MAX_SHOWN = { copies: 5, lines: 60 };

type KeyChoice = [key: string, label: string, operation: UserOperation, input: Fields];

/** Returns the ways to resolve an item, each with its key and the operation that it runs. */
function choicesFor(item: ReviewItem): KeyChoice[] {
  const { kind, ids: [first, ...copies], proposal } = item;
  const archiveInput = ([id, ...more]: unknown[]): Fields => ({ id, more, reason: kind });
  switch (kind) {
    case "proposed-edit":
      return [
        ["a", "accept the edit", resolveReviewOperation, { choice: "accept", ids: [proposal] }],
        ["r", "reject it", resolveReviewOperation, { choice: "reject", ids: [proposal] }],
      ];
    case "conflict":
      return [
        ["1", withVersion("keep the first (-)", item, 0), resolveReviewOperation, {
          choice: "reject",
          ids: copies,
        }],
        ["2", withVersion("take the other (+)", item, 1), resolveReviewOperation, {
          choice: "accept",
          ids: copies,
        }],
        ["k", "keep both", resolveReviewOperation, { choice: "keep", ids: copies }],
      ];
    case "duplicate": {
      const keepSecond: KeyChoice = [
        "2",
        "keep the other (+)",
        forgetOperation,
        archiveInput([first]),
      ];
      return [
        ["1", "keep the first (-), and archive the rest", forgetOperation, archiveInput(copies)],
        ...copies.length === 1 ? [keepSecond] : [],
        ["k", "keep all", resolveReviewOperation, { choice: "keep", ids: copies }],
      ];
    }
    case "distilled":
      return [
        ["k", "keep it", resolveReviewOperation, { choice: "keep", ids: [first] }],
        ["d", "drop it", forgetOperation, { id: first, reason: "dropped" }],
      ];
    case "stale":
      return [
        ["a", "archive it", forgetOperation, archiveInput([first])],
        ["k", "keep it: it is still true", resolveReviewOperation, {
          choice: "keep",
          ids: [first],
        }],
      ];
  }
}

export async function reviewInteractively(cli: Cli, project: Project): Promise<void> {
  const { context } = cli;
  const caller = await callerForWrite(context);
  const runReviewStep = <Output>(
    operation: UserOperation<Fields, Output>,
    input: Fields,
  ): Promise<Output> => performOperation(context, project, operation, input, caller);
  const fetchRecord = (id = "") => runReviewStep(getOperation, { id }) as Promise<RecordView>;

  /**
   * Returns the lines that show an item: its diff, a distilled record with its source, a stale
   * record's body, or how duplicates differ.
   */
  const detailLines = async (item: ReviewItem): Promise<string[]> => {
    const { kind, ids: [first, ...copies], diff } = item;
    if (diff) return diff;
    if (kind === "distilled") return distilledLines(item).map((line) => `  ${line}`);
    const record = await fetchRecord(first);
    if (kind === "stale") return record.body.split("\n").map((line) => `  ${line}`);
    const lines: string[] = [];
    for (const id of copies.slice(0, MAX_SHOWN.copies)) {
      lines.push(`  ${id}:`, ...diffRecords(record, await fetchRecord(id)));
    }
    const hiddenCount = copies.length - MAX_SHOWN.copies;
    return hiddenCount > 0 ? [...lines, `  … and ${hiddenCount} more`] : lines;
  };

  const showItem = async (item: ReviewItem, position: string): Promise<void> => {
    const [heading] = REVIEW_HEADINGS[item.kind];
    print(`\n${colourise(cli, "bold", `${position} ${heading}: ${oneLine(item.title, 200)}`)}`);
    print(oneLine(`${item.ids[0]}: ${item.detail}`, 1000));
    const lines = await detailLines(item);
    for (const line of lines.slice(0, MAX_SHOWN.lines).map(stripInvisible)) {
      print(/^[-+]/.test(line) ? colourise(cli, line[0] === "-" ? "red" : "green", line) : line);
    }
    if (lines.length > MAX_SHOWN.lines) {
      print(`  … and ${count(lines.length - MAX_SHOWN.lines, "more line")}`);
    }
  };

  const { items } = await runReviewStep(reviewOperation, {});
  if (items.length === 0) return print(reviewOperation.formatText({ items }, context.env.now()));
  let resolvedCount = 0;
  for (const [index, item] of items.entries()) {
    const choices = choicesFor(item);
    const options = [...choices, ["s", "skip"], ["q", "quit"]]
      .map(([value = "", label = ""]) => ({ value: String(value), label: String(label) }));
    try {
      await showItem(item, `${index + 1}/${items.length}`);
      const key = await ask((signal) => selectKey({ message: "Press a key", options, signal }));
      if (key === undefined || key === "q") break;
      const [, , operation, input] = choices.find(([choiceKey]) => choiceKey === key) ?? [];
      if (!operation || !input) continue;
      print(operation.formatText(await runReviewStep(operation, input), context.env.now()));
      resolvedCount++;
    } catch (error) {
      // NOT_FOUND means that someone else has resolved the item in the meantime.
      if (codeOf(error) !== "NOT_FOUND") throw error;
      print(describeError(error));
    }
  }
  const undoHint = resolvedCount > 0
    ? ` To undo a change: ${pasteableCommand(["restore", { placeholder: "ID" }], project.id)}`
    : "";
  print(`\nSettled ${resolvedCount} of ${items.length}.${undoHint}`);
}

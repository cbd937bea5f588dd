/** The demo's made-up session, in Claude Code's format. A rate limit interrupts its last turn. */
import { writeAtomic } from "../../src/system/files.ts";
import { isoTime, MINUTE } from "../../src/system/time.ts";
import { toolMessages } from "../bench/corpus.ts";

export const BRANCH = "discounts";
const PROPOSAL = "I would keep the codes in src/discounts.ts and apply them in cartTotal, " +
  "before tax. Several codes would add up. Shall I go ahead?";
const REVISED_PROPOSAL = "Then a second code replaces the first, and the code travels in the " +
  "cart, so checkout stays as it is. Expired codes get an error. Good?";

const answer = (text: string): [string, unknown] => ["assistant", [{ type: "text", text }]];

/** Makes the session's edits in the repository at `cwd`, and returns the session's transcript. */
export function playSession(cwd: string): string {
  const edit = (tool: string, path: string): [string, unknown][] => {
    writeAtomic(`${cwd}/${path}`, "// With discounts.\n");
    return toolMessages(tool, { file_path: `${cwd}/${path}` });
  };
  const messages: [string, unknown][] = [
    ["user", "Add discount codes to the cart"],
    ...toolMessages("Read", { file_path: `${cwd}/src/cart.ts` }),
    answer(PROPOSAL),
    ["user", "No, only one code per order. And don't change the checkout API"],
    answer(REVISED_PROPOSAL),
    ["user", "yes"],
    ...toolMessages("TodoWrite", {
      todos: [
        { content: "Accept one code", status: "completed" },
        { content: "Test the totals", status: "in_progress" },
        { content: "Reject expired codes", status: "pending" },
      ],
    }),
    ...edit("Write", "src/discounts.ts"),
    ...edit("Edit", "src/cart.ts"),
    ...toolMessages("Bash", { command: "pnpm lint 2>&1 | tail -5" }),
    ...toolMessages(
      "Bash",
      { command: "pnpm test | tail" },
      "AssertionError: expected 1799 to be 1800",
    ),
    answer("10% off comes out a cent short. I will see how the money helpers round."),
    ...toolMessages("Read", { file_path: `${cwd}/src/money.ts` }),
  ];
  return messages.map(([role, content], index) => {
    const timestamp = isoTime(Date.now() - 21 * MINUTE + index * 1000);
    const line = { type: role, uuid: `${index}`, cwd, gitBranch: BRANCH, timestamp };
    return `${JSON.stringify({ ...line, message: { role, content } })}\n`;
  }).join("");
}

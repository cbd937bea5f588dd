/** A week in an invented project, for the page's tests and the README's picture. */
import { DAY, HOUR, isoTime } from "../../src/system/time.ts";
import { inProcess } from "./in_process.ts";
import { claudeSession } from "./transcripts.ts";
import { write } from "./world.ts";

const RECORDS = [
  ["trap", "Totals are in cents", "Never round prices as floats: use the integer helpers.", {
    severity: "critical",
  }],
  ["trap", "Webhooks arrive twice", "Check the event id before handling one.", {
    severity: "high",
  }],
  ["decision", "Sessions live in Redis", "They can be revoked, which JWTs cannot."],
  ["preference", "Named exports only", "The codemods depend on them."],
  ["fact", "Staging resets on Mondays", "Its database is loaded afresh at six."],
];

function codexSession(world, id, branch, ago, [request, answer]) {
  const message = (role, type, text) => ({ type: "message", role, content: [{ type, text }] });
  const lines = [
    ["session_meta", { id, cwd: world.cwd, source: "cli", git: { branch } }],
    ["response_item", message("user", "input_text", request)],
    ["event_msg", { type: "user_message", message: request }],
    ["response_item", message("assistant", "output_text", answer)],
    ["event_msg", { type: "agent_message", message: answer }],
    ["event_msg", { type: "turn_aborted" }],
  ].map(([type, payload]) =>
    `${JSON.stringify({ timestamp: isoTime(Date.now() - ago), type, payload })}\n`
  );
  return write(`${world.root}/rollout-${id}.jsonl`, lines.join(""));
}

export async function shopStory(world) {
  const cwd = await world.repo("shop", "git@example.com:team/shop.git");
  const memory = inProcess(world, { cwd });
  for (const record of RECORDS) await memory.remember(...record);
  const claude = (id, gitBranch, ago) =>
    claudeSession(world, id, cwd, { gitBranch, timestamp: isoTime(Date.now() - ago) });
  const todos = (...items) => ({ todos: items.map(([content, status]) => ({ content, status })) });

  const redis = claude("redis", "main", 5 * DAY)
    .user("Move the login sessions from signed cookies to Redis")
    .tool("Edit", { file_path: `${cwd}/src/login.ts` })
    .tool(
      "Bash",
      { command: "git commit -am 'Keep sessions in Redis'" },
      "[main 1a2b3c4] Keep sessions in Redis",
    )
    .agent("Sessions are in Redis now, and expire after a fortnight.");
  const discounts = claude("discounts", "main", HOUR / 3)
    .user("Validate discount codes at checkout, and leave the cart's API as it is")
    .agent("I will add the check to `applyCode`, and **reuse** the cart's clock.")
    .tool(
      "TodoWrite",
      todos(
        ["Refuse unknown codes", "completed"],
        ["Refuse expired codes", "in_progress"],
        ["Show the reason in the checkout form", "pending"],
      ),
    )
    .tool("Edit", { file_path: `${cwd}/src/cart.ts` })
    .tool(
      "Bash",
      { command: "pnpm test cart" },
      "Exit code 1\nAssertionError: expected SPRING10 to be refused",
      true,
    )
    .agent("Unknown codes are refused. One test still fails, on a code that ends at midnight.");
  const twice = codexSession(world, "twice", "double-charge", 3 * HOUR, [
    "Find out why some orders are charged twice after a timeout",
    "The retry in `payments.ts` makes a new idempotency key each time, so the provider sees two " +
    "payments. I will derive the key from the order's id.",
  ]);
  await memory.import(redis.path, discounts.path, twice);
  return memory;
}

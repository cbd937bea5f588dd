/** Formats a sync report as text. */
import { pasteableCommand } from "../system/quoting.ts";
import { count } from "../system/text.ts";
import { oneLine, sanitiseLine } from "../text/sanitise.ts";
import type { NotableRecord, SyncReport } from "./report.ts";

function notableLine({ id, scope, severity, title, stop, author }: NotableRecord): string {
  const facts = [scope, severity, stop && "stops a command", author && `by ${author}`];
  return oneLine(`came in: ${id} (${facts.filter(Boolean).join(", ")}): ${title}`, 2000);
}

function restoredLine({ id, scope }: SyncReport["restored"][number]): string {
  const command = pasteableCommand(["forget", id], scope);
  return `came back: ${id}, whose file was missing here. To remove a record, use: ${command}`;
}

export function leftBehindLine({ path, side, problem }: SyncReport["leftBehind"][number]): string {
  return oneLine(
    `not synced: ${path}${side === "there" ? " on the other side" : ""}: ${problem}`,
    2000,
  );
}

/** Says that a remote still holds erased text, and what to do about that. */
export function refusedRewriteLines({ peer, history }: SyncReport): string[] {
  if (typeof history !== "object") return [];
  return [
    `${peer} refused to rewrite its history (${oneLine(history.refused, 300)}), so purged or ` +
    "redacted text is still in its earlier commits. Allow force pushes to its branch main, and " +
    "sync again; or delete it and sync to a new repository. Rotate any secret that got there.",
  ];
}

function notSentLines({ personal, sessionsKept, projects }: SyncReport): string[] {
  const project = projects?.length === 1 && projects[0] || { placeholder: "PROJECT" };
  const share = pasteableCommand(["edit", { placeholder: "ID" }, "--shared", "--project", project]);
  return [
    ...personal > 0
      ? [`kept here: ${count(personal, "personal record")}. To share one: ${share}`]
      : [],
    ...sessionsKept.map((id) =>
      `kept here: the sessions of ${id}. To send them, sync that project with --sessions`
    ),
  ];
}

/** Explains why a brief on another machine has no handoff, and how to sync sessions. */
function withoutSessionsLines({ withoutSessions, projects }: SyncReport): string[] {
  if (withoutSessions.length === 0) return [];
  const explanation =
    "sessions are not synced, so a brief tells only of the work done on its own " +
    "machine.";
  return projects
    ? [
      `${explanation} To share the conversations too, sync with --project and --sessions on each machine`,
    ]
    : [
      `${explanation} To sync sessions too, run this on each machine, and sync again: ` +
      "carryover config set syncSessions true",
    ];
}

export function syncReportText(report: SyncReport): string {
  const { peer, dryRun, projects, incoming, outgoing, others } = report;
  const [incomingCount, outgoingCount] = [
    count(incoming.length, "file"),
    count(outgoing.length, "file"),
  ];
  const kinds = Object.entries(report.sent)
    .map(([kind, amount]) => count(amount, kind === "scratch" ? "scratch note" : kind));
  const byKind = kinds.length > 0 ? ` (${kinds.join(", ")})` : "";
  const projectNames = projects ? `${projects.join(", ")} ` : "";
  const details = [
    ...dryRun ? outgoing.map(({ path, change }) => `would leave (${change}): ${path}`) : [],
    ...notSentLines(report),
    ...withoutSessionsLines(report),
    ...report.conflicts.map((name) =>
      `conflict: changed on both sides, so both versions are kept; the other is ${name}`
    ),
    ...report.notable.map(notableLine),
    ...dryRun ? [] : report.restored.map(restoredLine),
    ...report.leftBehind.map(leftBehindLine),
    ...others.length > 0
      ? [
        `left alone, as other projects: ${others.join(", ")}. To share one, name it with --project`,
      ]
      : [],
    ...report.history === "rewritten" ? ["its git history was replaced, to drop erased text"] : [],
    ...refusedRewriteLines(report),
  ];
  return [
    dryRun
      ? `With ${peer}: ${incomingCount} would come in, and ${outgoingCount} would leave${byKind}.`
      : `Synced ${projectNames}with ${peer}: ${incomingCount} came in, ${outgoingCount} left${byKind}.`,
    ...details.map((line) => `- ${line}`),
  ].map(sanitiseLine).join("\n");
}

/** Formats a sync report as text. */
import { pasteableCommand } from "../system/quoting.ts";
import { count } from "../system/text.ts";
import { oneLine, sanitiseLine } from "../text/sanitise.ts";
import type { SyncedFileChange } from "./merge/outcome.ts";
import { countByKind, type NotableRecord, type SyncReport } from "./report.ts";

function notableLine({ id, scope, severity, title, stop, author }: NotableRecord): string {
  const facts = [scope, severity, stop && "stops a command", author && `by ${author}`];
  return oneLine(`received: ${id} (${facts.filter(Boolean).join(", ")}): ${title}`, 2000);
}

function restoredLine({ id, scope }: SyncReport["restored"][number]): string {
  const command = pasteableCommand(["forget", id], scope);
  return `came back: ${id}, whose file was missing here. To remove a record, use: ${command}`;
}

function conflictLine({ id, scope }: SyncReport["inConflict"][number]): string {
  const command = pasteableCommand(["review"], scope);
  return `conflict: ${id} was changed on both sides, so both versions are kept. To choose, run: ${command}`;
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

/** Says what went in one direction, such as "2 traps, 1 session" or "nothing". */
function describeChanges(changes: SyncedFileChange[], { conflictCopies }: SyncReport): string {
  const writesConflictCopy = ({ path, change }: SyncedFileChange): boolean =>
    change !== "deleted" && conflictCopies.includes(path);
  const copies = changes.filter(writesConflictCopy).length;
  const parts = Object.entries(countByKind(changes.filter((change) => !writesConflictCopy(change))))
    .map(([kind, amount]) => count(amount, kind === "scratch" ? "scratch note" : kind));
  if (copies > 0) parts.push(`${copies} conflict ${copies === 1 ? "copy" : "copies"}`);
  return parts.join(", ") || (changes.length > 0 ? "only bookkeeping files" : "nothing");
}

export function syncReportText(report: SyncReport): string {
  const { peer, dryRun, projects, incoming, outgoing, others, replaced = [] } = report;
  const [sent, received] = [describeChanges(outgoing, report), describeChanges(incoming, report)];
  const projectNames = projects ? `${projects.join(", ")} ` : "";
  const details = [
    ...dryRun ? outgoing.map(({ path, change }) => `file to send (${change}): ${path}`) : [],
    ...replaced.map((remote) =>
      `${dryRun ? "would forget" : "forgot"} the remote ${remote}. What went before stays there`
    ),
    ...notSentLines(report),
    ...withoutSessionsLines(report),
    ...report.inConflict.map(conflictLine),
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
      ? `With ${peer}: would send ${sent}; would receive ${received}.`
      : `Synced ${projectNames}with ${peer}: sent ${sent}; received ${received}.`,
    ...details.map((line) => `- ${line}`),
  ].map(sanitiseLine).join("\n");
}

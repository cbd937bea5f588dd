/** The operations of `lessons`: listing the lessons, and keeping or dismissing one. */
import * as z from "zod/mini";
import { branchStatesFor } from "../handoff/branches/branch_states.ts";
import { changeChoices } from "../lessons/user_choices.ts";
import { fitToCheckout } from "../lessons/in_checkout.ts";
import { type Lesson, quotedCommand } from "../lessons/lesson.ts";
import { type LabelledLesson, labelLessons, lessonsToTell } from "../lessons/on_branches.ts";
import { refreshLessons } from "../lessons/refresh.ts";
import { Failure } from "../system/errors.ts";
import { LIMITS } from "../system/limits.ts";
import { clip, count } from "../system/text.ts";
import { oneLine } from "../text/sanitise.ts";
import type { Kind } from "../vault/records/record.ts";
import { saveRecord } from "../vault/records/store.ts";
import { writerOf } from "../vault/records/writing.ts";
import type { Call } from "./operation.ts";
import { defineOperation } from "./user_operation.ts";
import { nonEmptyText } from "../system/schemas.ts";

type ListedLesson = Pick<LabelledLesson, "id" | "kind" | "text" | "sessions" | "branchLabel">;

interface LessonsResult {
  lessons: ListedLesson[];
  /** Set if the `lessons` setting is off. */
  off?: boolean;
}

const MAX_SESSIONS_SHOWN = 3;

/** Returns the lessons that this branch is told, and then those of unmerged branches. */
async function currentLessons({ context, project }: Call): Promise<LabelledLesson[]> {
  if (!context.config.lessons) return [];
  const branchStates = branchStatesFor(context, project);
  const { lessons } = await refreshLessons(context, project.id);
  const all = await labelLessons(
    await fitToCheckout(context, project.checkout, lessons),
    branchStates,
  );
  const told = await lessonsToTell(context, project.id, branchStates, () => true);
  return [...told, ...all.filter(({ id }) => !told.some((lesson) => lesson.id === id))];
}

export const lessonsOperation = defineOperation({
  name: "lessons",
  description: "List what the sessions show about commands, with the evidence.",
  input: {},
  effect: "reads",
  async run(call): Promise<LessonsResult> {
    const all = await currentLessons(call);
    return {
      lessons: all.map(({ id, kind, text, sessions, branchLabel }) => ({
        id,
        kind,
        text,
        sessions,
        ...branchLabel && { branchLabel },
      })),
      off: !call.context.config.lessons || undefined,
    };
  },
  formatText({ lessons, off }) {
    if (off) return "Lessons are off. To turn them on: carryover config set lessons true";
    if (lessons.length === 0) return "No lessons yet. They come from the commands that agents run.";
    const lines = lessons.map(({ id, text, sessions, branchLabel }) => {
      const more = sessions.length > MAX_SESSIONS_SHOWN ? ", …" : "";
      const evidence = sessions.slice(0, MAX_SESSIONS_SHOWN).join(", ") + more;
      const where = branchLabel ? ` (${branchLabel})` : "";
      return `${id}  ${oneLine(text, 600)}${where}\n  ${
        count(sessions.length, "session")
      }: ${evidence}`;
    });
    return [...lines, "", "Make one a record with --keep ID, or silence it with --dismiss ID."]
      .join("\n");
  },
});

/** Converts a lesson to a record: a working command to a preference, and any other to a trap. */
function lessonToRecord(lesson: Lesson): { kind: Kind; title: string; body: string } {
  const { kind, text, sessions } = lesson;
  const title = kind === "command"
    ? `To ${lesson.check}, run ${quotedCommand(lesson)}`
    : kind === "repair"
    ? text.replace(/^./, (first) => first.toUpperCase())
    : text;
  const evidence = `${
    { command: "Passed", repair: "Got past an error", rejection: "Seen" }[kind]
  } in ${count(sessions.length, "session")}, such as ${sessions[0]}.`;
  // A command is never cut short, so a long text goes into the body.
  const fitsTitle = clip(title, LIMITS.titleCharacters) === title;
  return {
    kind: kind === "command" ? "preference" : "trap",
    title: fitsTitle ? title : `What worked (${lesson.id})`,
    body: fitsTitle ? evidence : `${title}. ${evidence}`,
  };
}

export const resolveLessonOperation = defineOperation({
  name: "settle_lesson",
  description: "Make a lesson a record, or silence it.",
  input: { id: nonEmptyText(100), choice: z.enum(["keep", "dismiss"]) },
  effect: "adds",
  idArguments: ["id"],
  async run(call, { id: inputId, choice }): Promise<{ id: string; record?: string }> {
    const { context, project, caller } = call;
    const matches = (await currentLessons(call))
      .filter(({ id }) => id.startsWith(inputId) || id.split("-")[1]?.startsWith(inputId));
    const [lesson] = matches;
    if (!lesson) throw new Failure("NOT_FOUND", `No lesson "${inputId}"; see carryover lessons`);
    if (matches.length > 1) {
      throw new Failure("USAGE", `"${inputId}" could be ${matches.map(({ id }) => id).join(", ")}`);
    }
    // A lesson from another branch stays tied to that branch, like a record saved there.
    const branch = lesson.branchLabel && lesson.branches?.[0]?.[0];
    const savedOn = branch && caller.savedOn
      ? { branch, commit: caller.savedOn.commit }
      : caller.savedOn;
    const saved = choice === "keep"
      ? await saveRecord(context, project.id, {
        ...lessonToRecord(lesson),
        ...writerOf(caller),
        savedOn,
      })
      : undefined;
    // Silence a kept lesson too, because its record is shown in its place from now on.
    await changeChoices(
      context,
      project.id,
      ({ silenced = [] }) => ({ silenced: [...silenced, lesson.id] }),
    );
    await refreshLessons(context, project.id);
    return { id: lesson.id, record: saved?.id };
  },
  formatText: ({ id, record }) => record ? `Kept ${id} as ${record}` : `Dismissed ${id}`,
});

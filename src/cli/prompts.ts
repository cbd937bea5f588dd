/** Interactive prompts: general helpers, and the questions of the install commands. */
import * as prompts from "@clack/prompts";
import { HOSTS } from "../hosts/catalog.ts";
import type { Host, InstallScope } from "../hosts/host.ts";
import { detectedHosts } from "../install/detect.ts";
import type { ConflictPolicy } from "../install/plan_file.ts";
import { readReceipts } from "../install/receipts.ts";
import type { Environment } from "../system/environment.ts";
import { Failure } from "../system/errors.ts";

interface InstallChoices {
  hosts: Host[];
  scope: InstallScope;
  policy: ConflictPolicy;
}

const ASSUMED_SIZE = { columns: 80, rows: 24 };

export function cancelledError(): Failure {
  return new Failure("REFUSED", "Cancelled: nothing was written");
}

/**
 * Runs a prompt, and returns undefined if it is cancelled. The end of input (or Ctrl-D) cancels it
 * too, where the prompt library would wait forever.
 */
export async function ask<T>(
  question: (signal: AbortSignal) => Promise<T | symbol>,
): Promise<T | undefined> {
  const { stdin, stdout } = (await import("node:process")).default;
  // A terminal that reports no size has 0 columns, and the prompt would wrap after each character.
  for (const [side, value] of Object.entries(ASSUMED_SIZE)) {
    if (Reflect.get(stdout, side) === 0) {
      Object.defineProperty(stdout, side, { value, writable: true, configurable: true });
    }
  }
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const onData = (chunk: unknown): void => void (String(chunk).includes("\x04") && abort());
  stdin.on("end", abort).on("error", abort).on("data", onData);
  const answer = await question(controller.signal);
  stdin.off("end", abort).off("data", onData);
  return typeof answer === "symbol" ? undefined : answer;
}

/** Like `ask`, but throws if the prompt is cancelled. */
async function askOrThrow<T>(question: (signal: AbortSignal) => Promise<T | symbol>): Promise<T> {
  const answer = await ask(question);
  if (answer === undefined) throw cancelledError();
  return answer;
}

/** Asks for each install choice that the flags have not given. */
export async function askInstallChoices(
  env: Environment,
  fromFlags: Partial<InstallChoices>,
  isRemoving: boolean,
): Promise<InstallChoices> {
  const scope = fromFlags.scope ?? await askOrThrow<InstallScope>((signal) =>
    prompts.select({
      message: "Which scope?",
      options: [
        { value: "global", label: "global", hint: "your home folder, for every project" },
        { value: "local", label: "local", hint: "this project's files, which can be committed" },
      ],
      signal,
    })
  );
  const policy = fromFlags.policy ??
    (isRemoving ? "update" : await askOrThrow<ConflictPolicy>((signal) =>
      prompts.select({
        message: "Which conflict policy, for a file that is already there?",
        options: [
          { value: "update", label: "update", hint: "replace what is ours, refuse what is not" },
          { value: "skip", label: "skip", hint: "leave what differs" },
          { value: "force", label: "force", hint: "replace it after a backup" },
        ],
        signal,
      })
    ));
  const installed = readReceipts(env).installations.filter((installation) =>
    installation.scope === scope
  ).map((
    { host },
  ) => host);
  const preselectedIds = isRemoving ? installed : detectedHosts(env).map(({ id }) => id);
  const ids = fromFlags.hosts?.map(({ id }) => id) ??
    await askOrThrow<string[]>((signal) =>
      prompts.multiselect({
        message: "Which hosts? Space picks, Enter goes on.",
        options: HOSTS.toSorted((a, b) =>
          Number(preselectedIds.includes(b.id)) - Number(preselectedIds.includes(a.id))
        )
          .map(({ id, name }) => ({ value: id, label: name })),
        initialValues: preselectedIds,
        maxItems: 12,
        signal,
      })
    );
  return { scope, policy, hosts: HOSTS.filter(({ id }) => ids.includes(id)) };
}

/** Asks a yes-or-no question. Cancelling counts as no. */
export async function confirm(message: string): Promise<boolean> {
  return await ask((signal) => prompts.confirm({ message, initialValue: false, signal })) === true;
}

export function askSecret(message: string): Promise<string | undefined> {
  return ask<string>((signal) => prompts.password({ message, signal }));
}

/** Interactive prompts that can be cancelled: yes-or-no questions, and secrets. */
import * as prompts from "@clack/prompts";
import { Failure } from "../system/errors.ts";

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
export async function askOrThrow<T>(
  question: (signal: AbortSignal) => Promise<T | symbol>,
): Promise<T> {
  const answer = await ask(question);
  if (answer === undefined) throw cancelledError();
  return answer;
}

/** Asks a yes-or-no question, and throws if the prompt is cancelled. */
export function confirmOrThrow(message: string, initialValue = false): Promise<boolean> {
  return askOrThrow<boolean>((signal) => prompts.confirm({ message, initialValue, signal }));
}

/** Asks a yes-or-no question. Cancelling counts as no. */
export async function confirm(message: string): Promise<boolean> {
  return await ask((signal) => prompts.confirm({ message, initialValue: false, signal })) === true;
}

export function askSecret(message: string): Promise<string | undefined> {
  return ask<string>((signal) => prompts.password({ message, signal }));
}

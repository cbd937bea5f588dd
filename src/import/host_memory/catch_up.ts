/**
 * Picks up the memory of hosts whose sessions are still queued. A session that a rate limit cut off
 * fires no stop, and some hosts write their memory in the background after the stop.
 */
import type { QueuedSession } from "../../capture/queue.ts";
import type { Context } from "../../home/context.ts";
import { pickUpSessionMemory } from "./look.ts";

export async function catchUpHostMemory(context: Context, queue: QueuedSession[]): Promise<void> {
  const byHostAndCheckout = new Map(
    queue.map((queued) => [`${queued.host} ${queued.project.checkout?.top}`, queued]),
  );
  for (const { host, project, transcript } of byHostAndCheckout.values()) {
    if (!project.checkout) continue;
    const { top, main } = project.checkout;
    await pickUpSessionMemory(context, { host, project, location: { top, main, transcript } });
  }
}

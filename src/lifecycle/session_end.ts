import type { Output } from "../hosts/dialects/dialect.ts";
import { PROVISIONAL } from "../memory/capture.ts";
import { randomId } from "../system/hash.ts";
import type { Firing } from "./firing.ts";
import { capture, storeOrHold } from "./tracking.ts";

export async function sessionEnd(firing: Firing): Promise<Output> {
  const at = firing.context.env.now();
  const pointer = await capture(firing, at);
  if (pointer) {
    await storeOrHold(firing, pointer, [{ id: PROVISIONAL + randomId(), at, type: "end" }]);
  }
  return {};
}

/** This machine's random id and salt, which are created on first use. */
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { readState, writeAtomic } from "../system/files.ts";
import { randomId } from "../system/hash.ts";
import { statePath } from "./state.ts";

export interface Machine {
  /** Used in the names of this machine's log files. */
  id: string;
  /** Salts the hashes of prompts. It never leaves the machine. */
  salt: string;
}

export function thisMachine(env: Environment): Machine {
  const path = statePath(env, "machine");
  const saved = readState<Machine>(path);
  if (saved?.id && saved.salt) return saved;
  let machine = { id: randomId().slice(-8), salt: randomId() + randomId() };
  writeAtomic(path, JSON.stringify(machine), {
    // Creating a hard link fails if the file exists, so concurrent processes all adopt the first
    // one's values.
    beforeRename(temporary): void {
      attempt(() => Deno.linkSync(temporary, path));
      const winner = readState<Machine>(path);
      if (!winner?.id || !winner.salt || winner.id === machine.id) return;
      machine = winner;
      Deno.writeTextFileSync(temporary, JSON.stringify(winner));
    },
  });
  return machine;
}

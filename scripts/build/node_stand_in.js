// Replaces the `node:` modules that commander and ssh-config import (see `bundle.ts`). Commander
// needs only this much, since carryover uses no external subcommands and supplies the output
// functions. ssh-config imports `spawnSync` for `Match exec`, which must never run.
export class EventEmitter {
  #listeners = new Map();

  listeners(name) {
    return this.#listeners.get(name) ?? [];
  }

  listenerCount(name) {
    return this.listeners(name).length;
  }

  on(name, listener) {
    this.#listeners.set(name, [...this.listeners(name), listener]);
    return this;
  }

  emit(name, ...values) {
    for (const listener of this.listeners(name)) listener.apply(this, values);
    return this.listenerCount(name) > 0;
  }
}

export function stripVTControlCharacters(text) {
  // deno-lint-ignore no-control-regex
  return text.replace(/\x1b\[[\d;]*m/g, "");
}

export function spawnSync() {
  throw new Error("A library tried to start a program");
}

export default { env: {}, exitCode: 0 };

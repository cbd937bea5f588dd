// The little of Node that commander uses when it starts no subprograms and is given its output.
// ssh-config imports `spawnSync` for `Match exec`, which must never run.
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

/** Counting the records that a reader was given, and naming the types that it did not know. */
import { asFields, firstText } from "../../../system/json.ts";
import type { NameCount, Share, Turn } from "./turns.ts";

const MOST_NAMES = 8;

export const emptyShare = (): Share => ({ all: 0, unread: 0, names: [] });

/** Whether a text looks like a name from a program: not like a sentence, a path, an id or a key. */
export function isIdentifier(text: string): boolean {
  return /^[A-Za-z_$][\w.:-]{0,47}$/.test(text) && !/[a-z]{21}|[A-Z]{16}/.test(text) &&
    (text.match(/\d/g)?.length ?? 0) <= 2 && (text.match(/[a-z][A-Z]/g)?.length ?? 0) <= 4;
}

/** The names with one more counted. Past the limit, a new name is not listed. */
function withName(names: NameCount[], { name, count }: NameCount): NameCount[] {
  if (names.some((known) => known.name === name)) {
    return names.map((known) => known.name === name ? { name, count: known.count + count } : known);
  }
  return names.length < MOST_NAMES ? [...names, { name, count }] : names;
}

export function sumOf(shares: Share[]): Share {
  return shares.reduce((sum, { all, unread, names }) => ({
    all: sum.all + all,
    unread: sum.unread + unread,
    names: names.reduce(withName, sum.names),
  }), emptyShare());
}

/** A record's type, with the types of what it wraps: `event_msg/item_completed/Plan`. */
function typeOf(record: unknown): string {
  const { payload, item, info } = asFields(record);
  const types = [record, payload, asFields(payload).item, item, info].map(asFields)
    .flatMap(({ type, role, kind }) => firstText(type, role, kind) ?? []);
  return [...new Set(types.filter(isIdentifier))].join("/");
}

/**
 * Gathers the turns of records, with `about` turns that count those records. There is a count for
 * each prompt and each folder, so that the user's settings hold for the counts as for the turns.
 */
export class CountedTurns {
  readonly #turns: Turn[] = [];
  #records = emptyShare();
  #cwd: string | undefined;
  /** How many records were not known, in all. */
  unknown = 0;
  /** Whether any record has given a turn. */
  hasTurns = false;

  /**
   * `turns` is undefined for a record that the reader does not know. Where they hold a count of the
   * record's parts, those count in its place.
   */
  add(record: unknown, turns: Turn[] | undefined): void {
    for (const turn of turns ?? []) {
      const isMove = turn.type === "about" && turn.cwd && turn.cwd !== this.#cwd;
      if (isMove) this.#cwd = turn.cwd;
      if (isMove || (turn.type === "user" && !turn.continues)) this.#endCount();
    }
    const parts = turns?.findLast((turn) => turn.type === "about" && turn.records);
    for (const turn of turns ?? []) if (turn !== parts) this.#turns.push(turn);
    this.hasTurns ||= !!turns?.length;
    if (parts?.type === "about" && parts.records) {
      this.#records = sumOf([this.#records, parts.records]);
    } else this.#records.all++;
    if (turns) return;
    this.unknown++;
    this.#records.unread++;
    const name = typeOf(record);
    if (name) this.#records.names = withName(this.#records.names, { name, count: 1 });
  }

  #endCount(): void {
    if (this.#records.all > 0) this.#turns.push({ type: "about", records: this.#records });
    this.#records = emptyShare();
  }

  finish(): Turn[] {
    this.#endCount();
    return this.#turns;
  }
}

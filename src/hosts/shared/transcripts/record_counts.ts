/**
 * Counts the JSON records in an agent's transcript, and lists the types that the transcript reader
 * did not recognise. `carryover doctor` uses the counts to detect that an agent has changed its
 * format.
 */
import { asFields, firstText } from "../../../system/json.ts";
import type { CoverageCounts, NameCount, Turn } from "./turns.ts";

const MAX_NAMES = 8;

export const emptyCounts = (): CoverageCounts => ({ all: 0, unread: 0, names: [] });

/**
 * Whether a text looks like an identifier from a program, and not a sentence, path, id or secret.
 */
export function isIdentifier(text: string): boolean {
  return /^[A-Za-z_$][\w.:-]{0,47}$/.test(text) && !/[a-z]{21}|[A-Z]{16}/.test(text) &&
    (text.match(/\d/g)?.length ?? 0) <= 2 && (text.match(/[a-z][A-Z]/g)?.length ?? 0) <= 4;
}

/** Adds a count to the list. A new name is dropped if the list already has `MAX_NAMES` names. */
function addNameCount(names: NameCount[], { name, count }: NameCount): NameCount[] {
  if (names.some((listed) => listed.name === name)) {
    return names.map((listed) =>
      listed.name === name ? { name, count: listed.count + count } : listed
    );
  }
  return names.length < MAX_NAMES ? [...names, { name, count }] : names;
}

export function sumCounts(counts: CoverageCounts[]): CoverageCounts {
  return counts.reduce((sum, { all, unread, names }) => ({
    all: sum.all + all,
    unread: sum.unread + unread,
    names: names.reduce(addNameCount, sum.names),
  }), emptyCounts());
}

/** Returns a record's type, joined with the types nested in it: `event_msg/item_completed/Plan`. */
function typeOf(record: unknown): string {
  const { payload, item, info } = asFields(record);
  const types = [record, payload, asFields(payload).item, item, info].map(asFields)
    .flatMap(({ type, role, kind }) => firstText(type, role, kind) ?? []);
  return [...new Set(types.filter(isIdentifier))].join("/");
}

/**
 * Collects the turns that a reader produces, and inserts the counts as metadata turns (type
 * `about`). A new count starts at each prompt and each change of folder. When the user's settings
 * exclude a prompt or a folder from capture, its counts are then excluded with it.
 */
export class CountedTurns {
  readonly #turns: Turn[] = [];
  #records = emptyCounts();
  #cwd: string | undefined;
  /** The total number of records that were not recognised. */
  unknownRecords = 0;
  /** Whether any record has produced a turn. */
  hasTurns = false;

  /**
   * Adds one record. `turns` is undefined if the reader did not recognise the record. A record
   * may hold many messages that the reader has counted already, and those counts are then used.
   */
  add(record: unknown, turns: Turn[] | undefined): void {
    for (const turn of turns ?? []) {
      const isNewFolder = turn.type === "about" && turn.cwd && turn.cwd !== this.#cwd;
      if (isNewFolder) this.#cwd = turn.cwd;
      if (isNewFolder || (turn.type === "user" && !turn.continues)) this.#endCount();
    }
    const partCounts = turns?.findLast((turn) => turn.type === "about" && turn.records);
    for (const turn of turns ?? []) if (turn !== partCounts) this.#turns.push(turn);
    this.hasTurns ||= !!turns?.length;
    if (partCounts?.type === "about" && partCounts.records) {
      this.#records = sumCounts([this.#records, partCounts.records]);
    } else this.#records.all++;
    if (turns) return;
    this.unknownRecords++;
    this.#records.unread++;
    const name = typeOf(record);
    if (name) this.#records.names = addNameCount(this.#records.names, { name, count: 1 });
  }

  #endCount(): void {
    if (this.#records.all > 0) this.#turns.push({ type: "about", records: this.#records });
    this.#records = emptyCounts();
  }

  finish(): Turn[] {
    this.#endCount();
    return this.#turns;
  }
}

/**
 * Hybrid mode's trade, both halves. The client sends a few sums of what it has, the server lists
 * what it has where they differ, and the items then travel in pieces, most important first. Neither
 * side remembers anything of the other, so a lost reply or a restored backup needs no repair.
 */
import { GLOBAL, ownerFolder } from "../../home/layout.ts";
import { type Deadline, isPast } from "../../system/deadline.ts";
import { checksum } from "../../system/hash.ts";
import { LIMITS } from "../../system/limits.ts";
import { isLinePath } from "../merge/files.ts";
import type { EarlierVersions, Expiry, Vault } from "../merge/vault.ts";
import { countIn } from "../merge/lines.ts";
import { hasExpired } from "../merge/file_metadata.ts";
import type { Item, OpenOptions, Parcel } from "../merge/inventory.ts";
import { newOutcome, orLeftBehind, type Outcome } from "../merge/outcome.ts";
import { type Replica, withReplica } from "../merge/replica.ts";

/** An item's short name, its print, and its time if it can expire. */
type Listed = [handle: string, print: string, at?: number];

export interface OwnedParcel extends Parcel {
  global?: boolean;
}

/** What a client and its server last had in common under 0.1.0. */
export type Agreed = Record<"project" | "global", EarlierVersions>;

export interface TradeRequest<Carried = OwnedParcel> {
  sessions: boolean;
  global: boolean;
  /** The sum of each bucket of the client's items. It asks for a listing. */
  sums?: string[];
  earlier?: Agreed;
  /** Sent once after an upgrade: see `OpenOptions`. */
  sharedBefore?: string[];
  parcels: Carried[];
  /** Items to send back, each with the print of what the client has of it. */
  wanted: [handle: string, print: string][];
  /** About how many bytes the reply's parcels may take. */
  room: number;
}

export interface TradeReply<Carried = OwnedParcel> {
  /** The buckets whose sums differ, and the server's items in them, most important first. */
  buckets: number[];
  listing: Listed[];
  parcels: Carried[];
  /** How many of the wanted items there was room for. */
  answered: number;
  /** What the call did on the server. */
  outcome: Outcome;
  expiry?: Expiry;
  limit: TradeLimit;
}

/** What a server grants a client, beyond the project itself. */
export interface TradeLimit {
  readOnly?: boolean;
  withoutGlobal?: boolean;
  /** The author of whatever it writes. */
  author?: string;
}

/** One side of a trade. */
export interface Trader {
  vault: Vault;
  project: string;
  sessions: boolean;
  global: boolean;
  outcome: Outcome;
  deadline: Deadline;
  earlier?: Agreed;
  sharedBefore?: string[];
  /** The name for this side's own sessions. */
  author?: string;
}

export interface Client extends Trader {
  /** Whether the person has chosen this server for the project's sessions. */
  hasChosenSessions?: boolean;
  /** Set if an earlier release has sent this server every record, the personal ones too. */
  hasSharedAll?: boolean;
}

export const BUCKETS = 64;
export const LARGEST_PIECE = 2 * 1024 * 1024;
/** With a piece before it, and escaped as JSON, it still fits in a request. */
const LARGEST_PARCEL = LIMITS.httpBody / 3 | 0;
const FIRST_PIECE = 32 * 1024;
const SMALLEST_PIECE = 4 * 1024;
/** How long a piece should take when there is no hurry. */
const PIECE_TIME = 2000;
/** What a parcel costs beside its bytes. */
const WRAPPING = 200;
/** A record this large goes last, where it holds nothing up if it never fits in the time. */
const BULKY = 64 * 1024;

const bucketOf = (handle: string): number => parseInt(checksum(handle).slice(-4), 16) % BUCKETS;
const isGlobalHandle = (handle: string): boolean => handle.startsWith("g:");
const isPersonalPath = (path: string): boolean => /\/records\/(?:preference|scratch)\//.test(path);
const sizeOf = ({ bytes }: Parcel): number => (bytes?.length ?? 0) + WRAPPING;

/** A side's items by their handles, and the replica of each. */
interface Stock {
  items: Map<string, Item & { replica: Replica }>;
  give(handle: string, theirs: string | undefined, room: number): Promise<OwnedParcel | undefined>;
}

/** Runs work with a trader's replicas open: the project's, and the global one. */
function withReplicas<T>(
  trader: Trader,
  work: (replicas: Replica[]) => Promise<T>,
): Promise<T> {
  const { vault, project, sessions, outcome, deadline, author, sharedBefore } = trader;
  const owners = [...project === GLOBAL ? [] : [project], ...trader.global ? [GLOBAL] : []];
  const open = async ([owner, ...rest]: string[], replicas: Replica[]): Promise<T> => {
    if (!owner) return await work(replicas);
    const options: OpenOptions = {
      // A server is for several people, whoever runs it.
      audience: "team",
      author,
      sharedBefore,
      sessions,
      outcome,
      deadline,
      earlier: trader.earlier?.[owner === GLOBAL ? "global" : "project"],
    };
    const opened = await orLeftBehind(
      outcome,
      ownerFolder(owner),
      () =>
        withReplica(vault, owner, options, async (replica) => ({
          result: await open(rest, [...replicas, replica]),
        })),
    );
    return opened ? opened.result : await open(rest, replicas);
  };
  return open(owners, []);
}

async function takeAll(
  replicas: Replica[],
  parcels: OwnedParcel[],
  author?: string,
): Promise<void> {
  for (const parcel of parcels) {
    const replica = replicas.find(({ owner }) => (owner === GLOBAL) === !!parcel.global);
    await replica?.take(parcel, author);
  }
}

function stockOf(replicas: Replica[]): Stock {
  const items: Stock["items"] = new Map();
  for (const replica of replicas) {
    for (const item of replica.items()) {
      const name = isLinePath(item.key) ? item.key : item.key.slice(0, 16);
      items.set(replica.owner === GLOBAL ? `g:${name}` : name, { ...item, replica });
    }
  }
  return {
    items,
    async give(handle, theirs, room) {
      const item = items.get(handle);
      if (!item || item.print === theirs) return undefined;
      const parcel = await item.replica.give(item.key, theirs, room);
      return parcel && { ...parcel, global: isGlobalHandle(handle) };
    },
  };
}

function sumsOf({ items }: Stock): string[] {
  const sums = new Array<number>(BUCKETS).fill(0);
  for (const [handle, { print }] of items) {
    const bucket = bucketOf(handle);
    const value = parseInt(checksum(handle + print).slice(0, 12), 16);
    sums[bucket] = ((sums[bucket] ?? 0) + value) % 2 ** 48;
  }
  return sums.map((sum) => sum.toString(36));
}

function listingOf({ items }: Stock, buckets: number[]): Listed[] {
  const wanted = new Set(buckets);
  const rankOf = ({ key, rank, size }: Item): number => size > BULKY && !isLinePath(key) ? 0 : rank;
  return [...items].filter(([handle]) => wanted.has(bucketOf(handle)))
    .sort(([, a], [, b]) => rankOf(b) - rankOf(a))
    .map(([handle, { print, at }]) => at === undefined ? [handle, print] : [handle, print, at]);
}

/** Fills a piece from the start of a queue, and gives how many of its entries were dealt with. */
async function pack(
  stock: Stock,
  queue: [handle: string, print: string][],
  room: number,
  outcome: Outcome,
): Promise<{ parcels: OwnedParcel[]; used: number }> {
  const parcels: OwnedParcel[] = [];
  let used = 0;
  for (const [handle, print] of queue) {
    const parcel = await stock.give(handle, print, room);
    if (parcel && sizeOf(parcel) > LARGEST_PARCEL) {
      const problem = `it differs in more than ${LARGEST_PARCEL} bytes: use sync --bundle`;
      outcome.leftBehind.push({ path: parcel.path ?? handle, problem });
    } else if (parcel) {
      if (parcels.length > 0 && sizeOf(parcel) > Math.max(room, SMALLEST_PIECE)) break;
      parcels.push(parcel);
      room -= sizeOf(parcel);
    }
    used++;
    if (room <= 0) break;
  }
  return { parcels, used };
}

export function mayWrite(limit: TradeLimit, global: boolean | undefined): boolean {
  return !limit.readOnly && !(global && limit.withoutGlobal);
}

/** The server's half. */
export function answerTrade(
  server: Pick<Trader, "vault" | "project" | "outcome" | "deadline" | "author">,
  request: TradeRequest,
  limit: TradeLimit,
): Promise<TradeReply> {
  const global = request.global && !limit.withoutGlobal;
  const { outcome, vault: { expiry } } = server;
  const earlier = request.earlier && {
    project: mayWrite(limit, server.project === GLOBAL) ? request.earlier.project : [],
    global: mayWrite(limit, true) ? request.earlier.global : [],
  };
  const sharedBefore = request.sharedBefore;
  return withReplicas(
    { ...server, sessions: request.sessions, global, earlier, sharedBefore },
    async (replicas) => {
      const allowed = request.parcels.filter((parcel) => mayWrite(limit, parcel.global));
      await takeAll(replicas, allowed, limit.author);
      const stock = stockOf(replicas);
      const room = Math.min(request.room, LARGEST_PIECE);
      const { parcels, used } = await pack(stock, request.wanted, room, outcome);
      const buckets = request.sums
        ? sumsOf(stock).flatMap((sum, bucket) => sum === request.sums?.[bucket] ? [] : bucket)
        : [];
      const listing = listingOf(stock, buckets);
      // The client is told only of files that it has sent. Others may be personal.
      const isSent = ({ path }: { path: string }): boolean =>
        allowed.some((parcel) => parcel.path && path.endsWith(`/${parcel.path}`));
      const told: Outcome = {
        ...newOutcome(),
        changes: outcome.changes.filter((change) => isSent(change) || !isPersonalPath(change.path)),
        conflicts: outcome.conflicts,
        leftBehind: outcome.leftBehind.filter((file) => isSent(file) || !isPersonalPath(file.path))
          .slice(0, 20),
      };
      return { buckets, listing, parcels, answered: used, outcome: told, expiry, limit };
    },
  );
}

/** How far a client is from its server, in records, sessions and logs. */
export interface Progress {
  /** Unknown until the server has answered. */
  behind?: number;
  ahead?: number;
  /** Changes here that the server's limit keeps out. */
  refused: number;
  /** What happened on the server. */
  there: Outcome;
}

type Queue = [handle: string, print: string][];

/** What to ask for and what to send, given the server's listing. */
function plan(client: Client, stock: Stock, reply: TradeReply, progress: Progress): [Queue, Queue] {
  const theirs = new Map(reply.listing.map(([handle, print]) => [handle, print]));
  // A token for chosen projects makes the server a one-project destination.
  const sendsSessions = !reply.limit.withoutGlobal || client.hasChosenSessions;
  const wanted: Queue = [];
  for (const [handle, print, at] of reply.listing) {
    const ours = stock.items.get(handle)?.print;
    if (ours === print || (!ours && hasExpired({ key: handle, at }, client.vault.expiry))) continue;
    // Of two files of lines, the longer goes first: the shorter is most likely its start.
    const isSent = !reply.limit.readOnly && (sendsSessions || !handle.startsWith("sessions/"));
    const waits = isLinePath(handle) && countIn(ours) >= countIn(print) && isSent;
    if (!waits) wanted.push([handle, ours ?? ""]);
  }
  const sent: Queue = [];
  progress.refused = 0;
  for (const [handle, ours, at] of listingOf(stock, reply.buckets)) {
    const print = theirs.get(handle);
    if (print === ours || (!print && hasExpired({ key: handle, at }, reply.expiry))) continue;
    if (isLinePath(handle) && countIn(ours) < countIn(print)) continue;
    if (handle.startsWith("sessions/") && !sendsSessions) continue;
    if (mayWrite(reply.limit, isGlobalHandle(handle))) sent.push([handle, print ?? ""]);
    else if (!isGlobalHandle(handle) || !reply.limit.withoutGlobal) progress.refused++;
  }
  return [wanted, sent];
}

/**
 * The client's half. Every piece is stored as it arrives, and `progress` is kept up to date, so both
 * count if the line or the time runs out.
 */
export async function trade(
  client: Client,
  server: (request: TradeRequest) => Promise<TradeReply>,
  progress: Progress,
): Promise<void> {
  const call = async (request: TradeRequest): Promise<TradeReply> => {
    const reply = await server(request);
    const { there } = progress;
    there.changes = there.changes.concat(reply.outcome.changes);
    there.conflicts = there.conflicts.concat(reply.outcome.conflicts);
    there.leftBehind = there.leftBehind.concat(reply.outcome.leftBehind);
    return reply;
  };
  const { sessions, global, outcome, deadline } = client;
  const withStock = <T>(work: (stock: Stock) => Promise<T>): Promise<T> =>
    withReplicas(client, (replicas) => work(stockOf(replicas)));
  const empty = { sessions, global, parcels: [], wanted: [], room: 0 };
  // What one side declines stays different, and is offered once.
  const tried = new Set<string>();
  let room = FIRST_PIECE;
  let { earlier } = client;
  let sharedBefore = client.hasSharedAll
    ? await withReplicas(
      client,
      (replicas) =>
        Promise.resolve(replicas.flatMap((replica) => replica.versionsPersonalByKind())),
    )
    : undefined;
  while (!isPast(deadline)) {
    const stock = await withStock((stock) => Promise.resolve(stock));
    const listed = await call({ ...empty, sums: sumsOf(stock), earlier, sharedBefore });
    earlier = sharedBefore = undefined;
    const prints = new Map(listed.listing.map(([handle, print]) => [handle, print]));
    const [wanted = [], sent = []] = plan(client, stock, listed, progress).map((queue, way) =>
      queue.filter(([handle]) => {
        const attempt = [way, handle, stock.items.get(handle)?.print, prints.get(handle)].join();
        return !tried.has(attempt) && tried.add(attempt);
      })
    );
    const tell = (): void => {
      progress.behind = wanted.length;
      progress.ahead = sent.length;
    };
    tell();
    if (wanted.length + sent.length === 0) return;
    while (wanted.length + sent.length > 0 && !isPast(deadline)) {
      const started = performance.now();
      const piece = sent.length > 0
        ? await withStock((now) => pack(now, sent, room, outcome))
        : { parcels: [], used: 0 };
      const asked = wanted.slice(0, Math.ceil(room / WRAPPING / 2));
      const reply = await call({ ...empty, parcels: piece.parcels, wanted: asked, room });
      sent.splice(0, piece.used);
      tell();
      if (reply.parcels.length > 0) {
        await withReplicas(client, (replicas) => takeAll(replicas, reply.parcels));
      }
      wanted.splice(0, Math.max(1, reply.answered));
      tell();
      const now = performance.now();
      const time = Math.min(PIECE_TIME, (deadline - now) * 0.7);
      room = Math.round(room * Math.min(4, time / (now - started)));
      room = Math.min(LARGEST_PIECE, Math.max(SMALLEST_PIECE, room));
    }
  }
}

/** One history of a team, from a seed: what its people do, what goes wrong, and the checks. */
import { GLOBAL } from "../../src/home/layout.ts";
import { PROJECT_FILE, serialiseProject } from "../../src/projects/projects.ts";
import { moveFiles, noteLink, settleLinks } from "../../src/sync/merge/move_project.ts";
import { newOutcome } from "../../src/sync/merge/outcome.ts";
import { readProjects } from "../../src/sync/merge/projects.ts";
import { withReplica } from "../../src/sync/merge/replica.ts";
import { digest } from "../../src/system/hash.ts";
import { decode, encode } from "../../src/system/text.ts";
import { DAY, MINUTE } from "../../src/system/time.ts";
import { Disk, Interruption } from "./disk.ts";
import type { Fault } from "./faults.ts";
import { Oracle, Violation, type Written } from "./oracle.ts";
import { converse, purge, save, type Saving, type Spot, titleOf } from "./people.ts";
import { folderOf, gitRoute, type Luck, type Route, serverRoute, type Wish } from "./routes.ts";

/** `shop` is the team's project. `fork` may be linked to it, and only one person may share `diary`. */
const PROJECTS = ["shop", "fork", "diary"];
const OWNERS = ["shop", "shop", "shop", "shop", "shop", "shop", "fork", "fork", "diary", GLOBAL];
const RECORDS = ["trap/cents", "trap/cents", "trap/cents", "trap/locks", "preference/tabs"];
const TITLES = RECORDS.map((name) => titleOf(`${name}.md`));
const BUNDLE = "the project's bundle";
const START = Date.UTC(2026, 0, 1);
const MOST_ROUNDS = 8;

class History {
  private state: number;
  private now = START;
  private readonly machines: Disk[];
  /** The machines that also share their whole vaults with each other. */
  private readonly circle: Disk[];
  private readonly routes: Route[];
  private readonly oracle: Oracle;
  private readonly skews = new Map<Disk, number>();
  private readonly backups = new Map<Disk, Disk>();
  private hasLinked = false;
  /** The machine that may add `diary` to the team's bundle, and whether it has. */
  private readonly diarist: Disk;
  private hasSharedDiary = false;
  private isDiaryAgreed = false;
  /** Each machine and route for which `--sessions` has been given. */
  private readonly sendsSessions = new Set<string>();
  /** Machines that died in a merge, and have finished no sync since. */
  private readonly crashed = new Set<Disk>();
  /** How often each kind of step comes in this history, as a factor on its weight. */
  private readonly leanings: number[] = [];

  constructor(
    seed: number,
    private readonly fault: Partial<Fault>,
    private readonly log: (line: string) => void,
  ) {
    this.state = parseInt(digest(String(seed), 7), 16) + 1;
    this.machines = ["A", "B", "C", "D", "E"].slice(0, 3 + this.below(3)).map((name) =>
      new Disk(name)
    );
    this.circle = this.machines.slice(0, this.pick([0, 2, 3]));
    this.diarist = this.pick(this.machines);
    const all = [
      gitRoute("the project's remote", "shop", fault),
      gitRoute(BUNDLE, "shop", fault),
      serverRoute("shop", this.below(2) === 0),
    ];
    const first = this.below(all.length);
    this.routes = [
      ...all.filter((_, place) => place === first || this.below(2) === 0),
      ...this.circle.length > 0 ? [gitRoute("the vault's remote", undefined, fault)] : [],
    ];
    this.oracle = new Oracle(this.places());
    for (const machine of this.machines) {
      fault.setUp?.(machine);
      for (const id of PROJECTS) {
        const project = { id, name: id, remotes: [`example.com/${id}`], roots: [] };
        machine.put(id, PROJECT_FILE, encode(serialiseProject(project)));
      }
    }
  }

  /** A whole number from 0 to just under `limit`, by Park and Miller's generator. */
  private below(limit: number): number {
    this.state = this.state * 48271 % 0x7fffffff;
    return this.state % limit;
  }

  private pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }

  private places(): Disk[] {
    return [...this.machines, ...this.routes.map(({ disk }) => disk)];
  }

  private routesOf(machine: Disk): Route[] {
    return this.routes.filter(({ project }) => project || this.circle.includes(machine));
  }

  private clock(machine: Disk): number {
    return this.now + (this.skews.get(machine) ?? 0);
  }

  private spots(machine: Disk, pattern: RegExp): Spot[] {
    return [...machine.owners].flatMap(([owner, files]) =>
      [...files.keys()].filter((path) => pattern.test(path)).map((path) => ({
        machine,
        owner,
        path,
      }))
    );
  }

  /** Runs a merge that the machine may not live to finish. */
  private async merging(
    machine: Disk,
    isRisky: boolean,
    merge: () => Promise<boolean>,
  ): Promise<boolean> {
    const before = this.oracle.heldBy(machine);
    if (isRisky && this.below(6) === 0) machine.writesLeft = this.below(6);
    const changed = await merge().catch((error) => {
      if (!(error instanceof Interruption)) throw error;
      this.log("  and is cut short");
      if (machine.writesLeft < 0) {
        this.crashed.add(machine);
        this.oracle.crashed(machine);
      }
      this.fault.afterFailure?.(machine);
      return true;
    });
    for (const place of this.places()) place.writesLeft = Infinity;
    machine.unreadable = undefined;
    this.oracle.checkRecoverable(machine, before);
    return changed;
  }

  /** What a person usually asks for. While things may go wrong, they sometimes ask for less or more. */
  private wishFor(machine: Disk, route: Route, isRisky: boolean): Wish {
    const inCircle = this.circle.includes(machine);
    if (!route.project || route.drain) return { yes: inCircle };
    const isBundle = route.disk.name === BUNDLE;
    const addsDiary = isBundle && machine === this.diarist && isRisky &&
      route.disk.owners.has("shop") && this.below(5) === 0;
    this.hasSharedDiary ||= addsDiary;
    if (addsDiary) return { project: "diary" };
    if (isBundle && isRisky && this.below(3) === 0) return {};
    if (isRisky && this.below(2) === 0) return { project: route.project };
    this.sendsSessions.add(machine.name + route.disk.name);
    return { project: route.project, sessions: true };
  }

  /** Checks what one sync has sent against what its person chose. */
  private checkSent(machine: Disk, route: Route, before: Set<Written>): void {
    const { disk, project, drain } = route;
    // A server may also have got another machine's late message.
    const isChosen = ({ owner, isLine }: Written): boolean =>
      !project ? this.circle.includes(machine) : !!drain ||
        (isLine
          ? this.sendsSessions.has(machine.name + disk.name)
          : owner !== "diary" || machine === this.diarist || this.isDiaryAgreed);
    this.oracle.checkSent("consent", disk, before, isChosen);
    this.oracle.checkSent("personal", disk, before, ({ isPersonal }) => !project || !isPersonal);
  }

  private async sync(
    machine: Disk,
    route: Route,
    isRisky: boolean,
    wish = this.wishFor(machine, route, isRisky),
  ): Promise<boolean> {
    const fates = ["is lost", "is not answered", "is late", "is repeated"] as const;
    const luck: Luck = () => isRisky && this.below(5) === 0 ? this.pick(fates) : "arrives";
    this.log(`${machine.name} syncs with ${route.disk.name} ${JSON.stringify(wish)}`);
    if (isRisky && this.below(12) === 0) machine.unreadable = "shop";
    if (isRisky && route.drain && this.below(12) === 0) route.disk.writesLeft = this.below(4);
    this.fault.beforeSync?.(machine, route.disk);
    const inCircle = this.circle.includes(machine);
    const before = this.oracle.heldBy(route.disk);
    const changed = await this.merging(machine, isRisky, async () => {
      const changed = await route.sync(machine, luck, wish);
      const hasMergedShop = route.drain || (wish.yes && !route.project) || wish.project === "shop";
      if (!machine.unreadable && hasMergedShop) this.crashed.delete(machine);
      return changed;
    });
    this.checkSent(machine, route, before);
    const isTeams = ({ owner, isPersonal }: Written): boolean =>
      !isPersonal &&
      (owner === "shop" || (owner === "fork" && this.hasLinked) ||
        (owner === "diary" && this.hasSharedDiary));
    const isFromCircle = ({ machine }: Written): boolean => this.circle.includes(machine);
    this.oracle.checkOnlyHolds(
      route.disk,
      (one) =>
        isTeams(one) ||
        (isFromCircle(one) && (!route.project || (!!route.drain && one.owner === GLOBAL))),
    );
    this.oracle.checkOnlyHolds(
      machine,
      (one) => isTeams(one) || one.machine === machine || (inCircle && isFromCircle(one)),
    );
    return changed;
  }

  private async link(machine: Disk): Promise<void> {
    const [from, into] = this.pick([["fork", "shop"], ["shop", "fork"]] as const);
    if (await folderOf(machine, from) === await folderOf(machine, into)) return;
    this.log(`${machine.name} links ${from} to ${into}`);
    this.hasLinked = true;
    this.fault.beforeLink?.(machine, from, into);
    await this.merging(machine, true, async () => {
      await noteLink(
        machine,
        await readProjects(machine, newOutcome()),
        [from, into],
        newOutcome(),
      );
      await moveFiles(machine, [from, into], newOutcome());
      return true;
    });
  }

  /** Every command first finishes a link that was cut short. */
  private async finishLinks(machine: Disk): Promise<void> {
    if (!this.hasLinked) return;
    await settleLinks(machine, await readProjects(machine, newOutcome()), newOutcome());
  }

  private restore(disk: Disk, onlyRecords: boolean): void {
    const backup = this.backups.get(disk);
    if (!backup) return;
    this.log(`${disk.name} gets its ${onlyRecords ? "records" : "disk"} back from a backup`);
    for (const title of TITLES) this.oracle.disturbed.add(title);
    this.oracle.destroying(disk, () => {
      if (!onlyRecords) return disk.become(backup);
      this.oracle.restoringRecords(disk);
      for (const { owner, path } of this.spots(disk, /^records/)) disk.files(owner).delete(path);
      for (const { owner, path } of this.spots(backup, /^records/)) {
        disk.put(owner, path, backup.files(owner).get(path) as Uint8Array);
      }
    });
    this.oracle.forgetLostPurges();
  }

  private async step(): Promise<void> {
    this.now += MINUTE;
    const machine = this.pick(this.machines);
    await this.finishLinks(machine);
    const onFile = (pattern: RegExp, verb: string, act: (spot: Spot) => void) => (): void => {
      const spots = this.spots(machine, pattern);
      if (spots.length === 0) return;
      const spot = this.pick(spots);
      this.log(
        `${machine.name} ${verb} ${spot.owner}/${spot.path} [${this.oracle.written.length}]`,
      );
      act(spot);
    };
    const remove = ({ owner, path }: Spot): void =>
      this.oracle.destroying(machine, () => machine.files(owner).delete(path));
    const edit = (how: Saving) =>
      onFile(
        /^records/,
        `does a ${how} of`,
        (spot) => {
          // Nothing then says whether the edit was made on the old file or on the one that came in.
          if (how.startsWith("hand") && this.crashed.has(machine)) {
            this.oracle.disturbed.add(titleOf(spot.path));
          }
          save(this.oracle, spot, how, this.clock(machine));
        },
      );
    const actions: [weight: number, act: () => unknown][] = [
      [40, () => this.sync(machine, this.pick(this.routes), true)],
      [10, async () => {
        const owner = await folderOf(machine, this.pick(OWNERS));
        const path = `records/${this.pick(RECORDS)}.md`;
        this.log(`${machine.name} saves ${owner}/${path} [${this.oracle.written.length}]`);
        save(this.oracle, { machine, owner, path }, "save", this.clock(machine));
      }],
      [6, edit("save")],
      [3, edit("archive")],
      [2, edit("change of sharing")],
      [2, edit("hand edit")],
      [1, edit("hand edit in UTF-16")],
      [
        1,
        onFile(/^records\/trap\/\w+\.md/, "makes a fact of", (from) => {
          const path = from.path.replace("trap", "fact");
          if (machine.files(from.owner).has(path)) return;
          save(this.oracle, { ...from, path }, "save", this.clock(machine), from);
          this.fault.afterMove?.(machine, from.owner, path);
        }),
      ],
      [
        5,
        onFile(
          /^records|^sessions/,
          "purges",
          (spot) => purge(this.oracle, spot, !this.fault.purgeLeavesCopies),
        ),
      ],
      [
        2,
        onFile(/^records/, "removes by hand", (spot) => {
          this.oracle.disturbed.add(titleOf(spot.path));
          this.oracle.removedByHand(machine, machine.files(spot.owner).get(spot.path));
          remove(spot);
        }),
      ],
      [4, async () => {
        const owner = await folderOf(machine, "shop");
        const path = `sessions/talk${this.below(2)}.jsonl`;
        this.log(`${machine.name} adds to ${owner}/${path} [${this.oracle.written.length}]`);
        converse(this.oracle, { machine, owner, path }, this.clock(machine));
      }],
      [
        1,
        onFile(/^sessions/, "lets expire", (spot) => {
          machine.expiry = { scratch: 0, session: this.clock(machine) };
          remove(spot);
          this.fault.afterExpiry?.(machine, spot.owner, spot.path);
        }),
      ],
      [2, () => this.link(machine)],
      [2, () => this.skews.set(machine, (this.below(21) - 10) * DAY + this.below(MINUTE))],
      [2, () => this.pick(this.routes).drain?.()],
      [4, () => {
        const disk = this.pick(this.places());
        this.log(`${disk.name} is backed up`);
        this.backups.set(disk, disk.copy());
      }],
      [3, () => this.restore(this.pick([machine, ...this.backups.keys()]), false)],
      [1, () => this.restore(machine, true)],
    ];
    // With every kind of step in every history, one would mask another's fault: a purge excuses a loss.
    const weighted = actions.flatMap(([weight, act], kind) => {
      this.leanings[kind] ??= weight >= 10 ? 1 : this.pick([0, 0, 1, 1, 3]);
      return Array(weight * (this.leanings[kind] ?? 1)).fill(act);
    });
    await this.pick(weighted)();
  }

  /**
   * Each file that travels, with its content. Lines may be in any order. A title under which anybody
   * has had a personal record may differ between people.
   */
  private async contentOf(
    machine: Disk,
    project: string,
    sessions: boolean,
    isOnePerson: boolean,
  ): Promise<string> {
    return [...machine.files(await folderOf(machine, project))]
      .filter(([path]) => isOnePerson || !this.oracle.hasBeenPersonal(titleOf(path)))
      .filter(([path]) => path.startsWith("records/") || (sessions && path.startsWith("sessions/")))
      .map(([path, bytes]) => [path, ...decode(bytes).split("\n").sort()].join(" ")).sort().join(
        "\n",
      );
  }

  private async converge(): Promise<void> {
    for (const route of this.routes) await route.drain?.();
    // Everybody now agrees to all that the bundle holds, so that purges can reach every copy.
    this.isDiaryAgreed = true;
    for (let round = 0, isQuiet = false; !isQuiet; round++) {
      if (round === MOST_ROUNDS) throw new Violation("converged", "syncing never comes to rest");
      isQuiet = true;
      for (const machine of this.machines) {
        await this.finishLinks(machine);
        for (const route of this.routesOf(machine)) {
          if (await this.sync(machine, route, false)) isQuiet = false;
          if (route.disk.name !== BUNDLE) continue;
          if (await this.sync(machine, route, false, { yes: true })) isQuiet = false;
        }
      }
    }
    // A purge that a backup undid is made good by the next sync, which an unshared project lacks.
    for (const machine of this.machines) {
      for (const owner of [...machine.owners.keys()]) {
        await withReplica(
          machine,
          owner,
          { sessions: true, outcome: newOutcome() },
          async () => {},
        );
      }
    }
    const circles = [GLOBAL, ...PROJECTS].map((project) => [project, this.circle] as const);
    for (const [project, sharers] of [["shop", this.machines] as const, ...circles]) {
      for (const sessions of [false, true]) {
        const group = sharers.filter(({ expiry }) => !sessions || !expiry);
        const contents = await Promise.all(
          group.map((one) => this.contentOf(one, project, sessions, sharers === this.circle)),
        );
        if (new Set(contents).size <= 1) continue;
        throw new Violation("converged", `${project} differs:\n${contents.join("\n--\n")}`);
      }
    }
  }

  async run(): Promise<void> {
    for (let steps = 20 + this.below(50); steps > 0; steps--) await this.step();
    this.log("Nothing more goes wrong");
    await this.converge();
    this.oracle.checkEnd(this.machines);
    this.oracle.checkHistories();
  }
}

/** Runs the history of a seed, and gives the promise that it broke, if any. */
export function simulate(
  seed: number,
  fault: Partial<Fault> = {},
  log: (line: string) => void = () => {},
): Promise<Violation | undefined> {
  return new History(seed, fault, log).run().then(() => undefined, (error) => {
    if (error instanceof Violation) return error;
    throw new Error(`The history of seed ${seed} failed`, { cause: error });
  });
}

/** The first seed from `first` on at which a fault breaks a promise that it is known to break. */
export async function seedThatCatches(
  fault: Fault,
  first: number,
  most: number,
): Promise<number | undefined> {
  for (let seed = first; seed < first + most; seed++) {
    if (fault.breaks.includes((await simulate(seed, fault))?.promise ?? "")) return seed;
  }
  return undefined;
}

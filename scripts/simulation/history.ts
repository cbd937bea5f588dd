/**
 * Generates and runs one simulated history of a team. The seed determines the machines, the sync
 * routes, and 20 to 69 random steps: edits, purges, syncs, crashes and restores. Then all machines
 * sync without failures until nothing changes. `Oracle` checks the invariants throughout.
 */
import { GLOBAL } from "../../src/home/layout.ts";
import { PROJECT_FILE, serialiseProject } from "../../src/projects/projects.ts";
import { moveFiles, moveLinkedProjects, recordLink } from "../../src/sync/merge/move_project.ts";
import { newOutcome } from "../../src/sync/merge/outcome.ts";
import { readProjects } from "../../src/sync/merge/projects.ts";
import { withReplica } from "../../src/sync/merge/replica.ts";
import { sha256Hex } from "../../src/system/hash.ts";
import { decode, encode } from "../../src/system/text.ts";
import { DAY, MINUTE } from "../../src/system/time.ts";
import { Disk, Interruption } from "./disk.ts";
import type { Fault } from "./faults.ts";
import { Oracle, type Version, Violation } from "./oracle.ts";
import {
  appendSessionLine,
  type FileLocation,
  purge,
  type SaveKind,
  saveRecord,
  titleOf,
} from "./user_actions.ts";
import {
  folderOf,
  gitRoute,
  type NextDelivery,
  type Route,
  serverRoute,
  type SyncFlags,
} from "./routes.ts";

/**
 * `shop` is the team's project. `fork` may get linked to `shop`. Only one machine may share
 * `diary`.
 */
const PROJECTS = ["shop", "fork", "diary"];
/** Random picks are made from this list and the next, so a repeated value is more likely. */
const OWNERS = ["shop", "shop", "shop", "shop", "shop", "shop", "fork", "fork", "diary", GLOBAL];
const RECORDS = ["trap/cents", "trap/cents", "trap/cents", "trap/locks", "preference/tabs"];
const TITLES = RECORDS.map((name) => titleOf(`${name}.md`));
const BUNDLE_NAME = "the project's bundle";
const START_MS = Date.UTC(2026, 0, 1);
const MAX_SYNC_ROUNDS = 8;

class History {
  private randomState: number;
  private now = START_MS;
  private readonly machines: Disk[];
  /**
   * The machines that also sync their whole vaults with each other, as one person's machines do.
   */
  private readonly wholeVaultMachines: Disk[];
  private readonly routes: Route[];
  private readonly oracle: Oracle;
  private readonly clockSkewsMs = new Map<Disk, number>();
  private readonly backups = new Map<Disk, Disk>();
  private hasLinked = false;
  /** The only machine that may add `diary` to the team's bundle. */
  private readonly diaryMachine: Disk;
  private hasSharedDiary = false;
  /** Set for the final syncs, when every machine has consented to sending `diary`. */
  private isDiaryAgreed = false;
  /** Machine name plus route name, for each pair that has synced with `--sessions`. */
  private readonly sessionSenders = new Set<string>();
  /** Machines that crashed during a merge, and have not completed a sync since. */
  private readonly crashed = new Set<Disk>();
  /** For each kind of step, the factor on its weight in this history. 0 disables the kind. */
  private readonly weightFactors: number[] = [];

  constructor(
    seed: number,
    private readonly fault: Partial<Fault>,
    private readonly log: (line: string) => void,
  ) {
    this.randomState = parseInt(sha256Hex(String(seed), 7), 16) + 1;
    this.machines = ["A", "B", "C", "D", "E"].slice(0, 3 + this.randomBelow(3)).map((name) =>
      new Disk(name)
    );
    this.wholeVaultMachines = this.machines.slice(0, this.pick([0, 2, 3]));
    this.diaryMachine = this.pick(this.machines);
    const teamRoutes = [
      gitRoute("the project's remote", "shop", fault),
      gitRoute(BUNDLE_NAME, "shop", fault),
      serverRoute("shop", this.randomBelow(2) === 0),
    ];
    const first = this.randomBelow(teamRoutes.length);
    this.routes = [
      ...teamRoutes.filter((_, index) => index === first || this.randomBelow(2) === 0),
      ...this.wholeVaultMachines.length > 0
        ? [gitRoute("the vault's remote", undefined, fault)]
        : [],
    ];
    this.oracle = new Oracle(this.allDisks());
    for (const machine of this.machines) {
      fault.setUp?.(machine);
      for (const id of PROJECTS) {
        const project = { id, name: id, remotes: [`example.com/${id}`], roots: [] };
        machine.put(id, PROJECT_FILE, encode(serialiseProject(project)));
      }
    }
  }

  /** Returns an integer from 0 to `limit - 1`, using the Park-Miller generator. */
  private randomBelow(limit: number): number {
    this.randomState = this.randomState * 48271 % 0x7fffffff;
    return this.randomState % limit;
  }

  private pick<T>(choices: readonly T[]): T {
    return choices[this.randomBelow(choices.length)] as T;
  }

  private allDisks(): Disk[] {
    return [...this.machines, ...this.routes.map(({ disk }) => disk)];
  }

  private routesOf(machine: Disk): Route[] {
    return this.routes.filter(({ project }) =>
      project || this.wholeVaultMachines.includes(machine)
    );
  }

  private clock(machine: Disk): number {
    return this.now + (this.clockSkewsMs.get(machine) ?? 0);
  }

  private matchingFiles(machine: Disk, pattern: RegExp): FileLocation[] {
    return [...machine.owners].flatMap(([owner, files]) =>
      [...files.keys()].filter((path) => pattern.test(path)).map((path) => ({
        machine,
        owner,
        path,
      }))
    );
  }

  /**
   * Runs a merge, which may crash if `mayFail`. Then checks that every replaced version is
   * recoverable. Returns whether anything changed; an interrupted merge counts as a change.
   */
  private async runMerge(
    machine: Disk,
    mayFail: boolean,
    merge: () => Promise<boolean>,
  ): Promise<boolean> {
    const before = this.oracle.versionsOn(machine);
    if (mayFail && this.randomBelow(6) === 0) machine.writesLeft = this.randomBelow(6);
    const changed = await merge().catch((error) => {
      if (!(error instanceof Interruption)) throw error;
      this.log("  and is cut short");
      if (machine.writesLeft < 0) {
        this.crashed.add(machine);
        this.oracle.recordCrash(machine);
      }
      this.fault.afterFailure?.(machine);
      return true;
    });
    for (const disk of this.allDisks()) disk.writesLeft = Infinity;
    machine.unreadableOwner = undefined;
    this.oracle.checkRecoverable(machine, before);
    return changed;
  }

  /**
   * Chooses the flags for a sync. With `mayFail`, they sometimes ask for less or more than usual.
   */
  private chooseSyncFlags(machine: Disk, route: Route, mayFail: boolean): SyncFlags {
    const syncsWholeVault = this.wholeVaultMachines.includes(machine);
    if (!route.project || route.deliverDelayed) return { yes: syncsWholeVault };
    const isBundle = route.disk.name === BUNDLE_NAME;
    const addsDiary = isBundle && machine === this.diaryMachine && mayFail &&
      route.disk.owners.has("shop") && this.randomBelow(5) === 0;
    this.hasSharedDiary ||= addsDiary;
    if (addsDiary) return { project: "diary" };
    if (isBundle && mayFail && this.randomBelow(3) === 0) return {};
    if (mayFail && this.randomBelow(2) === 0) return { project: route.project };
    this.sessionSenders.add(machine.name + route.disk.name);
    return { project: route.project, sessions: true };
  }

  /** Checks that a sync sent only what the user consented to, and no personal record to a team. */
  private checkSent(machine: Disk, route: Route, before: Set<Version>): void {
    const { disk, project, deliverDelayed } = route;
    // Only the server route has `deliverDelayed`. It is exempt from the consent check, because the
    // server may also have received another machine's delayed message.
    const hasConsent = ({ owner, isSessionLine }: Version): boolean =>
      !project ? this.wholeVaultMachines.includes(machine) : !!deliverDelayed ||
        (isSessionLine
          ? this.sessionSenders.has(machine.name + disk.name)
          : owner !== "diary" || machine === this.diaryMachine || this.isDiaryAgreed);
    this.oracle.checkSent("consent", disk, before, hasConsent);
    this.oracle.checkSent("personal", disk, before, ({ isPersonal }) => !project || !isPersonal);
  }

  /** Runs one sync, checks that nothing leaked, and returns whether anything changed. */
  private async sync(
    machine: Disk,
    route: Route,
    mayFail: boolean,
    flags = this.chooseSyncFlags(machine, route, mayFail),
  ): Promise<boolean> {
    const failures = ["is lost", "is not answered", "is late", "is repeated"] as const;
    const nextDelivery: NextDelivery = () =>
      mayFail && this.randomBelow(5) === 0 ? this.pick(failures) : "arrives";
    this.log(`${machine.name} syncs with ${route.disk.name} ${JSON.stringify(flags)}`);
    if (mayFail && this.randomBelow(12) === 0) machine.unreadableOwner = "shop";
    if (mayFail && route.deliverDelayed && this.randomBelow(12) === 0) {
      route.disk.writesLeft = this.randomBelow(4);
    }
    this.fault.beforeSync?.(machine, route.disk);
    const syncsWholeVault = this.wholeVaultMachines.includes(machine);
    const before = this.oracle.versionsOn(route.disk);
    const changed = await this.runMerge(machine, mayFail, async () => {
      const changed = await route.sync(machine, nextDelivery, flags);
      const hasMergedShop = route.deliverDelayed || (flags.yes && !route.project) ||
        flags.project === "shop";
      if (!machine.unreadableOwner && hasMergedShop) this.crashed.delete(machine);
      return changed;
    });
    this.checkSent(machine, route, before);
    const isSharedWithTeam = ({ owner, isPersonal }: Version): boolean =>
      !isPersonal &&
      (owner === "shop" || (owner === "fork" && this.hasLinked) ||
        (owner === "diary" && this.hasSharedDiary));
    const isFromWholeVaultMachine = ({ machine }: Version): boolean =>
      this.wholeVaultMachines.includes(machine);
    this.oracle.checkOnlyHolds(
      route.disk,
      (version) =>
        isSharedWithTeam(version) ||
        (isFromWholeVaultMachine(version) &&
          (!route.project || (!!route.deliverDelayed && version.owner === GLOBAL))),
    );
    this.oracle.checkOnlyHolds(
      machine,
      (version) =>
        isSharedWithTeam(version) || version.machine === machine ||
        (syncsWholeVault && isFromWholeVaultMachine(version)),
    );
    return changed;
  }

  private async link(machine: Disk): Promise<void> {
    const [from, into] = this.pick([["fork", "shop"], ["shop", "fork"]] as const);
    if (await folderOf(machine, from) === await folderOf(machine, into)) return;
    this.log(`${machine.name} links ${from} to ${into}`);
    this.hasLinked = true;
    this.fault.beforeLink?.(machine, from, into);
    await this.runMerge(machine, true, async () => {
      await recordLink(
        machine,
        await readProjects(machine, newOutcome()),
        [from, into],
        newOutcome(),
      );
      await moveFiles(machine, [from, into], newOutcome());
      return true;
    });
  }

  /** Finishes any interrupted project link, as every real command does first. */
  private async finishLinks(machine: Disk): Promise<void> {
    if (!this.hasLinked) return;
    await moveLinkedProjects(machine, await readProjects(machine, newOutcome()), newOutcome());
  }

  private restore(disk: Disk, onlyRecords: boolean): void {
    const backup = this.backups.get(disk);
    if (!backup) return;
    this.log(`${disk.name} gets its ${onlyRecords ? "records" : "disk"} back from a backup`);
    for (const title of TITLES) this.oracle.mayConflict.add(title);
    this.oracle.runDestructive(disk, () => {
      if (!onlyRecords) return disk.copyFrom(backup);
      this.oracle.recordRestore(disk);
      for (const { owner, path } of this.matchingFiles(disk, /^records/)) {
        disk.files(owner).delete(path);
      }
      for (const { owner, path } of this.matchingFiles(backup, /^records/)) {
        disk.put(owner, path, backup.files(owner).get(path) as Uint8Array);
      }
    });
    this.oracle.forgetLostPurges();
  }

  /** Performs one random action on a random machine. */
  private async step(): Promise<void> {
    this.now += MINUTE;
    const machine = this.pick(this.machines);
    await this.finishLinks(machine);
    const onRandomFile =
      (pattern: RegExp, verb: string, act: (file: FileLocation) => void) => (): void => {
        const matchingFiles = this.matchingFiles(machine, pattern);
        if (matchingFiles.length === 0) return;
        const file = this.pick(matchingFiles);
        this.log(
          `${machine.name} ${verb} ${file.owner}/${file.path} [${this.oracle.written.length}]`,
        );
        act(file);
      };
    const remove = ({ owner, path }: FileLocation): void =>
      this.oracle.runDestructive(machine, () => machine.files(owner).delete(path));
    const edit = (saveKind: SaveKind) =>
      onRandomFile(
        /^records/,
        `does a ${saveKind} of`,
        (file) => {
          // After a crash, the merge cannot tell whether a manual edit was based on the old file or
          // on the incoming file, so a conflict is acceptable.
          if (saveKind.startsWith("hand") && this.crashed.has(machine)) {
            this.oracle.mayConflict.add(titleOf(file.path));
          }
          saveRecord(this.oracle, file, saveKind, this.clock(machine));
        },
      );
    const actions: [weight: number, act: () => unknown][] = [
      [40, () => this.sync(machine, this.pick(this.routes), true)],
      [10, async () => {
        const owner = await folderOf(machine, this.pick(OWNERS));
        const path = `records/${this.pick(RECORDS)}.md`;
        this.log(`${machine.name} saves ${owner}/${path} [${this.oracle.written.length}]`);
        saveRecord(this.oracle, { machine, owner, path }, "save", this.clock(machine));
      }],
      [6, edit("save")],
      [3, edit("archive")],
      [2, edit("change of sharing")],
      [2, edit("hand edit")],
      [1, edit("hand edit in UTF-16")],
      [
        1,
        onRandomFile(/^records\/trap\/\w+\.md/, "makes a fact of", (from) => {
          const path = from.path.replace("trap", "fact");
          if (machine.files(from.owner).has(path)) return;
          saveRecord(this.oracle, { ...from, path }, "save", this.clock(machine), from);
          this.fault.afterMove?.(machine, from.owner, path);
        }),
      ],
      [
        5,
        onRandomFile(
          /^records|^sessions/,
          "purges",
          (file) => purge(this.oracle, file, !this.fault.purgeLeavesCopies),
        ),
      ],
      [
        2,
        onRandomFile(/^records/, "removes by hand", (file) => {
          this.oracle.mayConflict.add(titleOf(file.path));
          this.oracle.recordManualDeletion(machine, machine.files(file.owner).get(file.path));
          remove(file);
        }),
      ],
      [4, async () => {
        const owner = await folderOf(machine, "shop");
        const path = `sessions/talk${this.randomBelow(2)}.jsonl`;
        this.log(`${machine.name} adds to ${owner}/${path} [${this.oracle.written.length}]`);
        appendSessionLine(this.oracle, { machine, owner, path }, this.clock(machine));
      }],
      [
        1,
        onRandomFile(/^sessions/, "lets expire", (file) => {
          machine.expiry = { scratch: 0, session: this.clock(machine) };
          remove(file);
          this.fault.afterExpiry?.(machine, file.owner, file.path);
        }),
      ],
      [2, () => this.link(machine)],
      [
        2,
        () =>
          this.clockSkewsMs.set(
            machine,
            (this.randomBelow(21) - 10) * DAY + this.randomBelow(MINUTE),
          ),
      ],
      [2, () => this.pick(this.routes).deliverDelayed?.()],
      [4, () => {
        const disk = this.pick(this.allDisks());
        this.log(`${disk.name} is backed up`);
        this.backups.set(disk, disk.copy());
      }],
      [3, () => this.restore(this.pick([machine, ...this.backups.keys()]), false)],
      [1, () => this.restore(machine, true)],
    ];
    // Each history disables some kinds of step, because one kind can mask a bug in another. For
    // example, a purge makes a lost record acceptable.
    const weighted = actions.flatMap(([weight, act], kind) => {
      this.weightFactors[kind] ??= weight >= 10 ? 1 : this.pick([0, 0, 1, 1, 3]);
      return Array(weight * (this.weightFactors[kind] ?? 1)).fill(act);
    });
    await this.pick(weighted)();
  }

  /**
   * Returns a project's synced files as one string, for comparing machines. Lines are sorted,
   * because their order may differ. Unless `isOnePerson`, leaves out titles that have ever had a
   * personal record, since those may differ between people.
   */
  private async comparableContent(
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

  /**
   * Syncs without failures until nothing changes, then checks that the machines have the same data.
   */
  private async converge(): Promise<void> {
    for (const route of this.routes) await route.deliverDelayed?.();
    // Everyone now consents to all projects in the bundle, so that purges can reach every copy.
    this.isDiaryAgreed = true;
    for (let round = 0, isQuiet = false; !isQuiet; round++) {
      if (round === MAX_SYNC_ROUNDS) {
        throw new Violation("converged", "syncing never comes to rest");
      }
      isQuiet = true;
      for (const machine of this.machines) {
        await this.finishLinks(machine);
        for (const route of this.routesOf(machine)) {
          if (await this.sync(machine, route, false)) isQuiet = false;
          if (route.disk.name !== BUNDLE_NAME) continue;
          if (await this.sync(machine, route, false, { yes: true })) isQuiet = false;
        }
      }
    }
    // A sync reapplies a purge that a restored backup undid. An unshared project is never synced,
    // so open a replica of every owner to get the same effect.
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
    const wholeVaultGroups = [GLOBAL, ...PROJECTS].map((project) =>
      [project, this.wholeVaultMachines] as const
    );
    for (const [project, sharers] of [["shop", this.machines] as const, ...wholeVaultGroups]) {
      for (const sessions of [false, true]) {
        const group = sharers.filter(({ expiry }) => !sessions || !expiry);
        const contents = await Promise.all(
          group.map((machine) =>
            this.comparableContent(machine, project, sessions, sharers === this.wholeVaultMachines)
          ),
        );
        if (new Set(contents).size <= 1) continue;
        throw new Violation("converged", `${project} differs:\n${contents.join("\n--\n")}`);
      }
    }
  }

  async run(): Promise<void> {
    for (let steps = 20 + this.randomBelow(50); steps > 0; steps--) await this.step();
    this.log("Nothing more goes wrong");
    await this.converge();
    this.oracle.checkEnd(this.machines);
    this.oracle.checkHistories();
  }
}

/** Runs the history for a seed, and returns the invariant violation, if there was one. */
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

/**
 * Returns the first seed, from `firstSeed` on, for which the fault causes an expected violation.
 */
export async function seedThatCatches(
  fault: Fault,
  firstSeed: number,
  maxSeeds: number,
): Promise<number | undefined> {
  for (let seed = firstSeed; seed < firstSeed + maxSeeds; seed++) {
    if (fault.violates.includes((await simulate(seed, fault))?.invariant ?? "")) return seed;
  }
  return undefined;
}

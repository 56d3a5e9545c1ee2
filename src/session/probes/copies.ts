/** Answers the hook when it asks what to run for a unit. */
import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { copyErrors } from "../../errors/copies";
import { splitName } from "../../host/copies/names";
import type { Draft, Unit } from "../../host/copies/unit";
import type { SessionClient } from "../client";
import type { HookUnit } from "../hook/hook";
import { WORD } from "../hook/layout";
import type { Stop, Target } from "../stop";
import { choose, layersOf, type Choice, type Wish } from "./choice";
import type { Desks } from "../stores/desks";
import { share, unlessWanted, type Answer } from "./dialogue";
import { declarations } from "./gateCode";
import type { Role } from "./gates";
import { LiveGate, type LiveGates } from "./liveGates";
import { LogRing, RING_BYTES } from "./logRing";
import type { Units } from "./units";

/** Nobody has asked for a fenced copy, so the program does not wait long for one. */
const FENCE_PATIENCE_MS = 3000;

interface Loaded {
  /** Absent if the driver refused it. */
  gates?: LiveGate[];
  /** The logging gates that have yet to get their memory. */
  unshared: LiveGate[];
}

interface Running {
  choice: Choice;
  gates: LiveGate[];
}

/** What has been done for a unit in one context. */
interface Work {
  /** By the variables' names in the program. */
  addresses: Map<string, bigint>;
  /** By the path of the hook's list. */
  loaded: Map<string, Loaded>;
  /** In the order in which they were loaded. */
  current: Running[];
}

export class Copies {
  private readonly works = new Map<bigint, Work>();
  private results = new WeakMap<object, Map<string, Promise<unknown>>>();

  constructor(
    private readonly target: Target,
    private readonly units: Units,
    private readonly gates: LiveGates,
    private readonly desks: Desks,
    private readonly client: SessionClient,
    /** Whether someone waits for the halted program. */
    private readonly isWanted: () => boolean,
  ) {}

  /** What the unit's kernels run as now. */
  currentOf({ address }: HookUnit): Running | undefined {
    return this.works.get(address)?.current[0];
  }

  forget({ address }: HookUnit): void {
    this.works.get(address)?.current.splice(0);
  }

  forgetAll(): void {
    this.works.clear();
    this.results = new WeakMap();
  }

  choiceFor(unit: Unit, wish: Wish): Promise<Choice | undefined> {
    const key = JSON.stringify([wish.plan.key, wish.debugCopies, wish.fences, wish.checks?.key, this.units.edits]);
    return this.once(unit, key, () => choose(unit, wish));
  }

  /** The next order on the way to the wished copy. It throws why there can be none. */
  async next(stop: Stop, loaded: HookUnit, wish: Wish, kernel: string): Promise<Answer & { choice?: Choice }> {
    const unit = await this.units.of(stop, loaded);
    const work: Work = this.works.get(loaded.address) ?? { addresses: new Map(), loaded: new Map(), current: [] };
    this.works.set(loaded.address, work);
    const wait = <Result>(job: Promise<Result>): Promise<Result> =>
      this.wait(job, kernel, wish.fences && !wish.checks && !unit.edited);
    const choice = await wait(this.choiceFor(unit, wish));
    const layers = layersOf(choice);
    if (layers.length === 0) return { order: "drop", choice };
    if (work.current.length > layers.length) work.current = [];
    for (const [place, layer] of layers.entries()) {
      const missing = [...layer.draft.variables.values()].filter(({ name }) => !work.addresses.has(name));
      if (missing.length > 0) return this.locate(work, missing);
      const list = await wait(this.once(layer, `${loaded.address}`, () => this.assemble(layer, wish, work)));
      const copy = work.loaded.get(list);
      // The hook knows a copy that it has loaded before, and only turns back to it.
      if (!copy || (copy.gates && work.current[place]?.gates !== copy.gates))
        return this.load(work, list, layer, wish, place);
      if (!copy.gates) throw copyErrors.wontLoad();
      work.current[place] = { choice: layer, gates: copy.gates };
      for (let gate; (gate = copy.unshared.pop());) {
        const sharing = this.shareRing(gate, wish);
        if (sharing) return sharing;
      }
    }
    return { order: "go", choice };
  }

  private once<Result>(owner: object, key: string, make: () => Promise<Result>): Promise<Result> {
    const known = this.results.get(owner) ?? new Map<string, Promise<unknown>>();
    const result = (known.get(key) as Promise<Result> | undefined) ?? make();
    this.results.set(owner, known.set(key, result));
    result.catch(() => undefined);
    return result;
  }

  private wait<Result>(job: Promise<Result>, kernel: string, isUnasked: boolean): Promise<Result> {
    const watch = async (): Promise<void> => {
      const cancel = (): void => this.units.workshop.cancel();
      const progress = this.client.progress(`Compiling a copy of ${splitName(kernel).name}`, true);
      const timer = isUnasked ? setTimeout(cancel, FENCE_PATIENCE_MS) : undefined;
      progress.signal.addEventListener("abort", cancel);
      await job.catch(() => undefined);
      clearTimeout(timer);
      progress.end();
    };
    void this.once(job, "progress", watch);
    return unlessWanted(job, this.isWanted);
  }

  private async locate(work: Work, variables: { name: string; size: number }[]): Promise<Answer> {
    const text = this.target.site.scratchPath("variables");
    await writeFile(text, variables.map(({ name }) => `${name}\0`).join(""));
    const onDone = async (stop: Stop, result: bigint): Promise<void> => {
      const found = result ? await this.target.hook.read(stop, result, 2 * WORD * variables.length) : undefined;
      for (const [index, { name, size }] of variables.entries()) {
        const isSame = found?.readBigUInt64LE(WORD * (2 * index + 1)) === BigInt(size);
        work.addresses.set(name, isSame ? found.readBigUInt64LE(WORD * 2 * index) : 0n);
      }
    };
    return { order: "locate", text, onDone };
  }

  private rolesOf({ added }: Draft, { plan }: Wish): Role[] {
    return added.map(({ slot, rungs }) => plan.gates[slot]?.gate.roleWith(rungs) ?? "filters");
  }

  /** Gives the path of the list that the hook loads it by. */
  private async assemble({ draft, kernels }: Choice, wish: Wish, work: Work): Promise<string> {
    const addresses = new Map([...draft.variables].map(([own, { name }]) => [own, work.addresses.get(name) ?? 0n]));
    const [lost] = [...addresses].find(([, address]) => address === 0n) ?? [];
    if (lost !== undefined) throw copyErrors.variablesDiffer(splitName(lost).name);
    const roles = this.rolesOf(draft, wish);
    const counting = draft.added.flatMap(({ slot }, index) => (roles[index] === "counts" ? slot : []));
    const cubin = await draft.assemble(declarations(counting, draft.sites?.length), addresses);
    const names = kernels.flatMap(({ original, copy, refusal }) => (refusal ? [] : [original, copy]));
    const keys = draft.added.map(({ slot }) => wish.plan.gates[slot]?.key);
    const hash = createHash("sha256")
      .update(cubin)
      .update([...names, ...keys].join())
      .digest("hex");
    const path = this.target.site.scratchPath(`copy-${hash.slice(0, 16)}`);
    await writeFile(`${path}.cubin`, cubin);
    await writeFile(path, [`${path}.cubin`, ...names].map((text) => `${text}\0`).join(""));
    return path;
  }

  private load(work: Work, list: string, choice: Choice, wish: Wish, place: number): Answer {
    const onDone = async (stop: Stop, state: bigint): Promise<void> => {
      const roles = this.rolesOf(choice.draft, wish);
      const made = choice.draft.added.map(
        (added, index) => new LiveGate(wish.plan.gates[added.slot]?.key ?? "", roles[index] ?? "filters", added, state),
      );
      if (!work.loaded.has(list)) {
        // A gate that cannot be opened would hide a later breakpoint on its line.
        const isSound = state !== 0n && (!made[0] || (await made[0].read(stop, "isOpen")) !== undefined);
        work.loaded.set(list, {
          gates: isSound ? made : undefined,
          unshared: made.filter(({ role }) => role === "logs"),
        });
        for (const gate of isSound ? made : []) this.gates.add(gate);
        if (isSound) this.desks.add(state, choice.draft);
      }
      const gates = work.loaded.get(list)?.gates;
      work.current = [...work.current.slice(0, place), ...(gates ? [{ choice, gates }] : [])];
    };
    return { order: place === 0 ? "load" : "loadBeside", text: list, onDone };
  }

  private shareRing(gate: LiveGate, { plan }: Wish): Answer | undefined {
    const message = plan.gates.find(({ key }) => key === gate.key)?.breakpoint?.spec.logMessage ?? "";
    return share(RING_BYTES, (shared) => {
      if (shared) gate.log = { ring: new LogRing(shared.file, message), address: shared.address };
    });
  }
}

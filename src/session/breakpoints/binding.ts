import type { GdbBreakpoint, GdbLocation } from "../../gdb/breakpoints";
import type { Commands } from "../../gdb/commands";
import { homeOfCode } from "../../gdb/symbols";
import type { Cubin } from "../../host/cubin/cubin";
import { modulesOf } from "../execution/gpuModules";
import type { Target } from "../stop";
import type { Condition } from "./condition";
import type { CoordinateFilter } from "./coordinateFilter";
import type { Breakpoint, BreakpointStatus } from "./list";

const WAITING_FOR_KERNEL = "Pending: waiting for the kernel to load.";
const WAITING_FOR_CODE =
  "Pending: no loaded code is here yet. It binds when its library or kernel loads, if that was built with -g -G.";

const INTERPRETED = "Lanewise stops in kernels and native code. Python itself runs this line, so debugpy stops here.";

/** A user's breakpoint inside the debugger, and which of the debugger's locations for it are real. */
export class Binding {
  /** Stops counted for the hit condition. */
  hits = 0;
  /** A gate counts them, and `hits` catches up only at a halt. */
  isCountedOnGpu = false;
  /** Set when the debugger has counted a hit that has not been judged. */
  wasHit = false;
  /** Threads may have passed it without being looked at. */
  mayHaveMissed = false;

  /** Set when we evaluate the condition, and the debugger's own breakpoint has none. */
  condition: Condition | undefined;
  conditionProblem: string | undefined;
  deviceAddresses = new Set<bigint>();
  /** Host stubs, and places that the breakpoint has slid to. Hits there are not shown. */
  falseAddresses = new Set<bigint>();
  /** Resolves when the sets above reflect the debugger's latest report. */
  settled: Promise<void> = Promise.resolve();
  /** It has been bound to GPU code at some time. */
  isOnDevice = false;
  /** It is on an ordinary line of Python, and has slid into a kernel, where it would only slow the program. */
  isStray = false;
  /** By address, the file of the module that it is in. */
  private modules = new Map<bigint, string | undefined>();

  constructor(
    readonly breakpoint: Breakpoint,
    private reported: GdbBreakpoint,
    readonly stopsAtHit: (hit: number) => boolean,
    readonly filter?: CoordinateFilter,
  ) {}

  get number(): number {
    return this.reported.number;
  }

  /** Whether one of the debugger's breakpoints is this one, or a twin of it. */
  owns(number: number | undefined): boolean {
    return number === this.number || (this.condition?.twinNumbers.some((twin) => twin === number) ?? false);
  }

  /** Returns whether the locations have changed. */
  update(reported: GdbBreakpoint): boolean {
    const describe = ({ locations }: GdbBreakpoint): string =>
      locations.map(({ address, state }) => `${address} ${state}`).join();
    const moved = describe(reported) !== describe(this.reported);
    if (reported.hits > this.reported.hits) this.wasHit = true;
    this.reported = reported;
    return moved;
  }

  /** Sorts the locations into real and false ones. Gives nothing when the status should stay as it is. */
  async assess(gdb: Commands, target: Target): Promise<BreakpointStatus | undefined> {
    const { reported } = this;
    if (!reported.isCode) return { state: "bound" };
    const homes = await Promise.all(
      reported.locations.map(async ({ address }) => (target.usesCuda ? homeOfCode(gdb, address) : undefined)),
    );
    const sides = homes.map((home) => (home ? home.side : "host"));
    if (reported.locations !== this.reported.locations) return this.assess(gdb, target);
    const onDevice = reported.locations.filter((_, index) => sides[index] === "device");
    // While a module loads, its locations pass through small offsets that are no address at all.
    const real = reported.locations.filter(
      (location, index) =>
        (sides[index] !== undefined || !this.isInKernel(target)) &&
        this.isReal(target, location, sides[index] === "device"),
    );
    const enabled = real.filter(({ state }) => state === "enabled");
    const addresses = (locations: GdbLocation[]): Set<bigint> => new Set(locations.map(({ address }) => address));
    this.deviceAddresses = addresses(enabled.filter((location) => onDevice.includes(location)));
    this.falseAddresses = addresses(reported.locations.filter((location) => !real.includes(location)));
    this.isOnDevice ||= this.deviceAddresses.size > 0;
    this.modules = new Map(reported.locations.map(({ address }, index) => [address, homes[index]?.binary]));
    const first = reported.locations.findIndex(({ address }) => this.deviceAddresses.has(address));
    modulesOf(target).readAhead(homes[first]?.binary, reported.locations[first]?.address);
    this.isStray = this.isInterpreted(target) && real.length === 0 && this.falseAddresses.size > 0;
    return this.statusOf(target, real, enabled);
  }

  async standsOnTrap(target: Target): Promise<boolean> {
    const cubins = new Map<string, Cubin | undefined>();
    for (const address of this.deviceAddresses) {
      const file = this.modules.get(address);
      if (file === undefined) continue;
      if (!cubins.has(file)) cubins.set(file, await modulesOf(target).read(file));
      if (cubins.get(file)?.functionAt(address)?.hasTrapAt(address)) return true;
    }
    return false;
  }

  private statusOf(target: Target, real: GdbLocation[], enabled: GdbLocation[]): BreakpointStatus | undefined {
    const { target: wanted, condition } = this.breakpoint.spec;
    const best = enabled.find(({ line }) => wanted.kind === "line" && line === wanted.line) ?? enabled[0];
    const isMisunderstood = this.condition && this.conditionProblem !== undefined && !this.condition.isUnderstood;
    if (best && !isMisunderstood) return { state: "bound", line: best.line, path: best.path };
    if (isMisunderstood || real.some(({ state }) => state === "badCondition")) {
      const why = this.conditionProblem ?? "It names something that this line cannot see.";
      return { state: "failed", message: `The condition "${condition}" cannot be evaluated here. ${why} Edit it.` };
    }
    // A kernel's breakpoint turns pending again when its module unloads at exit, which is no news.
    if (this.isOnDevice) return undefined;
    if (this.isInterpreted(target)) return { state: "pending", message: INTERPRETED };
    return { state: "pending", message: this.isInKernel(target) ? WAITING_FOR_KERNEL : WAITING_FOR_CODE };
  }

  /** Whether it is meant for GPU code, as far as source and host stubs tell. */
  isInKernel(target: Target): boolean {
    if (this.isInterpreted(target)) return false;
    const { sources } = target;
    const wanted = this.breakpoint.spec.target;
    if (wanted.kind === "line" && sources.of(wanted.path).isDeviceOnly(wanted.line)) return true;
    return this.reported.locations.some(
      ({ state, path, line = 0 }) => state === "disabled" || sources.of(path).isHostStub(line),
    );
  }

  private isInterpreted({ sources }: Target): boolean {
    const wanted = this.breakpoint.spec.target;
    return wanted.kind === "line" && sources.isInterpreted(wanted.path, wanted.line);
  }

  private isReal({ sources }: Target, { path, line = 0 }: GdbLocation, onDevice: boolean): boolean {
    const wanted = this.breakpoint.spec.target;
    if (wanted.kind === "instruction") return true;
    const source = sources.of(wanted.kind === "line" ? wanted.path : path);
    const slid = wanted.kind === "line" && line !== wanted.line;
    if (slid && source.leavesFunction(wanted.line, line)) return false;
    return onDevice || !(source.isHostStub(line) || (slid && source.isDeviceOnly(wanted.line)));
  }
}

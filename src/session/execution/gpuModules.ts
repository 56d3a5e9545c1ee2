import { listFrames, moduleFileOfFrame, type Frame } from "../../gdb/frames";
import { Cubin } from "../../host/cubin/cubin";
import type { Site } from "../../host/site";
import type { GpuThread } from "../../protocol/coordinates";
import { hasSource } from "../stack";
import { readIn, type Stop, type Target } from "../stop";

const MODULES_KEPT = 4;

/** The code that GPU threads run, read from the debugger's own copy of each module. */
export class GpuModules {
  /** A module gets a new file whenever more of it is loaded. */
  private readonly byFile = new Map<string, Promise<Cubin | undefined>>();

  constructor(private readonly site: Site) {}

  /** The thread's whole stack, and the module that it is in if that has source and can be read. */
  async locate(stop: Stop, thread: GpuThread): Promise<{ frames: Frame[]; cubin?: Cubin }> {
    const [frames, file] = await readIn({ stop, owner: thread, frame: 0 }, (gdb) =>
      Promise.all([listFrames(gdb), moduleFileOfFrame(gdb)]),
    );
    if (file === undefined || !hasSource(frames[0])) return { frames };
    return { frames, cubin: await this.read(file) };
  }

  /** The locals at a breakpoint need its module, which is read while the GPU is on its way there. */
  readAhead(file: string | undefined, address = 0n): void {
    if (file === undefined || !this.site.isLocal) return;
    // A failure comes again at the stop, where it can be shown.
    void Promise.allSettled([this.read(file).then((cubin) => cubin?.functionAt(address)?.trueLocations)]);
  }

  read(file: string): Promise<Cubin | undefined> {
    const cubin =
      this.byFile.get(file) ??
      this.site.read(file).then(
        (bytes) => Cubin.parse(bytes),
        () => undefined,
      );
    this.byFile.set(file, cubin);
    for (const old of [...this.byFile.keys()].slice(0, -MODULES_KEPT)) this.byFile.delete(old);
    return cubin;
  }
}

const ofTargets = new WeakMap<Target, GpuModules>();

export function modulesOf(target: Target): GpuModules {
  const modules = ofTargets.get(target) ?? new GpuModules(target.site);
  ofTargets.set(target, modules);
  return modules;
}

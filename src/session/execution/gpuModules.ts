import { listFrames, moduleFileOfFrame, type Frame } from "../../gdb/frames";
import { Cubin } from "../../host/cubin/cubin";
import { sourceSizesOf } from "../../host/cubin/lineTable";
import type { Site } from "../../host/site";
import { focusText, type GpuThread } from "../../protocol/coordinates";
import { hasSource } from "../stack";
import { readIn, type Stop, type Target } from "../stop";

const MODULES_KEPT = 4;
/** Until its function is loaded, a breakpoint has only an offset. */
const LOWEST_ADDRESS = 1n << 32n;

type Reading = Promise<{ bytes: Buffer; cubin?: Cubin } | undefined>;

export function moduleFileOf(stop: Stop, thread: GpuThread): Promise<string | undefined> {
  return stop.once(`module of ${focusText(thread)}`, () =>
    readIn({ stop, owner: thread, frame: 0 }, moduleFileOfFrame),
  );
}

/** The code that GPU threads run, read from the debugger's own copy of each module. */
export class GpuModules {
  private readonly byFile = new Map<string, { kernel?: number; reading: Reading }>();

  constructor(private readonly site: Site) {}

  /** The thread's whole stack, and the module that it is in if that has source and can be read. */
  async locate(stop: Stop, thread: GpuThread): Promise<{ frames: Frame[]; cubin?: Cubin }> {
    const [frames, file] = await readIn({ stop, owner: thread, frame: 0 }, (gdb) =>
      Promise.all([listFrames(gdb), moduleFileOfFrame(gdb)]),
    );
    if (file === undefined || !hasSource(frames[0])) return { frames };
    return { frames, cubin: await this.read(file, thread.kernel) };
  }

  /** By their recorded paths, for the module that the thread is in. Its code need not be parsed for that. */
  async sourceSizes(stop: Stop, thread: GpuThread): Promise<Map<string, number> | undefined> {
    const file = await moduleFileOf(stop, thread);
    const bytes = file && (await this.site.read(file).catch(() => undefined));
    return bytes ? sourceSizesOf(bytes) : undefined;
  }

  /** Locals need their module, which is parsed while the GPU is on its way there, or the debugger surveys a dump. */
  readAhead(file: string | undefined, address = 0n): void {
    if (file === undefined || address < LOWEST_ADDRESS || !this.site.isLocal) return;
    // A failure comes again at the stop, where it can be shown.
    void Promise.allSettled([this.read(file).then((cubin) => cubin?.functionAt(address)?.trueLocations)]);
  }

  /**
   * The debugger rewrites a module's file whenever more of its functions are loaded. So what has been read holds only
   * for the launch, `kernel`, that it was read in. It is parsed again only if it has changed.
   */
  async read(file: string, kernel?: number): Promise<Cubin | undefined> {
    const known = this.byFile.get(file);
    const isCurrent = kernel !== undefined && known?.kernel === kernel;
    const reading = isCurrent ? known.reading : this.readAgain(file, known?.reading);
    this.byFile.set(file, { kernel, reading });
    for (const old of [...this.byFile.keys()].slice(0, -MODULES_KEPT)) this.byFile.delete(old);
    return (await reading)?.cubin;
  }

  private async readAgain(file: string, last: Reading | undefined): Reading {
    const [bytes, before] = await Promise.all([
      this.site.read(file).catch(() => undefined),
      last?.catch(() => undefined),
    ]);
    return bytes && (before?.bytes.equals(bytes) ? before : { bytes, cubin: Cubin.parse(bytes) });
  }
}

const ofTargets = new WeakMap<Target, GpuModules>();

export function modulesOf(target: Target): GpuModules {
  const modules = ofTargets.get(target) ?? new GpuModules(target.site);
  ofTargets.set(target, modules);
  return modules;
}

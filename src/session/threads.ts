import { ignoreRefusal } from "../errors/debugging";
import { listFrames, listHostThreads, type HostThread } from "../gdb/frames";
import { formatThread, type GpuThread } from "../protocol/coordinates";
import { shortName } from "./frameNames";
import { kernelOf, kernelsForLabels } from "./grid/residency";
import { hasSource } from "./stack";
import { readIn, type Stop } from "./stop";

export interface NamedThread {
  id: number;
  name: string;
  isDriver: boolean;
}

const DRIVER_THREAD_NAME = /^cuda(-EvtHandlr|[\da-f]{8,})$/;
const DRIVER_LIBRARY = /\/libcuda(debugger)?\.so/;
const SYSTEM_LIBRARY = /\/lib(c|pthread)[.-]/;
const IDLE_CALL = /poll|wait/;

/** The driver starts an unnamed thread between its two named ones. Unwinding that through the driver takes 17 ms. */
function isBetweenDriverThreads({ id, frame }: HostThread, all: HostThread[]): boolean {
  const isNamedByDriver = (wanted: number): boolean =>
    DRIVER_THREAD_NAME.test(all.find((thread) => thread.id === wanted)?.name ?? "");
  return frame?.function === "epoll_wait" && isNamedByDriver(id - 1) && isNamedByDriver(id + 1);
}

/** The host threads, known from events so that they can be listed while the program runs. */
export class HostThreads {
  private readonly threads = new Map<number, NamedThread>();
  private readonly driverVerdicts = new Map<number, boolean>();

  started(id: number): void {
    this.threads.set(id, { id, name: `Thread ${id}`, isDriver: false });
  }

  exited(id: number): void {
    this.threads.delete(id);
    this.driverVerdicts.delete(id);
  }

  has(id: number): boolean {
    return this.threads.has(id);
  }

  /** The driver's threads come last. */
  get known(): NamedThread[] {
    return [...this.threads.values()].sort((a, b) => Number(a.isDriver) - Number(b.isDriver) || a.id - b.id);
  }

  refresh(stop: Stop): Promise<void> {
    return stop.once("host threads", async () => {
      const { threads } = await stop.list(listHostThreads);
      for (const thread of threads) {
        const isDriver = await this.belongsToDriver(stop, thread, threads);
        const name = isDriver ? `CUDA driver (thread ${thread.id})` : `${thread.name ?? "Host"} (thread ${thread.id})`;
        if (!stop.isOver) this.threads.set(thread.id, { id: thread.id, name, isDriver });
      }
    });
  }

  /** One of the driver's threads bears the program's name, and only its neighbours or its stack give it away. */
  private async belongsToDriver(stop: Stop, thread: HostThread, all: HostThread[]): Promise<boolean> {
    const { id, name, frame } = thread;
    if (!stop.target.usesCuda || id === 1) return false;
    if (DRIVER_THREAD_NAME.test(name ?? "")) return true;
    if (!this.driverVerdicts.has(id) && isBetweenDriverThreads(thread, all)) this.driverVerdicts.set(id, true);
    if (!this.driverVerdicts.has(id) && IDLE_CALL.test(frame?.function ?? "")) {
      const frames = await readIn({ stop, owner: id, frame: 0 }, (gdb) => listFrames(gdb, 0, 16)).catch(ignoreRefusal);
      const foreign = frames?.filter((each) => (each.library ? !SYSTEM_LIBRARY.test(each.library) : hasSource(each)));
      this.driverVerdicts.set(
        id,
        !!foreign?.length && foreign.every((each) => DRIVER_LIBRARY.test(each.library ?? "")),
      );
    }
    return this.driverVerdicts.get(id) ?? false;
  }
}

export async function nameGpuThread(stop: Stop, thread: GpuThread): Promise<string> {
  const [kernels, { name }] = await Promise.all([kernelsForLabels(stop), kernelOf(stop, thread)]);
  const which = kernels.length > 1 ? ` (kernel ${thread.kernel}, GPU ${thread.device})` : "";
  return `${shortName(name)}${which} ${formatThread(thread)}`;
}

import { basename } from "node:path";
import type { CodeTarget, DataTarget } from "../gdb/breakpoints";
import type { Commands, Controls } from "../gdb/commands";
import type { News } from "../gdb/gdb";
import { haltAtLoads, readAllSymbols, readSymbolsOf } from "../gdb/libraries";
import { sourcesOfBulkyLibrary } from "../host/bulkyLibrary";
import type { Job } from "./scheduler";

interface Halted {
  read(job: Job<void>): Promise<void>;
}

/**
 * Most of the way to a framework's first stop is spent on the symbols of its libraries, and a stop in a kernel needs
 * none of them. They are read once a breakpoint may lie in such a library, or anything looks at the host.
 */
export class DeferredSymbols {
  private catchpoint: number | undefined;
  private readonly arrived: string[] = [];
  /** By path, with the names of their sources. */
  private readonly deferred = new Map<string, Buffer>();
  private readonly wantedSources = new Set<string>();

  constructor(
    private readonly news: News,
    /** Names may now mean something else. */
    private readonly onRead: () => void,
  ) {}

  /** Before the program starts. */
  async begin(gdb: Controls): Promise<void> {
    this.catchpoint = await haltAtLoads(gdb);
    this.news.on("libraryLoaded", (path) => this.isDeferring && this.arrived.push(path));
  }

  get isDeferring(): boolean {
    return this.catchpoint !== undefined;
  }

  /** At a halt, before a new library's code runs. */
  async admitArrivals(stop: Halted): Promise<void> {
    if (this.arrived.length === 0) return;
    const sort = async (path: string): Promise<string[]> => {
      const sources = await sourcesOfBulkyLibrary(path);
      if (!sources || this.isWanted(sources)) return [path];
      this.deferred.set(path, sources);
      return [];
    };
    await stop.read(async (gdb) => this.read(gdb, (await Promise.all(this.arrived.splice(0).map(sort))).flat()));
  }

  /** Before a breakpoint is set. */
  async provideFor(gdb: Commands, target: CodeTarget | DataTarget): Promise<void> {
    if (target.kind !== "line") return this.end(gdb);
    this.wantedSources.add(basename(target.path));
    const wanted = [...this.deferred].filter(([, sources]) => this.isWanted(sources)).map(([path]) => path);
    await this.read(gdb, wanted);
  }

  /** Reads all. Without a library's symbols, the debugger also makes up the frames that called into it. */
  async end(gdb: Commands): Promise<void> {
    const { catchpoint } = this;
    if (catchpoint === undefined) return;
    [this.catchpoint, this.arrived.length] = [undefined, 0];
    this.deferred.clear();
    this.onRead();
    await readAllSymbols(gdb, catchpoint);
  }

  async endAt(stop: Halted): Promise<void> {
    if (this.isDeferring) await stop.read((gdb) => this.end(gdb));
  }

  private isWanted(sources: Buffer): boolean {
    return [...this.wantedSources].some((name) => sources.includes(name));
  }

  private async read(gdb: Commands, libraries: string[]): Promise<void> {
    for (const path of libraries) this.deferred.delete(path);
    if (libraries.length > 0) this.onRead();
    await readSymbolsOf(gdb, libraries);
  }
}

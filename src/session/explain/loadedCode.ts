import { basename, isAbsolute } from "node:path";
import { readBinary, unitsOf, wasCompiledInto, type Binary } from "../../diagnose/doctor/binary";
import { mayBeSameFile } from "../../diagnose/doctor/sourceFiles";
import { findRecordedSources } from "../../gdb/recordedSources";
import { realPath } from "../../host/copies/names";
import { mapSourcePath } from "../../host/sourceMap";
import type { Target } from "../stop";

/** Where a source file's code is. */
export interface Origin {
  binary: Binary;
  /** The path that it was built from, when that is not the user's. */
  elsewhere?: string;
}

/** These hold gigabytes of GPU code, and none of it the user's unless the debugger says so. */
export const PREBUILT_LIBRARY =
  /^lib(cuda|cublas|cudnn|cufft|cufile|curand|cusolver|cusparse|cupti|cutensor|nccl|npp|nvshmem|nvidia|torch_cuda)/;

/** The program and the libraries that it has loaded, each read only once a breakpoint asks. */
export class LoadedCode {
  private readonly libraries = new Set<string>();
  private readonly binaries = new Map<string, Promise<Binary | undefined>>();

  constructor(
    private readonly target: Target,
    /** Absent when the program's files are on another machine. */
    private readonly programPath: string | undefined,
    private readonly sourceFileMap: Record<string, string>,
  ) {}

  addLibrary(path: string): void {
    if (this.programPath && !PREBUILT_LIBRARY.test(basename(path))) this.libraries.add(this.target.paths.toNear(path));
  }

  async program(): Promise<Binary | undefined> {
    return this.programPath === undefined ? undefined : this.withGpuCode(this.programPath);
  }

  async all(): Promise<Binary[]> {
    const binaries = [this.program(), ...[...this.libraries].map((path) => this.withGpuCode(path))];
    return (await Promise.all(binaries)).flatMap((binary) => binary ?? []);
  }

  /** `isResolved`: the debugger has found code for the file, so it knows it by this path. */
  async originOf(file: string, isResolved: boolean): Promise<Origin | undefined> {
    const all = await this.all();
    if (all.length === 0) return undefined;
    const named = all.filter((binary) => wasCompiledInto(binary, file));
    // Asking the debugger takes long in a large program, and would hold up a sound launch.
    if (isResolved && named.length === 1 && named[0]) return { binary: named[0] };
    if (isResolved && this.libraries.size === 0 && all[0]) return { binary: all[0] };
    const sources = await this.target.scheduler.list((gdb) => findRecordedSources(gdb, basename(file)));
    const same = sources.filter(({ path }) => realPath(path) === realPath(file));
    for (const source of same.length > 0 ? same : sources.filter(({ path }) => mayBeSameFile(path, file))) {
      const binary = await this.withGpuCode(source.binary);
      if (binary) return { binary, elsewhere: same.length > 0 || isResolved ? undefined : source.recorded };
    }
    return sources.length === 0 && named[0] ? this.originByName(named[0], file) : undefined;
  }

  /** Without host debug information, only nvcc's own record of the path is left. */
  private originByName(binary: Binary, file: string): Origin | undefined {
    const recorded = unitsOf(binary, file).map(({ source = "" }) => source);
    const here = (path: string): string => this.target.paths.toNear(mapSourcePath(path, this.sourceFileMap));
    const mayBeHere = (path: string): boolean => !isAbsolute(path) || realPath(here(path)) === realPath(file);
    if (recorded.length === 0 || recorded.some(mayBeHere)) return { binary };
    const elsewhere = recorded.find((path) => mayBeSameFile(here(path), file));
    return elsewhere === undefined ? undefined : { binary, elsewhere };
  }

  private async withGpuCode(path: string): Promise<Binary | undefined> {
    // A file that cannot be read explains nothing, and the debugger has its own complaint about it.
    if (!this.binaries.has(path))
      this.binaries.set(
        path,
        readBinary(path).catch(() => undefined),
      );
    const binary = await this.binaries.get(path);
    return binary?.units.length ? binary : undefined;
  }
}

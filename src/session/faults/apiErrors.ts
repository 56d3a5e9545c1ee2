/** What cuda-gdb says of failing CUDA calls. The cause comes in the driver's log lines, before the error itself. */
import { basename } from "node:path";
import type { Frame } from "../../gdb/frames";

const DRIVER_LINE = /Cuda Driver (?:error|warning) detected: (.*)/i;
const API_LINE = /Cuda (?:Runtime |Driver )?API error detected: (.*)/i;
const RETURNING = /^Returning \d+ \(/;
/** Frameworks probe for a context, poll for completion and call CUDA while it unloads, all on purpose. */
const HARMLESS =
  /No CUDA context is current|INVALID_CONTEXT\)? from cuCtx|cuCtx\w+ returned CUDA_ERROR_INVALID_CONTEXT|NotReady|NOT_READY|CudartUnloading|PeerAccessAlreadyEnabled/;
/** The driver's lines before the one that names a kernel with no code for this GPU. */
const NO_CODE_PREAMBLE = /^(Error handling fatbinary|No available relocatable PTX|No device code available)/;
/** NCCL tries each of its kernels at its start, those for other GPUs too. */
const NCCL_KERNEL = /^Kernel \(_Z\d+nccl\w+\) cannot be found/;
const AFTER_TRIAL =
  /NO_BINARY_FOR_GPU\)? from cuLibraryGetKernel|^cuLibraryGetKernel returned \w+NO_BINARY|^cuda(FuncGetAttributes|GetLastError) returned \w+NoKernelImage/;
/** A cause older than this belongs to some earlier call. */
const CAUSE_LIFETIME_MS = 2000;

/** What carries a call out. */
const CUDA_ITSELF = /^(libcuda\.|libcudart\.|libcudadebugger\.|libc\.|lanewise-hook)/;
/** These try calls that may fail, and tell their caller of what matters through a status of their own. */
const PROBING_LIBRARY =
  /^lib(nccl|nvshmem|cublas|cudnn|cufft|cufile|cusolver|cusparse|cutensor|uc[mpst]|mpi|open-pal|fabric)/;
const ALWAYS_MATTERS = /MemoryAllocation|OUT_OF_MEMORY/;

/** The library whose own failed call this is, if the program has no part in it. */
export function probingLibrary(meaning: string, frames: Frame[]): string | undefined {
  const caller = frames.map(({ library = "" }) => basename(library)).find((name) => !CUDA_ITSELF.test(name));
  return caller && PROBING_LIBRARY.test(caller) && !ALWAYS_MATTERS.test(meaning) ? caller : undefined;
}

export class ApiMessages {
  private readonly shown = new Set<string>();
  /** Until a line tells whose failure they describe. */
  private readonly held: { line: string; message: string }[] = [];
  private isNcclTrying = false;
  private folded = 0;
  private cause: { text: string; at: number } | undefined;

  /**
   * Takes note of a debugger message, and gives the lines to show: none that is harmless or was shown before.
   * `hidesAll`: the user wants none, and cuda-gdb's own setting does not cover the driver's log.
   */
  admit(line: string, hidesAll: boolean): string[] {
    const fromDriver = DRIVER_LINE.exec(line)?.[1];
    const message = fromDriver ?? API_LINE.exec(line)?.[1];
    if (message === undefined) return [line];
    if (NCCL_KERNEL.test(message)) this.isNcclTrying = true;
    else if (!this.isHarmless(message)) this.isNcclTrying = false;
    if (fromDriver && !this.isHarmless(message) && !RETURNING.test(message))
      this.cause = { text: message.trim(), at: performance.now() };
    if (hidesAll) return [];
    this.held.push({ line, message });
    // The failed call's own warning can overtake the driver's lines.
    if (NO_CODE_PREAMBLE.test(message) || (this.held.length > 1 && AFTER_TRIAL.test(message))) return [];
    const isOfTrial = NCCL_KERNEL.test(message);
    return this.held.splice(0).flatMap((each) => {
      const isNews = !isOfTrial && !this.isHarmless(each.message) && !this.shown.has(each.message);
      if (isNews) this.shown.add(each.message);
      else this.folded++;
      return isNews ? [each.line] : [];
    });
  }

  isHarmless(message: string): boolean {
    const call = API_LINE.exec(message)?.[1] ?? message;
    return HARMLESS.test(call) || NCCL_KERNEL.test(call) || (this.isNcclTrying && AFTER_TRIAL.test(call));
  }

  /** The failed call, with the driver's own cause if it gave one. */
  describe(meaning: string): string {
    const { cause } = this;
    this.cause = undefined;
    const isFresh = cause && performance.now() - cause.at < CAUSE_LIFETIME_MS;
    return (API_LINE.exec(meaning)?.[1] ?? meaning) + (isFresh ? `\nThe driver says: ${cause.text}` : "");
  }

  get foldedNote(): string | undefined {
    if (this.folded === 0) return undefined;
    return `${this.folded} harmless or repeated CUDA warnings were folded. "logFile" records them all.\n`;
  }
}

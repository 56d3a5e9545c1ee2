/** What is asked of the builder of kernel copies, and what it answers. */
import type { CompileProblem } from "../../protocol/launches";

/** The code that the program gave the driver in one piece: one translation unit, or all that were linked with -rdc. */
export interface LoadedUnit {
  /** The executable or library that holds it. */
  origin: string;
  /** A file with its bytes: a fatbin or a cubin. */
  image: string;
  /** The mangled name of one of its kernels. */
  kernel: string;
  /** Of the GPU: 90 for sm_90. */
  architecture: number;
}

export interface Place {
  path: string;
  line: number;
  /** A C++ expression that runs just before the line's statement. Without it the line stays as it is. */
  test?: string;
  /** The line is recorded under `GATE_SUFFIX`, but for one instruction that runs only where `test` is true. */
  marks?: boolean;
}

export interface CopyRequest {
  unit: LoadedUnit;
  places: Place[];
  /** Declarations that the tests need. They come before everything else, and are not preprocessed. */
  preamble?: string;
  /** Adds `-G`. */
  debug: boolean;
  /** Each kernel waits for its stores before it ends. */
  fences?: boolean;
  /** The source is meant to differ from the loaded code. Signatures and layouts still must not. */
  edited?: boolean;
  /** Where the program's own `__device__` and `__constant__` variables are, by their names in the loaded unit. */
  locate(names: string[]): Promise<Map<string, { address: bigint; size: number }>>;
  signal?: AbortSignal;
}

export interface CopiedKernel {
  /** Mangled, in the loaded unit and in the copy. They differ in anonymous namespaces. */
  original: string;
  copy: string;
  /** Those of the request's places that it can reach. */
  places: Place[];
  /** Why its copy might give other results, and so must not run. */
  refusal?: string;
}

export type CopyOutcome =
  | { kind: "built"; cubin: string; kernels: CopiedKernel[]; problems: CompileProblem[]; wasCached: boolean }
  /** The unit has no code at any of the places. */
  | { kind: "unrelated" }
  /** `places`: those whose tests do not compile, or that have no statement to put one before. */
  | { kind: "badTests"; places: Place[]; why: string }
  /** `why` is a sentence or two with the cause and the fix. */
  | { kind: "refused"; why: string; problems: CompileProblem[] };

export interface UnitFacts {
  /** Mangled. */
  kernels: string[];
  /** It was built with `-G`. */
  isDebug: boolean;
}

/** GPU exceptions in plain words. Versions spell the names differently, so the number is the key. */

export interface ExceptionKind {
  numbers: number[];
  /** For dumps, which give no number. */
  names: RegExp;
  meaning: string;
  causes: string[];
  /** How closely the GPU tells where it happened; the warp unless this says otherwise. */
  precision?: "thread" | "device";
  memcheckHelps?: boolean;
}

const BAD_POINTER = [
  "an index past the end of an array, often from a missing bounds check or an overflowed int",
  "a host pointer passed to a kernel",
  "a null or uninitialised pointer, or memory that was freed",
];

const ILLEGAL_ADDRESS = {
  meaning: "A thread read or wrote an address that is not in any GPU allocation.",
  causes: BAD_POINTER,
  memcheckHelps: true,
};

export const ASSERT: ExceptionKind = {
  numbers: [12],
  names: /assert/i,
  meaning: "An assert in the kernel failed.",
  causes: ["the condition is false in this thread"],
  precision: "thread",
};

/** The only one that the host causes. */
export const MANAGED_ACCESS: ExceptionKind = {
  numbers: [15],
  names: /managed memory/i,
  meaning: "The host touched managed memory while a kernel could be using it.",
  causes: ["a missing cudaDeviceSynchronize, on a system without concurrent managed access"],
  precision: "device",
};

/** It has no number, since cuda-gdb takes it for a signal. */
export const TRAP: ExceptionKind = {
  numbers: [],
  names: /^Trap$/,
  meaning: "A thread trapped. Without a debugger that ends the kernel, and the launch fails.",
  causes: [
    "a check that calls __trap(), in the kernel or in a library's header",
    "a grid's sync() in a kernel that was not launched with cudaLaunchCooperativeKernel",
  ],
  precision: "thread",
};

const OUT_OF_STACK = {
  meaning: "A thread ran out of stack.",
  causes: ["recursion that is deep or does not end", "a stack limit that is too low: see cudaLimitStackSize"],
  memcheckHelps: true,
};

const KINDS: ExceptionKind[] = [
  ASSERT,
  TRAP,
  MANAGED_ACCESS,
  { ...ILLEGAL_ADDRESS, numbers: [1], names: /lane illegal address/i, precision: "thread" },
  { ...ILLEGAL_ADDRESS, numbers: [10], names: /device illegal address/i, precision: "device" },
  { ...ILLEGAL_ADDRESS, numbers: [14, 30], names: /warp illegal address|mmu fault/i },
  {
    numbers: [5],
    names: /warp out.of.range address/i,
    meaning: "A thread accessed shared or local memory outside what its block or stack has.",
    causes: [
      "an index past the end of a __shared__ or local array",
      "too few bytes of dynamic shared memory in the launch's third parameter",
      "in optimised code, recursion that is too deep for the stack",
    ],
    memcheckHelps: true,
  },
  {
    numbers: [6, 11],
    names: /misaligned address/i,
    meaning: "A thread accessed memory at an address that is not a multiple of the value's size.",
    causes: [
      "a char pointer plus an odd offset, cast to a wider type",
      "a float4 or other vector access at an offset that is not a multiple of its size",
      "dynamic shared memory divided among types without padding",
    ],
    memcheckHelps: true,
  },
  {
    numbers: [7],
    names: /invalid address space/i,
    meaning: "An instruction was given an address in a kind of memory that it cannot work on.",
    causes: ["an atomic on a thread's local variable", "a shared or local pointer used where a global one is needed"],
    memcheckHelps: true,
  },
  { ...OUT_OF_STACK, numbers: [2], names: /lane user stack/i, precision: "thread" },
  { ...OUT_OF_STACK, numbers: [3, 9, 33, 35], names: /stack (overflow|error)/i },
  {
    numbers: [19],
    names: /stack canary/i,
    meaning: "A function's stack was overwritten.",
    causes: ["a write past the end of a local array"],
    memcheckHelps: true,
  },
  {
    numbers: [8, 23, 24],
    names: /invalid pc|misaligned pc|pc overflow/i,
    meaning: "A warp jumped to an address that holds no code.",
    causes: [
      "a null function pointer, or one taken on the host",
      "a virtual call on an object that was built on the host",
      "a return address overwritten through a local array",
    ],
  },
  {
    numbers: [4, 25, 26, 27, 28],
    names: /illegal instruction|register/i,
    meaning: "A warp met an instruction that it cannot execute.",
    causes: ["code that is marked unreachable", "inline PTX with operands that this GPU does not accept"],
  },
  {
    numbers: [17, 34],
    names: /block not present/i,
    meaning: "A thread accessed the shared memory of a block that is not in its cluster at the moment.",
    causes: [
      "the other block has exited or not yet started: call cluster.sync() before and after",
      "a wrong block rank",
    ],
    memcheckHelps: true,
  },
  {
    numbers: [18],
    names: /cluster out.of.range/i,
    meaning: "A thread accessed another block's shared memory outside its bounds.",
    causes: ["an index past the end of a distributed shared array"],
    memcheckHelps: true,
  },
  {
    numbers: [20, 21],
    names: /tensor memory/i,
    meaning: "Tensor memory was used outside its allocation, or was not freed.",
    causes: ["a column outside what was allocated", "a block that exits without deallocating"],
  },
  {
    numbers: [22],
    names: /newer driver/i,
    meaning: "The kernel called a device function that this driver does not have.",
    causes: ["a toolkit that is newer than the driver"],
  },
  {
    numbers: [29],
    names: /constant address/i,
    meaning: "A thread read constant memory outside its bounds.",
    causes: ["an index past the end of a __constant__ array or of an array among the kernel's parameters"],
  },
  {
    numbers: [31],
    names: /barrier arrival/i,
    meaning: "An mbarrier, such as a cuda::barrier, got more arrivals than it expects, or got one while it was locked.",
    causes: [
      "an expected count at initialisation that is lower than the number of threads that arrive",
      "a thread that arrives twice in one phase",
      "a barrier that is used before it is initialised",
    ],
  },
  {
    numbers: [32],
    names: /shared memory issue|poison/i,
    meaning: "An access to a cluster's shared memory met an error that the GPU could not correct.",
    causes: ['a fault in the hardware: see "nvidia-smi -q -d ECC" and the Xid lines in the system log'],
    precision: "device",
  },
  {
    numbers: [36],
    names: /\bTMA\b/i,
    meaning: "A copy by the Tensor Memory Accelerator failed in the driver's code.",
    causes: ["a tensor map that is invalid or was freed", "an address or size that is not aligned as the copy needs"],
  },
];

export const UNKNOWN: ExceptionKind = {
  numbers: [],
  names: /^$/,
  meaning: "The GPU stopped the kernel, and gives no more than this name.",
  causes: ["an earlier memory error that damaged the kernel's state"],
  precision: "device",
  memcheckHelps: true,
};

export function exceptionKind(name: string, number: number | undefined): ExceptionKind {
  return (
    KINDS.find((kind) => (number === undefined ? kind.names.test(name) : kind.numbers.includes(number))) ?? UNKNOWN
  );
}

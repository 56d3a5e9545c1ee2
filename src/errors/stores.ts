import { MAX_WATCHED_BYTES, MAX_WATCHES } from "../protocol/stores";
import { refusal, UserError } from "./userError";

const SET_AGAIN = "Remove it, and set it again.";

export const storeErrors = {
  notInGlobalMemory: (isPointer: boolean, space?: string) =>
    refusal(
      `It is ${space ? `in ${space} memory` : "not in memory"}, and on the GPU only global memory can be watched. ${
        isPointer
          ? "To watch what it points to, name an element, such as p[5], or several, such as p,256."
          : "Put a condition on the line that writes it."
      }`,
    ),
  noHook: (why: string) => refusal(`This needs the launch hook. There is none, because ${why}.`),
  noSize: (expression: string) => refusal(`The size of ${expression} is not known. Give a count, such as p,256.`),
  tooLarge: (bytes: number) =>
    refusal(
      `That makes ${bytes} watched bytes of device memory, and the limit is ${MAX_WATCHED_BYTES >> 20} MiB. Watch a part.`,
    ),
  tooMany: () =>
    refusal(`At most ${MAX_WATCHES} data breakpoints can be on device memory. Remove one, or watch a range.`),
  onlyWrites: () => refusal("On device memory only a change can stop the program. Use Break on Value Change."),
  unreadable: (expression: string) =>
    refusal(`Not all of ${expression} is device memory. Check its address and count.`),
  notAllocatedAgain: (expression: string, launch: number) =>
    refusal(`By launch ${launch}, this run has not made the allocation that held ${expression}. ${SET_AGAIN}`),
  freed: (expression: string) => refusal(`The memory of ${expression} was freed, which ends its data breakpoint.`),
  notWatched: (expression: string) => refusal(`${expression} is not watched. "cuda watch" lists what is.`),
  onHost: (expression: string) =>
    refusal(`${expression} is in the host's memory. Use Break on Value Change, or "watch".`),
  badKernelFilter: (word: string) =>
    refusal(`"${word}" is no kernel name. Write names without arguments, such as: softmax, attention_*, !make_mask`),
  nothingToIgnore: () => refusal("The program is not stopped at a NaN or an infinity."),
};

export const finderErrors = {
  notOnLinux: () => new UserError("Find First NaN runs only on Linux. Under Windows, open the folder in WSL."),
  noApi: () =>
    new UserError(
      "The Compute Sanitizer API was not found beside compute-sanitizer. Install the CUDA toolkit, or conda-forge's cuda-sanitizer-api.",
    ),
  noGpu: (why: string) => new UserError(`Find First NaN needs a GPU, and none was found: ${why}`),
  notBuilt: (said: string) => new UserError(`Find First NaN's library does not compile with this toolkit: ${said}`),
};

import { refusal, UserError } from "./userError";

export const focusErrors = {
  unreadable: (text: string, problem: string) =>
    refusal(
      `Cannot read the focus "${text}": ${problem}. Write "block (1,0,0) thread (5,0,0)", "block 0..3 warp 1 divergent" or "sm 3 warp 1 lane 20".`,
    ),
  contradicts: (thread: string, part: string, actual: number) =>
    refusal(`The thread at ${thread} has ${part} ${actual}. Leave out the thread or the ${part}.`),
  noneThere: (place: string) => refusal(`No resident thread is at "${place}".`),
  noKernel: () => refusal("No kernel is on the GPU at this stop. Set a breakpoint in a kernel and continue."),
  noGpuThread: () => refusal("This needs a GPU thread. Select a device frame in the Call Stack."),
  unknownKernel: (asked: string, running: string) => refusal(`${asked} is not running. Running now: ${running}.`),
  outOfRange: (asked: string, valid: string) => refusal(`${asked} is out of range: valid are ${valid}.`),
  blockNotStarted: (block: string, resident: string) =>
    refusal(`Block ${block} is not resident: it seems not to have started. ${resident}. Run to Thread can reach it.`),
  blockPassed: (block: string, resident: string) =>
    refusal(`Block ${block} is not resident: later blocks are, so it has most likely finished. ${resident}.`),
  slotNotResident: (slot: string, slots: string) =>
    refusal(`The warp at ${slot} is not resident. Resident warps on that SM: ${slots}.`),
  finished: (thread: string) =>
    refusal(`The thread at ${thread} has finished: it returned from the kernel. Choose another.`),
  notSelected: (asked: string) =>
    new UserError(`cuda-gdb did not select ${asked}, so nothing was read. Choose the thread again.`),
};

/** Every operation. DAP's `cuda/…` requests, the console's commands and the CLI's are made from this list. */
import type * as z from "zod";
import { across } from "./across";
import { array } from "./array";
import { blocks } from "./blocks";
import { capture, captured } from "./capture";
import { debugCopies } from "./debugCopies";
import { describeStop } from "./describeStop";
import { diagnosis } from "./diagnosis";
import { evaluate } from "./evaluate";
import { find } from "./find";
import { focus } from "./focus";
import { ignoreStore } from "./ignoreStore";
import { kernels } from "./kernels";
import { lanes } from "./lanes";
import { launches } from "./launches";
import { launchStack } from "./launchStack";
import { locations } from "./locations";
import { mapSource } from "./mapSource";
import { memory } from "./memory";
import { pause, resume, step } from "./motions";
import type { Operation } from "./operation";
import { reloadKernel } from "./reloadKernel";
import { runToThread } from "./runToThread";
import { sass } from "./sass";
import { saveDump } from "./saveDump";
import { setBreakpoints } from "./setBreakpoints";
import { stepping } from "./stepping";
import { straggler } from "./straggler";
import { threadsAt } from "./threadsAt";
import { triage } from "./triage";
import { warps } from "./warps";
import { watch } from "./watch";

/** In the order of the console's help. */
const TABLE = [
  ...[focus, across, find, locations, threadsAt, kernels, blocks, warps, lanes, array, memory, sass],
  ...[launches, launchStack, capture, captured, reloadKernel, debugCopies, watch, ignoreStore],
  ...[diagnosis, straggler, triage, saveDump, mapSource, stepping, runToThread, resume, step, pause],
  ...[setBreakpoints, evaluate, describeStop],
];

export const OPERATIONS: Operation[] = TABLE;

/** The custom requests, for the extension. Without a `frameId` they read the innermost frame of the focused thread. */
export type CustomRequests = {
  [Each in (typeof TABLE)[number] as Each["body"] extends undefined ? never : `cuda/${Each["name"]}`]: {
    args: z.input<Each["schema"]> & { frameId?: number };
    body: NonNullable<Each["body"]>;
  };
};

import { ignoreUserError } from "../errors/userError";
import type { StopReport } from "./client";
import { representatives } from "./grid/representatives";
import { isGpu } from "./scheduler";
import { readStack } from "./stack";
import type { Stop } from "./stop";
import type { HostThreads } from "./threads";
import { readLocalsAhead } from "./values/scopes";

/** Every client asks for threads, stack and locals in turn. The debugger works on them while those requests travel. */
export function readAhead(stop: Stop, report: StopReport, hostThreads: HostThreads): void {
  const { owner, topFrame = 0 } = report;
  const readFrame = (): Promise<unknown> =>
    Promise.all([readStack(stop, owner, 0, 1), readLocalsAhead({ stop, owner, frame: topFrame })]);
  Promise.all([
    stop.target.hasHost && hostThreads.refresh(stop),
    // The listing of a GPU's threads has to wait for that of its kernels, and the client waits for both.
    isGpu(owner) ? representatives(stop, report, owner).then(readFrame) : readFrame(),
  ]).catch(ignoreUserError);
}

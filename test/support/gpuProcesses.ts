import { setTimeout as sleep } from "node:timers/promises";
import { listProcesses } from "../../src/host/processes";
import { startProgram } from "./programs";

export async function startOnGpu(t, program, args, env = {}) {
  const child = startProgram(t, program, args, env);
  while (!(await listProcesses()).find(({ pid }) => pid === child.pid)?.usesGpu) await sleep(50);
  // The context comes a little before the launch.
  await sleep(1000);
  return child;
}

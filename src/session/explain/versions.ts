import { setTimeout as sleep } from "node:timers/promises";
import { driverCudaVersion, listGpus } from "../../diagnose/doctor/gpus";
import { cudaVersionIn } from "../../diagnose/doctor/tools";
import { ignoreUserError } from "../../errors/userError";
import type { Environment } from "../../host/toolkit";
import type { Versions } from "../../errors/findings/machine";
import type { Target } from "../stop";

/** A debugger whose GPU side has failed may answer nothing more. */
const PATIENCE_MS = 2000;

/** `env` is given only where this machine's driver is the program's. */
export async function readVersions({ scheduler }: Target, env: Environment | undefined): Promise<Versions> {
  const asking = scheduler.run((gdb) => gdb.cli("show version")).catch(ignoreUserError);
  const [banner, listing, driverCuda] = await Promise.all([
    Promise.race([asking, sleep(PATIENCE_MS, undefined, { ref: false })]),
    env && listGpus(env),
    env && driverCudaVersion(env),
  ]);
  const driver = listing && "gpus" in listing ? listing.gpus[0]?.driver : undefined;
  return { toolkit: cudaVersionIn(banner ?? ""), driver, driverCuda };
}

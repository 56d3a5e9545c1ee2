/** The program's units of GPU code, read from its memory when a copy is first wanted. */
import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { architectureName, readUnits, runsOn } from "../../diagnose/doctor/fatbin";
import { copyErrors } from "../../errors/copies";
import { ignoreUserError } from "../../errors/userError";
import { MAX_VALUE_BYTES } from "../../gdb/memory";
import type { Image } from "../../host/copies/image";
import { realPath } from "../../host/copies/names";
import { Unit } from "../../host/copies/unit";
import { Workshop } from "../../host/copies/workshop";
import { runsHere, toolEnvironment, type LaunchPlan } from "../../host/launchPlan";
import { PREBUILT_LIBRARY } from "../explain/loadedCode";
import type { HookUnit } from "../hook/hook";
import { placeOf } from "../hook/hostCallers";
import type { LaunchRecord } from "../hook/records";
import type { Stop, Target } from "../stop";

const FATBIN_HEADER_BYTES = 16;

export class Units {
  readonly workshop: Workshop;
  /** Counts the reloads. */
  edits = 0;
  private readonly byImage = new Map<string, Unit>();

  constructor(
    private readonly target: Target,
    private readonly plan: LaunchPlan,
  ) {
    this.workshop = new Workshop(toolEnvironment(plan), (name) => target.site.scratchPath(name));
  }

  /** Whether it is one of NVIDIA's libraries or PyTorch's own, which no user means to compile. */
  async isPrebuilt(stop: Stop, { origin }: HookUnit): Promise<boolean> {
    return origin !== 0n && PREBUILT_LIBRARY.test(basename(await this.target.hook.text(stop, origin)));
  }

  /** Throws why it can have no copy. */
  async of(stop: Stop, loaded: HookUnit): Promise<Unit> {
    if (!runsHere(this.plan)) throw copyErrors.notHere();
    if (loaded.image === 0n) throw copyErrors.notEmbedded();
    const key = `${loaded.origin} ${loaded.image} ${loaded.architecture}`;
    const { cwd, config } = this.plan;
    const project = { ...config, cwd, env: this.workshop.inherited };
    const unit = this.byImage.get(key) ?? new Unit(await this.imageOf(stop, loaded), project, this.workshop);
    this.byImage.set(key, unit);
    return unit;
  }

  /** An optimised unit does not record its source, which is often the file that launches it. */
  async noteCallers(stop: Stop, loaded: HookUnit, { callers }: LaunchRecord): Promise<void> {
    const unit = (await this.isPrebuilt(stop, loaded)) ? undefined : await this.of(stop, loaded).catch(ignoreUserError);
    if (!unit || unit.hints.size > 0) return;
    const frames = await Promise.all(callers.filter(Boolean).map((address) => placeOf(stop, address - 1n)));
    for (const frame of frames) if (frame?.path?.endsWith(".cu") && existsSync(frame.path)) unit.hints.add(frame.path);
  }

  /** Those that have been launched from, and can have copies. */
  async launched(stop: Stop): Promise<Set<Unit>> {
    const units = new Set<Unit>();
    for (const loaded of await this.target.hook.units(stop)) {
      const unit = (await this.isPrebuilt(stop, loaded))
        ? undefined
        : await this.of(stop, loaded).catch(ignoreUserError);
      if (unit) units.add(unit);
    }
    return units;
  }

  private async imageOf(stop: Stop, { image: address, origin, architecture }: HookUnit): Promise<Image> {
    const { hook } = this.target;
    const header = await hook.read(stop, address, FATBIN_HEADER_BYTES);
    const size = header.readUInt16LE(6) + Number(header.readBigUInt64LE(8));
    const parts: Buffer[] = [];
    for (let at = 0; at < size; at += MAX_VALUE_BYTES)
      parts.push(await hook.read(stop, address + BigInt(at), Math.min(MAX_VALUE_BYTES, size - at)));
    const fatbin = Buffer.concat(parts);
    const read = (part: { offset: number; size: number }): Promise<Buffer> =>
      Promise.resolve(fatbin.subarray(part.offset, part.offset + part.size));
    const [{ source, debugInfo = "none", images = [] } = {}] = await readUnits({ read }, { offset: 0, size });
    if (debugInfo !== "none" && source === undefined) throw copyErrors.linked();
    const gpu = Number(architecture);
    const [best] = images
      .filter((image) => runsOn(image, gpu))
      .sort(
        (a, b) =>
          +b.isMachineCode - +a.isMachineCode || b.architecture - a.architecture || b.suffix.length - a.suffix.length,
      );
    if (!best) throw copyErrors.noCodeForGpu();
    // The loader calls the program itself by the name that it was started with.
    const file = realPath(resolve(this.plan.cwd, await hook.text(stop, origin)));
    const target = architectureName(best);
    const machine = best.isMachineCode ? target : `sm_${gpu}${best.suffix}`;
    return { origin: file, fatbin, source, debugInfo, targets: images.map(architectureName), target, machine };
  }
}

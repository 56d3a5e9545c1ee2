/** The resident threads that a written place fits. */
import { listWarps, type Kernel, type Warp } from "../../gdb/cuda";
import { admits, admitsKernel, type PlaceText } from "../../input/place";
import { formatDim, laneOf, warpIndex, type Dim3, type GpuThread } from "../../protocol/coordinates";
import { launchOfKernel } from "../hook/launchNumbers";
import type { Stop } from "../stop";
import { placeOfThread, runsInBlock } from "./locations";
import { devicesAt, kernelsAt, residentBlocks, threadsOf, warpsOf } from "./residency";

const keyOf = ({ kernel, block, slot }: Warp): string => `${kernel} ${formatDim(block)} ${slot}`;

async function warpsOnSms(stop: Stop, place: PlaceText, device: number): Promise<Set<string>> {
  const { sms = 0 } = (await devicesAt(stop)).find((each) => each.device === device) ?? {};
  const wanted = Array.from({ length: sms }, (_, sm) => sm).filter((sm) => admits(place, "sm", sm));
  const listings = await Promise.all(wanted.map((sm) => stop.read((gdb) => listWarps(gdb, { device, sm }))));
  return new Set(listings.flat().map(keyOf));
}

/** Gives the test for the threads of one warp. Nothing if the place rules the whole kernel out. */
export async function testOfPlace(
  stop: Stop,
  place: PlaceText,
  kernel: Kernel,
): Promise<((warp: Warp) => Promise<GpuThread[]>) | undefined> {
  const { launch } = (place.ranges.launch && (await launchOfKernel(stop, kernel))) ?? {};
  if (!admitsKernel(place, kernel) || !admits(place, "grid", kernel.grid) || !admits(place, "launch", launch))
    return undefined;
  const onSms = place.ranges.sm && (await warpsOnSms(stop, place, kernel.device));
  return async (warp) => {
    const number = onSms ? warp.slot : warpIndex(warp.firstActive, kernel);
    if (!admits(place, "block", ...warp.block) || !admits(place, "warp", number) || onSms?.has(keyOf(warp)) === false)
      return [];
    const runs = place.ranges.line ? await runsInBlock(stop, warp) : [];
    const fits = (thread: Dim3): boolean =>
      admits(place, "thread", ...thread) &&
      admits(place, "lane", laneOf(thread, kernel)) &&
      admits(place, "line", placeOfThread(thread, kernel, runs).line);
    return threadsOf(warp, kernel, place.isDivergent ? warp.divergentMask : undefined).filter(({ thread }) =>
      fits(thread),
    );
  };
}

export async function firstThreadAt(stop: Stop, place: PlaceText): Promise<GpuThread | undefined> {
  for (const kernel of await kernelsAt(stop)) {
    const test = await testOfPlace(stop, place, kernel);
    for (const block of test ? await residentBlocks(stop, kernel) : []) {
      for (const warp of admits(place, "block", ...block) ? await warpsOf(stop, kernel, block) : []) {
        const [first] = (await test?.(warp)) ?? [];
        if (first) return first;
      }
    }
  }
  return undefined;
}

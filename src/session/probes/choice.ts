/** Which kernels of a unit should run as a copy, and as what kind of copy. */
import { splitName } from "../../host/copies/names";
import type { Draft, Kernel, Unit } from "../../host/copies/unit";
import { PREAMBLE } from "./gateCode";
import type { Plan } from "./plan";

export interface Wish {
  plan: Plan;
  /** Optimised kernels may run as copies. */
  debugCopies: boolean;
  /** They should then wait for their stores, since nothing else is asked of them. */
  fences: boolean;
}

export interface Choice {
  kind: "debug" | "edited" | "fenced";
  draft: Draft;
  /** Those that are wanted, whether or not they are refused. */
  kernels: Kernel[];
}

/** `name` is as the user typed it. */
export function isNamed(kernel: string, name: string): boolean {
  return splitName(kernel).name === /(\w+)\s*([<(].*)?$/.exec(name)?.[1];
}

/** Nothing where the unit's own code serves. */
export async function choose(unit: Unit, { plan, debugCopies, fences }: Wish): Promise<Choice | undefined> {
  const addsDebug = unit.isOptimised && debugCopies;
  const gates = plan.gates.flatMap(({ gate, breakpoint }) =>
    !breakpoint || addsDebug || !unit.isOptimised ? gate : [],
  );
  const lines = addsDebug ? plan.lines : [];
  const isStoppedIn = (kernel: string): boolean => addsDebug && plan.functions.some((name) => isNamed(kernel, name));
  const hasNamed =
    addsDebug && plan.functions.length > 0 && [...(await unit.loaded()).kernels.values()].some(isStoppedIn);
  const paths = [...new Set([...gates, ...lines].map(({ path }) => path))];
  const draft =
    hasNamed || paths.length > 0 ? await unit.debugDraft(hasNamed ? [] : paths, gates, PREAMBLE) : undefined;
  const places = [...(draft?.added ?? []), ...lines];
  const wanted = draft?.kernels.filter(
    (kernel) => isStoppedIn(kernel.original) || places.some(({ path, line }) => kernel.reaches(path, line)),
  );
  if (draft && wanted?.length) return { kind: "debug", draft, kernels: unit.edited ? draft.kernels : wanted };
  const plain = unit.edited || (addsDebug && fences) ? await unit.plainDraft(!unit.edited) : undefined;
  const complaints = draft?.complaints ?? new Map<number, string>();
  if (plain)
    return { kind: unit.edited ? "edited" : "fenced", draft: { ...plain, complaints }, kernels: plain.kernels };
  return draft && { kind: "debug", draft, kernels: [] };
}

/** Which kernels of a unit should run as a copy, and as what kind of copy. */
import { messageOf, UserError } from "../../errors/userError";
import { splitName } from "../../host/copies/names";
import type { Checks } from "../../host/copies/stores/checks";
import type { Draft, Kernel, Unit } from "../../host/copies/unit";
import { PREAMBLE } from "./gateCode";
import type { Plan } from "./plan";

export interface WishedChecks extends Checks {
  /** The same for those that ask the same. */
  key: string;
  /** `kernel` is mangled. */
  includes(kernel: string): boolean;
}

export interface Wish {
  plan: Plan;
  /** Optimised kernels may run as copies. */
  debugCopies: boolean;
  /** They should then wait for their stores, since nothing else is asked of them. */
  fences: boolean;
  checks?: WishedChecks;
}

export interface Choice {
  kind: "debug" | "edited" | "fenced" | "checked";
  draft: Draft;
  /** Those that are wanted, whether or not they are refused. */
  kernels: Kernel[];
  /** For the others, which need checks but must stay optimised; or why they cannot have them. */
  beside?: Choice | string;
}

/** `name` is as the user typed it. */
export function isNamed(kernel: string, name: string): boolean {
  return splitName(kernel).name === /(\w+)\s*([<(].*)?$/.exec(name)?.[1];
}

/** With no -G added. */
async function choosePlain(
  unit: Unit,
  { debugCopies, fences, checks }: Wish,
  except: Kernel[] = [],
): Promise<Choice | undefined> {
  const isFenced = unit.isOptimised && debugCopies && fences && !unit.edited;
  const draft = unit.edited || isFenced || checks ? await unit.plainDraft(isFenced, checks) : undefined;
  if (!draft) return undefined;
  const isWanted = ({ original }: Kernel): boolean =>
    (unit.edited !== undefined || isFenced || !!checks?.includes(original)) &&
    !except.some((each) => each.original === original);
  return {
    kind: unit.edited ? "edited" : checks ? "checked" : "fenced",
    draft,
    kernels: draft.kernels.filter(isWanted),
  };
}

/** Nothing where the unit's own code serves. */
export async function choose(unit: Unit, wish: Wish): Promise<Choice | undefined> {
  const { plan, debugCopies, checks } = wish;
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
    hasNamed || paths.length > 0 ? await unit.debugDraft(hasNamed ? [] : paths, gates, PREAMBLE, checks) : undefined;
  const places = [...(draft?.added ?? []), ...lines];
  const wanted = draft?.kernels.filter(
    (kernel) => isStoppedIn(kernel.original) || places.some(({ path, line }) => kernel.reaches(path, line)),
  );
  if (draft && wanted?.length) {
    const takesAll = unit.edited !== undefined || (checks && !unit.isOptimised);
    if (takesAll || !checks || wanted.length === draft.kernels.length)
      return { kind: "debug", draft, kernels: takesAll ? draft.kernels : wanted };
    const beside = await choosePlain(unit, wish, wanted).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      return messageOf(error);
    });
    return { kind: "debug", draft, kernels: wanted, beside };
  }
  const plain = await choosePlain(unit, wish);
  if (plain) return { ...plain, draft: { ...plain.draft, complaints: draft?.complaints ?? new Map<number, string>() } };
  return draft && { kind: "debug", draft, kernels: [] };
}

/** The copies to load, in their order. */
export function layersOf(choice: Choice | undefined): Choice[] {
  const layers = [choice, choice?.beside].filter((each) => typeof each === "object");
  return layers.filter(({ kernels }) => kernels.some(({ refusal }) => !refusal));
}

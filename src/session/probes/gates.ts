/**
 * A gate runs on the GPU just before a breakpoint's line, and lets a warp reach the breakpoint only if it may stop
 * there. The debugger still has the last word, so a gate may always let more through than it must.
 */
import { inTerm, type Addition, type Rung } from "../../host/copies/additions";
import { STOP_HERE } from "../../host/copies/rewrite";
import { CAPTURE_STATES, isLaunchName } from "../../protocol/launches";
import { termsOf } from "../breakpoints/condition";
import { beforeSideEffects } from "../values/evaluation/effects";
import type { BreakpointSpec } from "../breakpoints/list";
import { logPieces } from "../breakpoints/logMessage";
import { parse } from "../values/syntax/parser";
import type { Expression } from "../values/syntax/tree";
import { anyLaneOrOpen, captureValue, countHit, keepAlive, LOG, logValues, type Packed } from "./gateCode";
import { namesIn, typeOf, writeTerm, type Term } from "./terms";

/** What a gate does once its terms are known. `filters` leaves counting and logging to the debugger. */
export type Role = "filters" | "counts" | "logs" | "captures";

export interface Gate extends Addition {
  roleWith(rungs: Rung[]): Role;
  /** Some of the condition could not be written, and is not about launches. */
  isPartial: boolean;
}

interface Place {
  slot: number;
  path: string;
  line: number;
}

function termAt({ slot }: Place, index: number, tree: Expression, rung: Rung = "dropped"): Term | undefined {
  const term = rung === "dropped" ? undefined : writeTerm(tree, rung === "converted");
  return term && { value: `(${inTerm(slot, index, term.value)})`, isSafe: `(${inTerm(slot, index, term.isSafe)})` };
}

function packed({ slot }: Place, index: number, { value }: Term, trait: string): Packed {
  const bare = value.replace(/\n#.*\n/g, "");
  return { value, kind: inTerm(slot, index, `${trait}<${typeOf(bare)}>::value`) };
}

/** Nothing where the GPU could decide nothing. */
export function gateFor({ condition, hitCondition, logMessage }: BreakpointSpec, place: Place): Gate | undefined {
  const { slot } = place;
  const conjuncts = condition?.trim() ? termsOf(parse(condition).tree) : [];
  const tests = beforeSideEffects(conjuncts).filter((tree) => writeTerm(tree));
  const isWhole = tests.length === conjuncts.length;
  const logged = logPieces(logMessage ?? "").flatMap(({ expression }) => (expression ? parse(expression).tree : []));
  const mayLog = !!logMessage && isWhole && !hitCondition?.trim() && logged.length <= LOG.values;
  const values = mayLog && logged.every((tree) => writeTerm(tree)) ? logged : undefined;

  const roleWith = (rungs: Rung[]): Role => {
    if (!isWhole || rungs.slice(0, tests.length).includes("dropped")) return "filters";
    // A __half is shown with fewer digits than the float that it converts to.
    if (values && rungs.slice(tests.length).every((rung) => rung === "plain")) return "logs";
    return hitCondition?.trim() ? "counts" : "filters";
  };

  const write = (rungs: Rung[]): string | undefined => {
    const role = roleWith(rungs);
    const terms = tests.flatMap((tree, index) => termAt(place, index, tree, rungs[index]) ?? []);
    if (role === "filters" && terms.length === 0) return undefined;
    const shown = (role === "logs" ? (values ?? []) : []).flatMap(
      (tree, at) => termAt(place, tests.length + at, tree, "plain") ?? [],
    );
    const holds = ["true", ...terms.map(({ value }) => value)].join(" && ");
    /** True where a term cannot be computed, false where one is false, and `last` where all hold. */
    const doubtOr = (last: string): string =>
      terms.reduceRight((rest, { isSafe, value }) => `(!${isSafe} || (${value} && ${rest}))`, last);
    const unreadable = ["false", ...shown.map(({ isSafe }) => `!${isSafe}`)].join(" || ");
    const passes = doubtOr(role === "logs" ? `(${unreadable})` : role === "counts" ? countHit(slot) : "true");
    const uses = shown.map(({ isSafe, value }) => `${isSafe} && ${value}`);
    const alive = [doubtOr("true"), ...uses].map(keepAlive).join(" ");
    const stop = `if (${anyLaneOrOpen(slot, passes)}) { asm volatile("${STOP_HERE}"); ${alive} }`;
    const numbers = shown.map((term, at) => packed(place, tests.length + at, term, "__lanewise_kind"));
    return role === "logs" ? `${stop} else if (${holds}) ${logValues(slot, numbers)}` : stop;
  };

  const trees = [...tests, ...(values ?? [])];
  const isPartial = conjuncts.some((tree) => !tests.includes(tree) && !namesIn(tree).some(isLaunchName));
  const gate = { ...place, stops: true, terms: trees.map(namesIn), write, roleWith, isPartial };
  return write(trees.map(() => "plain")) === undefined ? undefined : gate;
}

/** Notes an expression's value in each thread, the first time that it comes by. */
export function captureGate(expression: string, place: Place): Gate | undefined {
  const { tree } = parse(expression);
  const write = ([rung]: Rung[]): string | undefined => {
    const term = termAt(place, 0, tree, rung);
    if (!term) return undefined;
    const number = packed(place, 0, term, "__lanewise_any_kind");
    const [read, unread] = [
      captureValue(place.slot, CAPTURE_STATES.captured, number),
      captureValue(place.slot, CAPTURE_STATES.unreadable, { ...number, value: "0" }),
    ];
    return `if (${term.isSafe}) { ${read} } else { ${unread} }`;
  };
  const gate = { ...place, stops: false, terms: [namesIn(tree)], write, isPartial: false };
  return write(["plain"]) === undefined ? undefined : { ...gate, roleWith: () => "captures" };
}

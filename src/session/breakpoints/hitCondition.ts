import { debuggingErrors } from "../../errors/debugging";

/** Whether the hit with this number, counted from 1, stops. */
export function parseHitCondition(text: string | undefined): (hit: number) => boolean {
  if (!text?.trim()) return () => true;
  const [, operator, digits] = /^\s*(==?|>=?|<=?|%)?\s*(\d+)\s*$/.exec(text) ?? [];
  const count = Number(digits);
  if (digits === undefined || (count === 0 && !operator?.startsWith(">"))) throw debuggingErrors.badHitCount(text);
  if (operator === ">") return (hit) => hit > count;
  if (operator === ">=") return (hit) => hit >= count;
  if (operator === "<") return (hit) => hit < count;
  if (operator === "<=") return (hit) => hit <= count;
  return operator === "%" ? (hit) => hit % count === 0 : (hit) => hit === count;
}

/** The first hit after `hits` that stops. Infinity if none does. */
export function nextStoppingHit(text: string | undefined, hits: number): number {
  const count = Number(/\d+/.exec(text ?? "")?.[0]);
  const likely = [hits + 1, count, count + 1, (Math.floor(hits / count) + 1) * count];
  return Math.min(...likely.filter((hit) => hit > hits && parseHitCondition(text)(hit)));
}

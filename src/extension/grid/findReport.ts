import type { FindResult } from "../../protocol/messages";
import { counted, formatCount } from "../wording";

/** Says how much was searched, so that "none" is never taken for more than it is. */
export function reportOf({ matches, searched, unreadable, resident, ended, frame }: FindResult): string {
  const found = matches.length === 0 ? "none" : formatCount(matches.length);
  const scope = counted(resident, "resident thread");
  return [
    ended === "complete"
      ? `True in ${found} of ${scope}.`
      : `True in ${found} of the first ${formatCount(searched)} of ${scope}.`,
    ended === "limit" && "There are more: the search stopped at its limit.",
    ended === "cancelled" && "The search was cancelled.",
    frame && `Each was read in ${frame}.`,
    unreadable > 0 && `It could not be evaluated in ${formatCount(unreadable)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * What checked stores share with the adapter, after the gates in `lanewise_state`. A warp with a finding takes the
 * desk, fills it in, and traps again and again until the adapter has cleared it. So no finding is lost when the
 * debugger names only one of several warps, or steps over the trap.
 */
import { MAX_WATCHES } from "../../../protocol/stores";

const WORD = 8;
/** The gates' words come first. */
const FIRST_WORD = 128;
/** A lane's part of a matrix store has at most 32 bytes, and so has the widest plain one. */
const VALUE_WORDS = 4;

const FIELDS = {
  /** The adapter's: the least and greatest watched address, and then each watch's start and end. */
  ...{ hull: 2, watches: 2 * MAX_WATCHES },
  ...{ tickets: 1, holder: 1, filledBy: 1, site: 1, grid: 1, block: 1, thread: 1, address: 1 },
  ...{ before: VALUE_WORDS, after: VALUE_WORDS },
  /** The thread's own tag, and what its slot of `lanewise_loads` held. */
  ...{ tag: 1, loadTag: 1, load: 1 },
  /** One for each site: the grid in which it is silent, plus one. */
  mutes: 0,
};
export type DeskField = keyof typeof FIELDS;

export const MUTED_FOR_GOOD = 2n ** 64n - 1n;
/** A tag has the low bits of the grid's id above these, and the thread's index in the grid below. */
export const TAG_THREAD_BITS = 40;
/** A noted load has its site above these, and its address below. */
export const ADDRESS_BITS = 48;
/** About as many threads as a GPU holds. Each has a tag and a load for NaN, and the same for infinity. */
export const LOAD_SLOTS = 1 << 18;

export function deskOffset(field: DeskField): number {
  const before = Object.values(FIELDS).slice(0, Object.keys(FIELDS).indexOf(field));
  return WORD * before.reduce((sum, words) => sum + words, FIRST_WORD);
}

/** The size of `lanewise_state`. */
export function stateWords(sites: number): number {
  return deskOffset("mutes") / WORD + sites;
}

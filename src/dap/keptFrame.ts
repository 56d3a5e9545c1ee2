import type { CodePlace } from "../protocol/diagnosis";

/** A row of the Call Stack, as far as keeping it goes. */
export interface Row {
  place?: CodePlace;
  /** Frames with source lie above it. */
  isCaller?: boolean;
}

const isSame = (a: Row["place"], b: Row["place"]): boolean => !!a && a.function === b?.function && a.path === b?.path;

/**
 * The caller that the user has chosen, which stays selected while the focus moves. DAP has no request for that, but
 * editors select the first frame that is not played down.
 */
export class KeptFrame {
  private place: Row["place"];

  get isSet(): boolean {
    return this.place !== undefined;
  }

  /** `selected` is the frame from which the focus is moved. In a thread where the caller is on top, it is still meant. */
  follow(selected: Row | undefined): void {
    if (!isSame(this.place, selected?.place)) this.place = selected?.isCaller ? selected.place : undefined;
  }

  /** How many of these frames lie above it. */
  countAbove(frames: CodePlace[]): number {
    return Math.max(
      0,
      frames.findIndex((frame) => isSame(this.place, frame)),
    );
  }
}

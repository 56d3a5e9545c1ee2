/** Where each thread of a captured launch is in a picture of it. */
import { fromLinear, toLinear, volume, type Dim3 } from "./coordinates";

interface Shape {
  grid: Dim3;
  block: Dim3;
}

export function threadAt(index: number, { grid, block }: Shape): { block: Dim3; thread: Dim3 } {
  return {
    block: fromLinear(Math.floor(index / volume(block)), grid),
    thread: fromLinear(index % volume(block), block),
  };
}

/**
 * A launch of two or three dimensions is drawn as its global x and y, with each z below the last. One of one dimension
 * is a single run of threads, which the picture wraps.
 */
export class CaptureLayout {
  /** As the array viewer takes it. */
  readonly shape: number[];
  private readonly size: Dim3;

  constructor(private readonly launch: Shape) {
    const { grid, block } = launch;
    const [x, y, z] = (this.size = [grid[0] * block[0], grid[1] * block[1], grid[2] * block[2]]);
    this.shape = y * z === 1 ? [x] : [y * z, x];
  }

  /** From a position in the picture, row by row, to the thread's index in the capture. */
  indexAt(position: number): number {
    if (this.shape.length === 1) return position;
    const { grid, block } = this.launch;
    const [x, y, z] = fromLinear(position, this.size);
    const inGrid: Dim3 = [Math.floor(x / block[0]), Math.floor(y / block[1]), Math.floor(z / block[2])];
    return toLinear(inGrid, grid) * volume(block) + toLinear([x % block[0], y % block[1], z % block[2]], block);
  }
}

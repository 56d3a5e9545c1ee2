/** Parts that several operations' schemas share. */
import * as z from "zod";

export const nothing = z.object({});
export const index = z.number().int().nonnegative();
export const dim3 = z.tuple([index, index, index]).readonly();

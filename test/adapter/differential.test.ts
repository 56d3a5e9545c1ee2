import { test } from "node:test";
import { checkDifferential } from "../support/differential";

test("generated expressions and structs have the values that the program computes", (t) => checkDifferential(t, false));

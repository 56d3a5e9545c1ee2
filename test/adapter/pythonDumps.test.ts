import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { checkNumba, checkTriton } from "../support/pythonChecks";

test("Numba's numbers and arrays in a dump", async (t) => checkNumba(await DebugSession.openDump(t, "numba")));

test("Triton's wide integers and masks in a dump", async (t) => checkTriton(await DebugSession.openDump(t, "triton")));

import { test } from "node:test";
import { SCENARIOS } from "../support/tapes/scenarios";
import { playFromTape } from "../support/tapes/stages";

for (const [name, scenario] of Object.entries(SCENARIOS))
  test(`from an H100's tape: ${name}`, (t) => playFromTape(t, name, scenario));

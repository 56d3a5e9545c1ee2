import { test } from "node:test";
import { SCENARIOS } from "../support/tapes/scenarios";
import { playLive } from "../support/tapes/stages";

for (const [name, scenario] of Object.entries(SCENARIOS)) test(`live: ${name}`, (t) => playLive(t, name, scenario));

import { readLocations } from "../session/grid/locations";
import { nothing } from "./arguments";
import { operation } from "./operation";
import { locationsTable } from "./tables";

export const locations = operation({
  name: "locations",
  schema: nothing,
  needs: "stop",
  run: ({ stop }) => readLocations(stop),
  respond: (locations) => ({ locations }),
  command: { form: "where", purpose: "all resident threads, by source line", print: locationsTable },
});

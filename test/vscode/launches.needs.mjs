import { provideSanitizerApi } from "../../scripts/lib/tools.mjs";

provideSanitizerApi();

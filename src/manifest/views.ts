import type { Contributions } from "./contributions";
import { THREAD_COUNTS_SETTING, VIEWS, WARP_SUMMARIES_SETTING, WHEN } from "./ids";

const icon = "media/lanes.svg";

export const viewContributions: Contributions = {
  // A warp is 32 columns wide, so Lane Watch is in the panel and not the side bar.
  viewsContainers: { panel: [{ id: "lanewise", title: "Lane Watch", icon }] },
  views: {
    lanewise: [{ id: VIEWS.laneWatch, name: "Lane Watch", type: "webview", icon, when: WHEN.knowsCuda }],
    debug: [
      { id: VIEWS.locations, name: "Where Is Everyone", icon, when: WHEN.knowsCuda },
      { id: VIEWS.gpu, name: "GPU", icon, when: WHEN.knowsCuda },
      { id: VIEWS.launches, name: "Launches", icon, when: WHEN.launched, visibility: "collapsed" },
      { id: VIEWS.found, name: "Found Threads", icon, when: WHEN.searched },
    ],
  },
  configuration: {
    title: "Lanewise",
    properties: {
      [THREAD_COUNTS_SETTING]: {
        type: "boolean",
        default: true,
        description: "At a stop, show at the end of each source line how many GPU threads are on it.",
      },
      [WARP_SUMMARIES_SETTING]: {
        type: "boolean",
        default: true,
        description: "At a stop, show at the ends of source lines how locals vary across the warp.",
      },
    },
  },
};

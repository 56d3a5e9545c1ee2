import * as vscode from "vscode";
import { messageOf } from "../../errors/userError";
import { asPlace } from "../../input/place";
import { VIEWS, WHEN } from "../../manifest/ids";
import { focusText, formatThread, sameThread, volume } from "../../protocol/coordinates";
import { FOUND_EVENT, type FoundEvent } from "../../protocol/events";
import type { FindResult } from "../../protocol/messages";
import type { Connection, GpuStop } from "../connection";
import { focusOn } from "../focus/target";
import { waysToCapture } from "../launches/capture";
import { askForText, pickUnlessOne } from "../prompts";
import { counted, formatCount, formatPlace } from "../wording";
import { registerCommand, setContext } from "../workbench";
import { reportOf } from "./findReport";
import { StopTree, type TreeContents } from "./stopTree";

/** The debugger reads this many in about ten seconds. */
const QUICK_THREADS = 8192;

interface Search {
  id: number;
  predicate: string;
  moment: symbol;
  message: string;
  matches: FindResult["matches"];
}

function contentsOf(search: Search | undefined, { moment, state }: GpuStop): TreeContents {
  if (!search) return { rows: [], message: "Nothing has been searched for in this debug session." };
  if (search.moment !== moment) return { rows: [], message: "The program has changed since the search. Search again." };
  const severalKernels = search.matches.some(({ kernel }) => kernel !== state.focus.kernel);
  const rows = search.matches.map((thread) => ({
    id: focusText(thread),
    label: formatThread(thread),
    description: severalKernels ? `kernel ${thread.kernel}` : undefined,
    iconPath: new vscode.ThemeIcon(sameThread(thread, state.focus) ? "arrow-right" : "blank"),
    target: thread,
  }));
  return { rows, message: search.message, description: search.predicate };
}

export function registerFindView(connection: Connection): vscode.Disposable[] {
  const searches = new WeakMap<vscode.DebugSession, Search>();
  let lastPredicate: string | undefined;
  let lastId = 0;
  const tree = new StopTree(VIEWS.found, connection, (stop) => contentsOf(searches.get(stop.session), stop));

  const find = async (predicate: string): Promise<void> => {
    const stop = connection.requireGpuStop();
    const started: Search = { id: ++lastId, predicate, moment: stop.moment, message: "Searching…", matches: [] };
    searches.set(stop.session, started);
    lastPredicate = predicate;
    setContext(WHEN.searched, true);
    tree.refresh();
    void vscode.commands.executeCommand(`${VIEWS.found}.focus`);
    try {
      const result = await stop.ask("cuda/find", { predicate, id: started.id, frameId: connection.frame?.id });
      started.matches = result.matches;
      started.message = reportOf(result);
    } catch (error) {
      started.message = messageOf(error);
    }
    tree.refresh();
    const [only, ...others] = started.matches;
    const isCurrent = searches.get(stop.session) === started && connection.stop === stop;
    if (only && others.length === 0 && isCurrent) await focusOn(connection, only, VIEWS.found);
  };

  /** A capture tests a million threads sooner than the debugger reads ten thousand, but only as they reach one line. */
  const chooseSearch = async (predicate: string): Promise<{ run(): Promise<unknown> } | undefined> => {
    const { launch, gridDim, blockDim } = connection.requireGpuStop().state.focus;
    const { source: { path } = {}, line = 0 } = connection.frame ?? {};
    const resident = {
      label: "The resident threads, as they stand now",
      description: "slow",
      run: () => find(predicate),
    };
    if (!launch || !path || asPlace(predicate) || volume(gridDim) * volume(blockDim) <= QUICK_THREADS) return resident;
    const detail = `Every thread, on the GPU, as it reaches ${formatPlace({ path, line })}`;
    const captures = waysToCapture(connection, { expression: `(bool)(${predicate})`, path, line }).slice(0, 2);
    return pickUnlessOne([...captures.map((way) => ({ ...way, detail })), resident], "Search In");
  };

  return [
    tree,
    vscode.debug.onDidReceiveDebugSessionCustomEvent(({ session, event, body }) => {
      const [search, soFar] = [searches.get(session), body as FoundEvent];
      if (event !== FOUND_EVENT || search?.id !== soFar.id) return;
      search.matches = soFar.matches;
      search.message = `Searching… ${formatCount(soFar.searched)} of ${counted(soFar.resident, "thread")} so far.`;
      tree.refresh();
    }),
    connection.onDidChange(() => connection.session ?? setContext(WHEN.searched, false)),
    registerCommand("findThread", async () => {
      connection.requireGpuStop();
      const predicate = await askForText({
        title: "Find a Thread",
        prompt: "A condition to test in every resident thread, or a place such as: block 0..3 line 15.",
        placeHolder: "v != v",
        value: lastPredicate,
      });
      if (predicate?.trim()) await (await chooseSearch(predicate.trim()))?.run();
    }),
  ];
}

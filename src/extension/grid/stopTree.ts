import * as vscode from "vscode";
import { messageOf } from "../../errors/userError";
import { commandId } from "../../manifest/commands";
import type { Connection, GpuStop, Stop } from "../connection";
import type { FocusTarget } from "../focus/target";

export interface Row extends vscode.TreeItem {
  id: string;
  /** What a click focuses. */
  target?: FocusTarget;
  /** Called only when the row is open and on screen. */
  children?: () => Promise<Row[]>;
  startsOpen?: boolean;
  /** For a row with children: a click focuses it, and only its twistie opens it. */
  focusesOnClick?: boolean;
  /** It is on the way to the focus. The innermost such row that is open to view is scrolled to. */
  holdsFocus?: boolean;
}

export interface TreeContents {
  rows: Row[];
  message?: string;
  description?: string;
}

/** A tree view of one stop, by default one with a kernel. VS Code asks for rows only while the view is visible. */
export class StopTree<Shown extends Stop = GpuStop> implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view: vscode.TreeView<Row>;
  private readonly subscriptions: vscode.Disposable[];
  /** The tree empties at each step, and VS Code then forgets what the user opened. */
  private readonly opened = new Map<string, boolean>();
  private readonly parents = new WeakMap<Row, Row>();
  private generation = 0;

  constructor(
    private readonly id: string,
    private readonly connection: Connection,
    private readonly read: (stop: Shown) => TreeContents | Promise<TreeContents>,
    private readonly shownStop = (): Shown | undefined => connection.gpuStop as Shown | undefined,
  ) {
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this });
    this.subscriptions = [
      this.view,
      this.changed,
      connection.onDidChange(() => this.refresh()),
      this.view.onDidExpandElement(({ element }) => this.opened.set(element.id, true)),
      this.view.onDidCollapseElement(({ element }) => this.opened.set(element.id, false)),
    ];
  }

  refresh(): void {
    this.generation++;
    if (!this.connection.session) this.opened.clear();
    this.changed.fire();
  }

  getTreeItem(given: Row): vscode.TreeItem {
    // VS Code keeps an id open or closed, also across sessions. With another id, a row follows `startsOpen` again.
    const row = { ...given, id: `${this.connection.session?.id} ${given.id} ${given.startsOpen}` };
    const focus = {
      command: commandId("focusThread"),
      title: "Focus",
      arguments: [{ target: row.target, view: this.id }],
    };
    if (!row.children) return row.target ? { ...row, command: focus } : row;
    const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
    const collapsibleState = (this.opened.get(given.id) ?? row.startsOpen) ? Expanded : Collapsed;
    // Where a click opens a group, it has a button to focus it.
    return {
      ...row,
      collapsibleState,
      ...(row.focusesOnClick ? { command: focus } : { contextValue: row.target && "group" }),
    };
  }

  getParent(row: Row): Row | undefined {
    return this.parents.get(row);
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    const { generation } = this;
    const contents = await this.contentsOf(parent).catch((error: unknown): TreeContents => {
      const message = messageOf(error);
      if (!parent) return { rows: [], message };
      return { rows: [{ id: `${parent.id}/error`, label: message, iconPath: new vscode.ThemeIcon("warning") }] };
    });
    if (generation !== this.generation) return [];
    if (!parent) {
      this.view.message = contents.message;
      this.view.description = contents.description;
    }
    for (const row of contents.rows) {
      // The button's command gets the row itself.
      Object.assign(row, { view: this.id });
      if (parent) this.parents.set(row, parent);
    }
    const holder = contents.rows.find(({ holdsFocus }) => holdsFocus);
    if (holder) setTimeout(() => this.reveal(holder, generation), 0);
    return contents.rows;
  }

  private reveal(row: Row, generation: number): void {
    if (generation !== this.generation || !this.view.visible) return;
    // A row that a newer stop has replaced meanwhile is no error.
    this.view.reveal(row, { select: false }).then(undefined, () => undefined);
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async contentsOf(parent?: Row): Promise<TreeContents> {
    const stop = this.shownStop();
    if (!stop) return { rows: [], message: this.connection.absence };
    return parent ? { rows: (await parent.children?.()) ?? [] } : this.read(stop);
  }
}

// A graph of apps. It opens on an overview, and a choice lays out the two sides of one app.

import { at } from "../drawing/common.js";
import { drawDiagram } from "../drawing/diagram.js";
import { AppDiagrams } from "./app-diagrams.js";
import { AppPanel } from "./app-panel.js";
import { Graph } from "./graph.js";

/** @import { Address } from "./address.js" */
/** @import { Choices } from "./app-diagrams.js" */
/** @import { Details, Node } from "./graph.js" */
/** @import { Shell } from "./page.js" */

export class AppsView {
  /**
   * @param {Details} details
   * @param {Shell} shell
   */
  constructor(details, shell) {
    this.graph = new Graph(details);
    const edges = details.edges.filter(([, , reason]) => at(details.reasons, reason).isUnheld);
    /** The same apps, with only the needs that nothing holds. */
    this.unheld = new Graph({ ...details, edges });
    this.panel = new AppPanel(this.graph, (app) => this.choose(app));
    this.shell = shell;

    const { panel } = this;
    /** @param {HTMLElement[]} content */
    const tell = (content) => {
      shell.showPanel(content);
      shell.focusPanel();
    };
    /** @type {Choices} */
    this.choices = {
      app: (app) => this.choose(app),
      pile: (title, apps) => tell(panel.group(title, apps)),
      arrow: (between) => tell(panel.arrow(between)),
      cause: (cause) => {
        shell.go({ chosen: undefined, cause: cause.account.headline.join("") });
        shell.focusPanel();
      },
      allCauses: () => tell(panel.platform(this.choices.cause)),
    };
  }

  /** @param {Address} address */
  searchIn(address) {
    return address.q ?? "";
  }

  /**
   * The address with this search, or the present one, and with nothing chosen.
   * @param {string} [q]
   * @returns {Address}
   */
  unchosen(q) {
    return { chosen: undefined, cause: undefined, ...(q === undefined ? {} : { q }) };
  }

  /** @param {Node} app */
  choose(app) {
    this.shell.go({ chosen: app.name, cause: undefined });
    this.shell.focusPanel();
  }

  /** @param {Node} app */
  open(app) {
    this.shell.go({ chosen: app.name, app: app.name });
    this.shell.focusPanel();
  }

  /**
   * @param {Address} address
   * @param {Node[] | undefined} found
   */
  show(address, found) {
    const { panel, shell } = this;
    const drawn = address.unheld ? this.unheld : this.graph;
    const diagrams = new AppDiagrams(drawn, new Set(found?.map((app) => app.index)), this.choices);
    const chosen = this.graph.nodes.find((app) => app.name === address.chosen);
    const { focus, causes } = drawn.details;
    const apps = focus.length > 1 ? drawn.nodesAt(focus) : drawn.nodes;

    let diagram;
    if (chosen) {
      diagram = diagrams.sides(at(drawn.nodes, chosen.index));
    } else if (address.unheld) {
      diagram = diagrams.overview(apps.filter((app) => app.earlier.length + app.later.length > 0));
    } else {
      diagram = causes.length > 0 ? diagrams.causes(apps) : diagrams.overview(apps);
    }
    shell.showPicture(`apps ${chosen?.name} ${address.unheld}`, drawDiagram(diagram));

    const cause = causes.find(({ account }) => account.headline.join("") === address.cause);
    if (chosen) shell.showPanel(panel.app(chosen, () => this.open(chosen)));
    else if (cause) shell.showPanel(panel.cause(cause));
    else if (found) shell.showPanel(panel.found(found));
    else if (address.unheld) shell.showPanel(panel.unheld(this.unheld.edges));
    else shell.showPanel(panel.platform(this.choices.cause));
  }
}

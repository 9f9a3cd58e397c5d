// Registers the extension with Argo CD's UI.
//
// React only gives each part an element and says when it changes, through the methods of a class
// that React 16 and 19 share. The content is plain DOM, as on the page.

import { make } from "../drawing/common.js";
import { Applications, readApp } from "./applications.js";
import { VIEW } from "./links.js";
import { Order, stateOf } from "./order.js";
import { drawStatusBar } from "./status-bar.js";
import { drawView } from "./view.js";

/** @import { App, Application } from "./applications.js" */
/**
 * What Argo CD puts on `window`.
 * @typedef {object} Host
 * @property {{ Component: new (props: Props) => { props: Props }, createElement: Function }} React
 * @property {{ registerStatusPanelExtension: Function, registerAppViewExtension: Function }} extensionsAPI
 */
/** @typedef {{ application: Application }} Props */

const FOCUSABLE = "a, [tabindex]";

/** @param {string} style */
export function register(style) {
  const { React, extensionsAPI } = /** @type {Host} */ (/** @type {unknown} */ (window));
  const applications = new Applications();

  class Part extends React.Component {
    /** @type {HTMLElement | null} */
    root = null;
    setRoot = (/** @type {HTMLElement | null} */ root) => void (this.root = root);

    redraw = () => {
      // React would answer an error by taking down the whole of Argo CD's page.
      try {
        const app = readApp(this.props.application);
        applications.setListener(this.redraw, this.needsOthers(app));
        const order = applications.apps && new Order(app, applications.apps);
        if (this.root) replaceIfChanged(this.root, this.content(app, order));
      } catch (error) {
        console.error(error);
        this.root?.replaceChildren(make("p", [`argocd-dag can't draw this: ${error}`]));
      }
    };

    /** @type {(app: App, order: Order | undefined) => Element[]} */
    content = () => [];

    /** @type {(app: App) => boolean} */
    needsOthers = () => true;

    componentDidMount() {
      this.redraw();
    }

    componentDidUpdate() {
      this.redraw();
    }

    componentWillUnmount() {
      applications.setListener(this.redraw, false);
    }
  }

  class StatusBar extends Part {
    /** @type {Part["content"]} */
    content = (app, order) => drawStatusBar(app, order, applications.isCut);

    /**
     * Most apps are at rest and have no dependents, so that they can hold nothing up.
     * @type {Part["needsOthers"]}
     */
    needsOthers = (app) => {
      const hasDependents = app.dependents + app.unlistedDependents > 0;
      return app.isPublished && (hasDependents || stateOf(app).tone !== "good");
    };

    render() {
      if (!readApp(this.props.application).isPublished) return null;
      const className = "application-status-panel__item dag-ui dag-status";
      return React.createElement("div", { className, ref: this.setRoot });
    }
  }

  class View extends Part {
    /** @type {string | undefined} */
    listedPile = undefined;

    /** @type {Part["content"]} */
    content = (app, order) => {
      const toggle = (/** @type {string} */ id) => {
        this.listedPile = this.listedPile === id ? undefined : id;
        this.redraw();
        this.root?.querySelector(".dag-listed")?.scrollIntoView({ block: "nearest" });
      };
      const listing = { id: this.listedPile, toggle };
      return drawView(this.props.application, app, order, applications.isCut, listing);
    };

    render() {
      return React.createElement("div", { className: "dag-ui dag-view", ref: this.setRoot });
    }
  }

  document.head.append(make("style", [style]));
  extensionsAPI.registerStatusPanelExtension(StatusBar, VIEW, "argocd-dag");
  extensionsAPI.registerAppViewExtension(View, VIEW, "fa-project-diagram");
}

/**
 * Most events change nothing here, and to replace an element would end a click or a selection on it.
 * @param {HTMLElement} root
 * @param {Element[]} content
 */
function replaceIfChanged(root, content) {
  const shown = [...root.children];
  const focused = root.contains(document.activeElement) ? document.activeElement : null;
  for (const [index, element] of content.entries()) {
    const old = shown[index];
    if (!old) root.append(element);
    else if (!old.isEqualNode(element)) old.replaceWith(element);
  }
  for (const old of shown.slice(content.length)) old.remove();
  if (!focused || focused.isConnected) return;
  const identity = (/** @type {Element} */ one) => one.getAttribute("href") ?? one.textContent;
  const candidates = /** @type {HTMLElement[]} */ ([...root.querySelectorAll(FOCUSABLE)]);
  candidates.find((one) => identity(one) === identity(focused))?.focus({ preventScroll: true });
}

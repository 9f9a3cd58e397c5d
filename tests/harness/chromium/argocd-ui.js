// Stands in for Argo CD's UI where that is not at hand. It has as much of React as the extension
// uses, and answers requests from a recording.

/** @typedef {{ className: string, ref: (element: HTMLElement) => void } | null} Rendered */
/**
 * @typedef {object} Part
 * @property {unknown} props
 * @property {() => Rendered} render
 * @property {() => void} componentDidMount
 * @property {() => void} componentWillUnmount
 */
/** @typedef {new (props: unknown) => Part} PartClass */
/** @typedef {{ replies: Record<string, unknown>, applications: Record<string, unknown> }} Recording */

/** @type {Recording} */
const recording = JSON.parse(document.getElementById("recording")?.textContent ?? "");
/** @type {PartClass[]} */
const registered = [];
/** @type {Part[]} */
const mounted = [];
/** @type {Set<RecordedStream>} */
const streams = new Set();

/** @param {string} url */
function replyTo(url) {
  if (!(url in recording.replies)) throw new Error(`no reply is recorded for ${url}`);
  return recording.replies[url];
}

class RecordedStream extends EventTarget {
  /** @param {string} url */
  constructor(url) {
    super();
    streams.add(this);
    const events = /** @type {unknown[]} */ (replyTo(url));
    setTimeout(async () => {
      this.dispatchEvent(new Event("open"));
      for (const [index, event] of events.entries()) {
        // A real stream comes in parts, and the list of names may overtake it.
        if (index === 1) await new Promise((resume) => setTimeout(resume, 400));
        this.send(event);
      }
    });
  }

  /** @param {unknown} event */
  send(event) {
    this.dispatchEvent(new MessageEvent("message", { data: JSON.stringify(event) }));
  }

  close() {
    streams.delete(this);
  }
}

class Component {
  /** @param {unknown} props */
  constructor(props) {
    this.props = props;
  }
}

/**
 * Shows the page of an app, or of none.
 * @param {string} [name]
 */
function show(name) {
  for (const part of mounted.splice(0)) part.componentWillUnmount();
  document.body.replaceChildren();
  for (const Part of name ? registered : []) {
    const part = new Part({ application: recording.applications[name ?? ""] });
    const rendered = part.render();
    const element = Object.assign(document.createElement("div"), { className: rendered?.className });
    rendered?.ref(document.body.appendChild(element));
    part.componentDidMount();
    mounted.push(part);
  }
}

const register = (/** @type {PartClass} */ part) => registered.push(part);
Object.assign(window, {
  React: { Component, createElement: (/** @type {string} */ _, /** @type {Rendered} */ props) => props },
  extensionsAPI: { registerStatusPanelExtension: register, registerAppViewExtension: register },
  EventSource: RecordedStream,
  fetch: async (/** @type {string} */ url) => Response.json(replyTo(url)),
  recording,
  streams,
  show,
});

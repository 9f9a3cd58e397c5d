// The Applications that the viewer may see, kept up to date from Argo CD's own API.

/**
 * What is read of an Application.
 * @typedef {object} Application
 * @property {{ name: string, namespace: string, deletionTimestamp?: string }} metadata
 * @property {ApplicationStatus} [status]
 */
/**
 * @typedef {object} ApplicationStatus
 * @property {{ status?: string }} [sync]
 * @property {{ status?: string }} [health]
 * @property {{ type: string, message?: string }[]} [conditions]
 * @property {Resource[]} [resources]
 * @property {OperationState} [operationState]
 */
/** @typedef {{ group?: string, kind?: string, namespace?: string, name?: string }} ResourceId */
/**
 * @typedef {ResourceId & { status?: string, syncWave?: number, hook?: boolean,
 *   requiresPruning?: boolean, health?: { status?: string } }} Resource
 */
/** @typedef {ResourceId & { status?: string, hookType?: string, hookPhase?: string, syncPhase?: string }} Task */
/**
 * @typedef {object} OperationState
 * @property {string} [phase]
 * @property {{ sync?: { resources?: ResourceId[] } }} [operation]
 * @property {{ resources?: Task[] }} [syncResult]
 */
/**
 * An app, with what the controller has published on it. `argocd-dag docs holding` has the formats.
 * @typedef {object} App
 * @property {string} key `namespace/name`
 * @property {string} namespace
 * @property {string} name
 * @property {string} sync
 * @property {string} health
 * @property {string} phase That of its present sync, or its last.
 * @property {boolean} isBeingDeleted
 * @property {boolean} isPublished Whether the controller has given it neighbours or a wait.
 * @property {{ reason: string, message: string, awaited?: string }} [wait]
 * @property {string[]} dependsOn
 * @property {number} unlistedDependencies
 * @property {number} dependents
 * @property {number} unlistedDependents
 */

const STREAMED_FIELDS = [
  "metadata.name",
  "metadata.namespace",
  "metadata.deletionTimestamp",
  "status.sync.status",
  "status.health.status",
  "status.conditions",
  "status.operationState.phase",
].map((field) => `result.application.${field}`);
// The addresses are relative, since Argo CD may be served under a path.
const STREAM_URL = `api/v1/stream/applications?fields=result.type,${STREAMED_FIELDS.join(",")}`;
const LIST_URL = "api/v1/applications?fields=items.metadata.name,items.metadata.namespace";
// In milliseconds.
const REDRAW_PAUSE = 250;
const RETRY_PAUSE = 3000;
/**
 * For how long the first state of the apps may fail to make progress. The stream can miss an app that
 * is made just then, or take the browser's last connection, so that the list can't come.
 */
const PATIENCE = 10000;
/** The stream outlasts the step from one app's page to another's. */
const LINGER = 2000;

/** @param {Application} application */
function keyOf({ metadata }) {
  return `${metadata.namespace}/${metadata.name}`;
}

/**
 * @param {Application} application
 * @returns {App}
 */
export function readApp(application) {
  const { metadata, status } = application;
  const messageOf = (/** @type {string} */ type) => {
    return status?.conditions?.find((condition) => condition.type === type)?.message;
  };
  const neighbours = parseObject(messageOf("DependencyGraph"));
  const state = parseObject(messageOf("DependencyState"));
  const text = (/** @type {unknown} */ value) => (typeof value === "string" ? value : undefined);
  const count = (/** @type {unknown} */ value) => (typeof value === "number" ? value : 0);
  const dependsOn = neighbours?.dependsOn;
  return {
    key: keyOf(application),
    namespace: metadata.namespace,
    name: metadata.name,
    sync: status?.sync?.status || "Unknown",
    health: status?.health?.status || "Unknown",
    phase: status?.operationState?.phase ?? "",
    isBeingDeleted: Boolean(metadata.deletionTimestamp),
    isPublished: Boolean(neighbours ?? state),
    wait: state && {
      reason: text(state.reason) ?? "",
      message: messageOf("DependencyWait") ?? "Waits",
      awaited: state.reason === "SetNotRefreshed" ? undefined : text(state.waitsFor),
    },
    dependsOn: Array.isArray(dependsOn) ? dependsOn.flatMap((key) => text(key) ?? []) : [],
    unlistedDependencies: count(neighbours?.unlistedDependencies),
    dependents: count(neighbours?.dependents),
    unlistedDependents: count(neighbours?.unlistedDependents),
  };
}

/**
 * Whoever may edit an app can write anything into its conditions, and that must not break the page
 * of another.
 * @param {string | undefined} text
 * @returns {Record<string, unknown> | undefined}
 */
function parseObject(text) {
  try {
    const value = JSON.parse(text ?? "null");
    return value instanceof Object ? value : undefined;
  } catch {
    return undefined;
  }
}

/**
 * One stream for the whole page. A browser has only six connections to a server without HTTP/2, and
 * Argo CD takes two in each tab. So the stream is open only while something visible listens.
 */
export class Applications {
  constructor() {
    /** @type {Map<string, App> | undefined} By key. It is set once all have come. */
    this.apps = undefined;
    /** The stream has failed, so `apps` may be out of date. */
    this.isCut = false;
    /** @type {Set<() => void>} */
    this.listeners = new Set();
    /** @type {EventSource | undefined} */
    this.stream = undefined;
    this.redrawTimer = 0;
    document.addEventListener("visibilitychange", () => this.adjust());
  }

  /**
   * @param {() => void} listener
   * @param {boolean} listens
   */
  setListener(listener, listens) {
    if (listens === this.listeners.has(listener)) return;
    if (listens) this.listeners.add(listener);
    else this.listeners.delete(listener);
    setTimeout(() => this.adjust(), listens ? 0 : LINGER);
  }

  adjust() {
    const isWanted = this.listeners.size > 0 && !document.hidden;
    if (isWanted && !this.stream) this.connect();
    if (!isWanted) this.disconnect();
    if (this.listeners.size === 0) Object.assign(this, { apps: undefined, isCut: false });
  }

  disconnect() {
    this.stream?.close();
    this.stream = undefined;
  }

  /**
   * The stream starts with every app, but doesn't say when that is over. A list of their names does.
   * Until then, an app that is yet to come would pass for one that the viewer may not see.
   */
  connect() {
    const stream = (this.stream = new EventSource(STREAM_URL));
    /** @type {Map<string, App>} */
    const apps = new Map();
    const heardOf = new Set();
    /** @type {Set<string> | undefined} */
    let missing;
    let deadline = 0;
    const extendDeadline = () => {
      clearTimeout(deadline);
      deadline = setTimeout(fail, PATIENCE);
    };
    const publish = () => {
      if (this.stream !== stream || missing?.size !== 0) return;
      clearTimeout(deadline);
      Object.assign(this, { apps, isCut: false });
      this.notify();
    };
    const fail = () => {
      if (this.stream !== stream) return;
      this.disconnect();
      this.isCut = true;
      this.notify();
      setTimeout(() => this.adjust(), RETRY_PAUSE);
    };
    extendDeadline();
    stream.addEventListener("error", fail);
    // Only after the stream has begun, so that an app which is deleted in between is not waited for.
    stream.addEventListener("open", () => {
      listKeys().then((keys) => {
        missing = new Set(keys.filter((key) => !heardOf.has(key)));
        publish();
      }, fail);
    });
    stream.addEventListener("message", ({ data }) => {
      const { result } = JSON.parse(data);
      if (!result) {
        fail();
        return;
      }
      const app = readApp(result.application);
      if (result.type === "DELETED") apps.delete(app.key);
      else apps.set(app.key, app);
      if (missing?.delete(app.key)) extendDeadline();
      if (!missing) heardOf.add(app.key);
      publish();
    });
  }

  notify() {
    this.redrawTimer ||= setTimeout(() => {
      this.redrawTimer = 0;
      for (const listener of this.listeners) listener();
    }, REDRAW_PAUSE);
  }
}

async function listKeys() {
  const response = await fetch(LIST_URL);
  if (!response.ok) throw new Error(response.statusText);
  /** @type {{ items?: Application[] }} */
  const { items } = await response.json();
  return (items ?? []).map(keyOf);
}

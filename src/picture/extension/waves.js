// An app's own waves, from what Argo CD reports of its objects and its sync.

import { addTo, counted, make } from "../drawing/common.js";
import { hasFailed, isUnderWay } from "./order.js";

/** @import { ApplicationStatus, Resource, ResourceId, Task } from "./applications.js" */
/** @typedef {"failed" | "running" | "queued" | "out of sync" | "unknown" | "done"} Progress */
/** @typedef {{ id: ResourceId, resource?: Resource, task?: Task }} WaveObject */

/** What says most of a wave comes first. */
const PROGRESS = /** @type {Progress[]} */ (["failed", "running", "queued", "out of sync", "unknown", "done"]);
const PROGRESS_SIGNS = { failed: "✕", running: "▶", queued: "…", "out of sync": "≠", unknown: "?", done: "✓" };
/** Argo CD reports no wave for what it is to prune, so those objects get a group of their own. */
const TO_PRUNE = "To prune";
const PHASES = ["PreSync", "Sync", TO_PRUNE, "PostSync", "SyncFail"];
const MOST_OBJECTS = 6;

/**
 * @param {ApplicationStatus} status
 * @param {boolean} isHeld
 */
export function drawWaves(status, isHeld) {
  const isSyncing = isUnderWay(status.operationState?.phase);
  // After a failed render it lists every object as one to prune, in wave 0.
  if (status.sync?.status === "Unknown") {
    return make("p", ["Argo CD can't compare this app with its source, so its waves are not known."]);
  }
  const waves = findWaves(status);
  if (waves.length === 0) return make("p", ["Argo CD lists no objects for this app."]);
  const selected = status.operationState?.operation?.sync?.resources ?? [];
  const reached = waves.findLastIndex(({ title, objects }) => {
    return title !== TO_PRUNE && objects.some(({ task }) => task);
  });
  const cards = waves.map(({ title, objects }, index) => {
    const entries = objects.map((object) => {
      const { kind, name } = object.id;
      const isPart = selected.length === 0 || selected.some((id) => id.kind === kind && id.name === name);
      const progress = isSyncing && isPart ? progressInSync(object, index <= reached)
        : progressAtRest(object, isHeld);
      return { label: `${kind}/${name}`, progress };
    });
    entries.sort((a, b) => PROGRESS.indexOf(a.progress) - PROGRESS.indexOf(b.progress));
    return drawWave(title, entries);
  });
  return make("ol", cards, "dag-waves");
}

/**
 * In the order of a sync. Argo CD doesn't list the hooks that are yet to come, and forgets the wave of
 * one that it has deleted.
 * @param {ApplicationStatus} status
 */
function findWaves({ resources = [], operationState }) {
  const idOf = (/** @type {ResourceId} */ { group, kind, namespace, name }) => {
    return [group, kind, namespace, name].join("/");
  };
  const tasks = operationState?.syncResult?.resources ?? [];
  // A task has the app's namespace even if its object has none.
  const withoutNamespace = (/** @type {ResourceId} */ id) => idOf({ ...id, namespace: "" });
  const listed = new Map(resources.map((resource) => [idOf(resource), resource]));
  const resourceOf = (/** @type {Task} */ task) => {
    return listed.get(idOf(task)) ?? listed.get(withoutNamespace(task));
  };
  const applied = new Map(tasks.map((task) => [resourceOf(task), task]));

  /** @type {Map<string, WaveObject[]>} */
  const groups = new Map();
  for (const resource of resources.filter(({ hook }) => !hook)) {
    const place = resource.requiresPruning ? [TO_PRUNE, null] : ["Sync", resource.syncWave ?? 0];
    addTo(groups, JSON.stringify(place), { id: resource, resource, task: applied.get(resource) });
  }
  for (const task of tasks.filter(({ hookType }) => hookType)) {
    const resource = resourceOf(task);
    const place = [task.syncPhase, resource ? (resource.syncWave ?? 0) : null];
    addTo(groups, JSON.stringify(place), { id: task, task });
  }
  const waves = [...groups].map(([place, objects]) => {
    /** @type {[string, number | null]} */
    const [phase, wave] = JSON.parse(place);
    return { phase: PHASES.indexOf(phase), wave, title: titleOf(phase, wave), objects };
  });
  const rank = (/** @type {number | null} */ wave) => wave ?? Number.MIN_SAFE_INTEGER;
  return waves.sort((a, b) => a.phase - b.phase || rank(a.wave) - rank(b.wave));
}

/**
 * @param {string} phase
 * @param {number | null} wave
 */
function titleOf(phase, wave) {
  if (wave !== null) return phase === "Sync" ? `Wave ${wave}` : `${phase} wave ${wave}`;
  return phase === TO_PRUNE ? phase : `${phase} hooks`;
}

/**
 * @param {WaveObject} object
 * @param {boolean} isReached Whether the sync has come to its wave.
 * @returns {Progress}
 */
function progressInSync({ resource, task }, isReached) {
  if (!task) return isReached && resource?.status === "Synced" ? "done" : "queued";
  if (task.status === "PruneSkipped") return "out of sync";
  if (task.status === "SyncFailed" || hasFailed(task.hookPhase)) return "failed";
  return isUnderWay(task.hookPhase) ? "running" : "done";
}

/**
 * A sync doesn't wait for its last wave, and leaves that marked as running. So the objects' own state
 * counts.
 * @param {WaveObject} object
 * @param {boolean} isHeld
 * @returns {Progress}
 */
function progressAtRest({ resource, task }, isHeld) {
  if (!resource) {
    // The hook is that of the last sync. The one that is held will run it again.
    if (isHeld && task?.syncPhase !== "SyncFail") return "queued";
    return hasFailed(task?.hookPhase) ? "failed" : "done";
  }
  if (resource.status === "Unknown") return "unknown";
  const health = resource.health?.status;
  if (resource.status === "OutOfSync") {
    if (isHeld) return "queued";
    return task?.status === "SyncFailed" ? "failed" : "out of sync";
  }
  if (health === "Degraded") return "failed";
  return health === "Progressing" ? "running" : "done";
}

/**
 * @param {string} title
 * @param {{ label: string, progress: Progress }[]} entries The one that says most comes first.
 */
function drawWave(title, entries) {
  /**
   * @param {Progress} progress
   * @param {string} text
   */
  const signed = (progress, text) => {
    const sign = make("span", [PROGRESS_SIGNS[progress]], `dag-${progress.replaceAll(" ", "-")}`);
    return Object.assign(make("div", [sign, " ", text]), { title: `${text}: ${progress}` });
  };
  const progress = entries[0]?.progress ?? "done";
  const lines = entries.slice(0, MOST_OBJECTS).map((entry) => signed(entry.progress, entry.label));
  if (entries.length > MOST_OBJECTS) {
    lines.push(make("div", [`and ${counted(entries.length - MOST_OBJECTS, "more object")}`], "dag-faint"));
  }
  const className = `dag-${progress.replaceAll(" ", "-")}`;
  const header = make("header", [make("b", [title]), " ", make("span", [progress], className)]);
  return make("li", [header, ...lines], `dag-wave ${className}`);
}

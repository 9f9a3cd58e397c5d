//! Argo CD and the policy, in steps that can happen in any order, or that each take some time.

use fastrand::Rng;
use serde_json::{Value, json};

use super::git::{Git, PARENT, Version};
use super::objects::{annotated, as_recorded, in_set, merge, ready, refusal, time};
use crate::argocd::application::REFRESH;
use crate::cluster::live_app::CACHE_LAG;
use crate::controller::write::Write;

const REPOSITORIES: usize = 3;
const PATHS: &str = "argocd.argoproj.io/manifest-generate-paths";

/// Releases differ in when they take a commit that was never synced for applied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Release {
    /// 3.5.1 never does.
    Stable,
    /// 3.3.14 does with `manifest-generate-paths`, from the second comparison on.
    Older,
    /// Master does too, and also whenever it doesn't ask git. It ends a refresh in a write of its
    /// own, and not at all if a webhook has asked again meanwhile.
    Master,
}

pub const RELEASES: [Release; 3] = [Release::Stable, Release::Older, Release::Master];

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Begin,
    End,
    Apply,
    Heal,
}

struct Comparison {
    /// The app as it was when the comparison began.
    before: Value,
    revision: usize,
    asks_git: bool,
    is_asked_again: bool,
    /// It answers a request that was answered already, since Argo CD's cache still had that.
    is_repeated: bool,
    age: u32,
}

#[derive(Default)]
struct App {
    object: Value,
    /// Its dependencies, including the indirect ones.
    dependencies: Vec<usize>,
    live: Version,
    has_drifted: bool,
    /// Each version that turned healthy, with the newest commit at that time.
    healthy: Vec<(Version, usize)>,
    comparison: Option<Comparison>,
    /// Its objects have changed since its last comparison began.
    is_dirty: bool,
    /// For how many ticks it has been rolling out.
    rollout: u32,
}

pub struct Model {
    pub git: Git,
    apps: Vec<App>,
    release: Release,
    pub has_policy: bool,
    /// How many children may roll out at once, if they are the apps of a set.
    at_once: Option<usize>,
    stalled: Option<(usize, Action)>,
    /// Every version of every app, as a watch delivers them.
    pub history: Vec<Value>,
    pub faults: Vec<String>,
    pub syncs: usize,
}

fn number(text: &Value) -> usize {
    text.as_str().unwrap().parse().unwrap()
}

fn spec_version(object: &Value) -> usize {
    number(&object["spec"]["source"]["path"])
}

fn is_refreshing(object: &Value) -> bool {
    object["metadata"]["annotations"][REFRESH].is_string()
}

impl Model {
    /// Four to six apps, mostly in chains and in one repository.
    pub fn random(rng: &mut Rng, release: Release) -> Self {
        let mut apps = Vec::new();
        for index in 0..rng.usize(4..7) {
            let direct = (1..index).filter(|&it| rng.u8(..8) < if it + 1 == index { 6 } else { 1 });
            let direct = direct.collect();
            let repository = if rng.bool() {
                0
            } else {
                rng.usize(..REPOSITORIES)
            };
            apps.push((repository, direct));
        }
        Self::new(rng, release, &apps)
    }

    /// Each app has a repository and the apps that it depends on. Some get `selfHeal`, and some
    /// `manifest-generate-paths`.
    pub fn new(rng: &mut Rng, release: Release, shape: &[(usize, Vec<usize>)]) -> Self {
        let mut apps: Vec<App> = Vec::new();
        for (index, (repository, direct)) in shape.iter().enumerate() {
            let mut dependencies = direct.clone();
            for &other in direct {
                dependencies.extend(&apps[other].dependencies);
            }
            let mut object = ready(&index.to_string());
            let source = json!({"repoURL": repository.to_string(), "path": "0"});
            let result = json!({"revision": "0", "source": source});
            object["status"]["operationState"] =
                json!({"phase": "Succeeded", "syncResult": result});
            object["spec"]["source"] = source;
            // Without self-heal, some releases lose a commit of an app that nothing holds, too.
            let self_heals = direct.is_empty() || rng.bool();
            object["spec"]["syncPolicy"]["automated"]["selfHeal"] = self_heals.into();
            let annotations = &mut object["metadata"]["annotations"];
            annotations["argocd.argoproj.io/tracking-id"] = "0:argoproj.io/Application".into();
            if index != PARENT && rng.bool() {
                annotations[PATHS] = ".".into();
            }
            if !direct.is_empty() {
                annotations["argocd-dag/depends-on"] = format!("{direct:?}").into();
            }
            apps.push(App {
                object,
                dependencies,
                healthy: vec![(Version::default(), 0)],
                ..App::default()
            });
        }
        let mut model = Self {
            git: Git::new(shape.iter().map(|app| app.0).collect()),
            apps,
            release,
            has_policy: true,
            at_once: None,
            stalled: None,
            history: Vec::new(),
            faults: Vec::new(),
            syncs: 0,
        };
        model.catch_up(true);
        model
    }

    /// Gives every child one more annotation, before any controller has seen it.
    pub fn declare(&mut self, key: &str, value: &str) {
        for app in &mut self.apps[1..] {
            app.object = annotated(app.object.take(), key, value);
        }
    }

    pub fn limit_to(&mut self, at_once: usize) {
        self.declare("at-once", &at_once.to_string());
        for app in &mut self.apps[1..] {
            app.object = in_set(app.object.take(), "children");
        }
        self.at_once = Some(at_once);
    }

    pub fn objects(&self) -> impl Iterator<Item = &Value> {
        self.apps.iter().map(|app| &app.object)
    }

    pub fn live(&self, app: usize) -> Version {
        self.apps[app].live
    }

    pub fn has_generate_paths(&self, app: usize) -> bool {
        self.apps[app].object["metadata"]["annotations"][PATHS].is_string()
    }

    pub fn is_current(&self) -> bool {
        let newest = self.git.newest();
        (1..self.apps.len()).all(|app| self.live(app) == self.git.version(app, newest))
    }

    pub fn commit(&mut self, rng: &mut Rng) {
        let repository = self.git.repository(rng.usize(..self.apps.len()));
        let children = || 1..self.apps.len();
        let manifests: Vec<_> = children().filter(|_| rng.bool()).collect();
        let specs: Vec<_> = children().filter(|_| rng.u8(..3) == 0).collect();
        self.git.commit(repository, &manifests, &specs);
    }

    /// From now on, one sort of step doesn't happen to one app. Most faults need something slow.
    pub fn stall(&mut self, rng: &mut Rng) {
        let app = if rng.u8(..4) == 0 {
            PARENT
        } else {
            rng.usize(..self.apps.len() / 2 + 1)
        };
        self.stalled = rng
            .choice([Action::End, Action::Apply, Action::Heal])
            .map(|it| (app, it));
    }

    /// A webhook, or Argo CD's polling.
    pub fn notify(&mut self, rng: &mut Rng) {
        let app = rng.usize(..self.apps.len());
        if rng.bool() {
            self.begin_comparison(app, true);
        } else {
            self.webhook(app);
        }
    }

    pub fn webhook(&mut self, app: usize) {
        if let Some(comparison) = &mut self.apps[app].comparison {
            comparison.is_asked_again = true;
        }
        self.patch(
            app,
            &json!({"metadata": {"annotations": {REFRESH: "normal"}}}),
        );
    }

    /// Someone edits an object of an app that has self-heal and is at rest. Argo CD compares the app
    /// at once, and must start to mend it.
    pub fn drift(&mut self, rng: &mut Rng) {
        let index = rng.usize(1..self.apps.len());
        let app = &mut self.apps[index];
        let (object, status) = (&app.object, &app.object["status"]["sync"]);
        let at = self.git.version(index, number(&status["revision"]));
        let is_at_rest = status["status"] == "Synced"
            && status["comparedTo"]["source"] == object["spec"]["source"]
            && app.live
                == Version {
                    spec: spec_version(object),
                    ..at
                }
            && object["operation"].is_null()
            && !is_refreshing(object)
            && app.comparison.is_none();
        if !is_at_rest || object["spec"]["syncPolicy"]["automated"]["selfHeal"] != true {
            return;
        }
        app.has_drifted = true;
        self.begin_comparison(index, false);
        self.end_comparison(index);
        if self.apps[index].object["operation"].is_null() {
            self.faults.push(format!("the drift of {index} was held"));
        }
    }

    /// One thing happens to one app.
    pub fn step(&mut self, rng: &mut Rng) {
        let app = rng.usize(..self.apps.len());
        let action = rng
            .choice([Action::Begin, Action::End, Action::Apply, Action::Heal])
            .unwrap();
        if self.stalled == Some((app, action)) {
            return;
        }
        match action {
            Action::Begin => self.begin_comparison(app, false),
            Action::End if rng.u8(..4) == 0 => self.end_and_repeat_comparison(app),
            Action::End => self.end_comparison(app),
            Action::Apply => self.apply(app),
            Action::Heal => self.heal(app),
        }
    }

    /// Everything that can happen to each app does, once.
    pub fn catch_up(&mut self, polls: bool) {
        for app in 0..self.apps.len() {
            self.end_comparison(app);
            self.apply(app);
            self.heal(app);
            self.begin_comparison(app, polls);
            self.end_and_repeat_comparison(app);
        }
    }

    /// A moment passes, where a render and a rollout each take a number of them.
    pub fn tick(&mut self, render: u32, rollout: u32) {
        for index in 0..self.apps.len() {
            self.apply(index);
            let app = &mut self.apps[index];
            app.rollout += 1;
            if app.rollout > rollout {
                self.heal(index);
            }
            if let Some(comparison) = &mut self.apps[index].comparison {
                comparison.age += 1;
                // The manifests of the revision in the status are in Argo CD's cache.
                if comparison.age >= render || !comparison.asks_git {
                    self.end_comparison(index);
                }
            }
            if self.apps[index].is_dirty || is_refreshing(&self.apps[index].object) {
                self.begin_comparison(index, false);
            }
        }
    }

    pub fn accept(&mut self, write: &Write) {
        let app: usize = write.key.name.parse().unwrap();
        let version = &self.apps[app].object["metadata"]["resourceVersion"];
        if *version == write.patch["metadata"]["resourceVersion"] {
            self.patch(app, &as_recorded(&self.apps[app].object, write));
        }
    }

    fn patch(&mut self, app: usize, patch: &Value) {
        let mut object = self.apps[app].object.clone();
        merge(&mut object, patch);
        if object == self.apps[app].object {
            return;
        }
        object["metadata"]["resourceVersion"] = (self.history.len() + 1).to_string().into();
        if patch["operation"].is_object() {
            self.check_sync(app, &patch["operation"]["sync"]);
        }
        self.history.push(object.clone());
        self.apps[app].object = object;
    }

    fn check_sync(&mut self, app: usize, sync: &Value) {
        let (revision, spec) = (number(&sync["revision"]), number(&sync["source"]["path"]));
        let manifests = self.git.version(app, revision).manifests;
        let App {
            live, dependencies, ..
        } = &self.apps[app];
        if *live == (Version { manifests, spec }) {
            return;
        }
        let others = (1..self.apps.len()).filter(|&it| it != app && self.is_rolling_out(it));
        if app != PARENT && self.at_once.is_some_and(|limit| others.count() >= limit) {
            self.faults
                .push(format!("{app} began to sync beside too many others"));
        }
        if dependencies.is_empty() {
            return;
        }
        self.syncs += 1;
        let (commit, newest) = (revision.max(spec), self.git.newest());
        let mut fault = |text: String| {
            self.faults
                .push(format!("{app} began to sync commit {commit} {text}"));
        };
        if !sync["resources"].is_null() {
            fault("without its hooks".to_owned());
        }
        for &other in dependencies {
            // The dependency may have gone straight on to a later commit.
            let takes_it_in = |had: &Version| {
                let versions = || (commit..=newest).map(|it| self.git.version(other, it));
                versions().any(|it| it.manifests == had.manifests)
                    && versions().any(|it| it.spec == had.spec)
            };
            let mut healthy = self.apps[other].healthy.iter();
            match healthy.find(|(had, _)| takes_it_in(had)) {
                None => fault(format!("before {other} was healthy with it")),
                Some(&(_, then)) if self.git.is_reverted(manifests, then) => {
                    fault(format!(
                        "although it was reverted before {other} was healthy"
                    ));
                }
                Some(_) => {}
            }
        }
    }

    fn is_rolling_out(&self, index: usize) -> bool {
        let App {
            object,
            live,
            healthy,
            ..
        } = &self.apps[index];
        let sync = &object["operation"]["sync"];
        let is_changing = sync.is_object() && {
            let manifests = self.git.version(index, number(&sync["revision"])).manifests;
            let spec = number(&sync["source"]["path"]);
            *live != Version { manifests, spec }
        };
        is_changing || healthy.last().unwrap().0 != *live
    }

    fn begin_comparison(&mut self, index: usize, polls: bool) {
        let app = &mut self.apps[index];
        if app.comparison.is_some() {
            return;
        }
        let sync = &app.object["status"]["sync"];
        let asks_git = polls
            || is_refreshing(&app.object)
            || app.object["spec"]["source"] != sync["comparedTo"]["source"];
        let revision = if asks_git {
            self.git.head(index, self.git.newest())
        } else {
            number(&sync["revision"])
        };
        app.is_dirty = false;
        app.comparison = Some(Comparison {
            before: app.object.clone(),
            revision,
            asks_git,
            is_asked_again: false,
            is_repeated: false,
            age: 0,
        });
    }

    /// The watch puts an older version of the app back into Argo CD's cache, which still asks for the
    /// refresh that has just ended.
    fn end_and_repeat_comparison(&mut self, app: usize) {
        let mut versions = vec![self.apps[app].object.clone()];
        let written = self.history.len();
        self.end_comparison(app);
        versions.extend_from_slice(&self.history[written..]);
        if is_refreshing(&self.apps[app].object) {
            return;
        }
        let stale = versions.into_iter().rfind(is_refreshing);
        self.apps[app].comparison = stale.map(|before| Comparison {
            before,
            revision: 0,
            asks_git: true,
            is_asked_again: false,
            is_repeated: true,
            age: 0,
        });
    }

    fn end_comparison(&mut self, app: usize) {
        let Some(mut comparison) = self.apps[app].comparison.take() else {
            return;
        };
        // Its manifests are in the cache, so no commit comes between its start and its end.
        if comparison.is_repeated {
            comparison.revision = self.git.head(app, self.git.newest());
        }
        let (before, revision) = (&comparison.before, comparison.revision);
        let resources = self.compare(app, before, revision);
        let is_synced = resources.iter().all(|it| it["status"] == "Synced");
        let mut is_refused = false;
        if let Some(sync) = self.auto_sync(app, &comparison).filter(|_| !is_synced) {
            is_refused = self.policy_refuses(app, &sync);
            if !is_refused {
                let operation = json!({"sync": sync, "initiatedBy": {"automated": true}});
                self.patch(
                    app,
                    &json!({"operation": operation, "status": {"operationState": null}}),
                );
            }
        }

        // Argo CD patches only what differs from the app as it read it.
        let App { live, healthy, .. } = &self.apps[app];
        let is_healthy = healthy.last().unwrap().0 == *live;
        let mut patch = json!({"status": {
            "sync": {
                "status": if is_synced { "Synced" } else { "OutOfSync" },
                "comparedTo": {"source": before["spec"]["source"]},
            },
            "health": {"status": if is_healthy { "Healthy" } else { "Progressing" }},
            "resources": resources,
        }});
        if number(&before["status"]["sync"]["revision"]) != revision {
            patch["status"]["sync"]["revision"] = revision.to_string().into();
        }
        // All that counts is whether it has seen what the last sync wrote, since no cache lags here.
        if let Some(end) = before["status"]["operationState"]["finishedAt"].as_str() {
            let time = humantime::parse_rfc3339(end).unwrap() + CACHE_LAG;
            patch["status"]["reconciledAt"] = humantime::format_rfc3339(time).to_string().into();
        }
        let conditions = before["status"]["conditions"].as_array();
        let mut conditions = conditions.cloned().unwrap_or_default();
        if conditions.contains(&refusal()) != is_refused {
            conditions.retain(|condition| *condition != refusal());
            conditions.extend(is_refused.then(refusal));
            patch["status"]["conditions"] = conditions.into();
        }
        let is_master = self.release == Release::Master;
        if is_master {
            self.patch(app, &patch);
        }
        if is_refreshing(before) && !(is_master && comparison.is_asked_again) {
            patch["metadata"] = json!({"annotations": {REFRESH: null}});
        }
        self.patch(app, &patch);
    }

    /// The app's entries for `status.resources`. Each version of manifests has an object of its own
    /// name, since the status can't show that one object was changed, reverted and changed again.
    fn compare(&self, index: usize, before: &Value, revision: usize) -> Vec<Value> {
        let status = |is_synced| if is_synced { "Synced" } else { "OutOfSync" };
        let app = &self.apps[index];
        let is_synced = app.live.spec == spec_version(before) && !app.has_drifted;
        let mut resources =
            vec![json!({"kind": "Service", "name": "main", "status": status(is_synced)})];
        let wanted = self.git.version(index, revision).manifests;
        if wanted != app.live.manifests {
            let newer = (app.live.manifests + 1..wanted).filter(|&it| {
                self.git.version(index, it).manifests == it && !self.git.is_reverted(it, revision)
            });
            for version in newer.chain([wanted]) {
                let name = version.to_string();
                resources.push(json!({"kind": "Secret", "name": name, "status": "OutOfSync"}));
            }
        }
        for child in (1..self.apps.len()).filter(|_| index == PARENT) {
            let wanted = self.git.version(child, revision).spec;
            resources.push(json!({
                "group": "argoproj.io", "kind": "Application",
                "namespace": "argocd", "name": child.to_string(),
                "status": status(spec_version(&self.apps[child].object) == wanted),
            }));
        }
        resources
    }

    /// The sync that Argo CD starts for an app that is OutOfSync.
    fn auto_sync(&self, app: usize, comparison: &Comparison) -> Option<Value> {
        let (before, revision) = (&comparison.before, comparison.revision);
        if before["operation"].is_object() || self.apps[app].object["operation"].is_object() {
            return None;
        }
        let previous = number(&before["status"]["sync"]["revision"]);
        let manifests = |commit| self.git.version(app, commit).manifests;
        let are_paths_unchanged =
            self.has_generate_paths(app) && manifests(previous) == manifests(revision);
        let finds_no_change = match self.release {
            Release::Stable => false,
            Release::Older => are_paths_unchanged,
            Release::Master => are_paths_unchanged || !comparison.asks_git,
        };
        let last = &before["status"]["operationState"]["syncResult"];
        let source = &before["spec"]["source"];
        let mut sync = json!({"revision": revision.to_string(), "source": source});
        if last["source"] == *source && (finds_no_change || last["revision"] == sync["revision"]) {
            sync["resources"] = json!([{"kind": "Service"}]);
            let self_heals = before["spec"]["syncPolicy"]["automated"]["selfHeal"] == true;
            return self_heals.then_some(sync);
        }
        Some(sync)
    }

    /// `tests/controller/policy.rs` holds the real policy to the same rules.
    fn policy_refuses(&self, app: usize, sync: &Value) -> bool {
        let status = &self.apps[app].object["status"];
        let is_partial = sync["resources"].is_array();
        let is_same = sync["revision"] == status["sync"]["revision"]
            && sync["source"] == status["sync"]["comparedTo"]["source"];
        let mends_drift = status["sync"]["status"] == "Synced" && (is_partial || is_same);
        let repeats =
            is_partial && sync["revision"] == status["operationState"]["syncResult"]["revision"];
        let is_limited = self.at_once.is_some() && app != PARENT;
        let declares = is_limited || !self.apps[app].dependencies.is_empty();
        self.has_policy && declares && !mends_drift && !repeats
    }

    fn apply(&mut self, index: usize) {
        let sync = self.apps[index].object["operation"]["sync"].clone();
        if sync.is_null() {
            return;
        }
        let (revision, spec) = (number(&sync["revision"]), number(&sync["source"]["path"]));
        let app = &mut self.apps[index];
        app.live = Version {
            spec,
            ..self.git.version(index, revision)
        };
        (app.has_drifted, app.is_dirty, app.rollout) = (false, true, 0);
        for child in (1..self.apps.len()).filter(|_| index == PARENT) {
            let path = self.git.version(child, revision).spec.to_string();
            self.patch(child, &json!({"spec": {"source": {"path": path}}}));
        }
        let result = json!({"revision": sync["revision"], "source": sync["source"]});
        let now = time(self.history.len() as u64);
        let state = json!({"phase": "Succeeded", "startedAt": now, "finishedAt": now, "syncResult": result});
        self.patch(
            index,
            &json!({"operation": null, "status": {"operationState": state}}),
        );
    }

    fn heal(&mut self, index: usize) {
        let app = &mut self.apps[index];
        if app.healthy.last().unwrap().0 != app.live {
            app.healthy.push((app.live, self.git.newest()));
            app.is_dirty = true;
        }
    }
}

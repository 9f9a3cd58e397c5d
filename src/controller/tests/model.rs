//! Git, Argo CD and the policy, in steps that can happen in any order.
//!
//! App 0 is the parent of all the others. A revision is the number of a commit, counted over all
//! the repositories, and so is the version of an app's manifests or of its spec.

use fastrand::Rng;
use serde_json::{Value, json};

use super::objects::{merge, ready, refusal};
use crate::argocd::application::REFRESH;
use crate::controller::write::Write;

const PARENT: usize = 0;
const REPOSITORIES: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Version {
    manifests: usize,
    spec: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Begin,
    End,
    Apply,
    Heal,
}

struct Commit {
    repository: usize,
    manifests: Vec<usize>,
    specs: Vec<usize>,
}

struct App {
    object: Value,
    repository: usize,
    /// Its dependencies, including the indirect ones.
    dependencies: Vec<usize>,
    live: Version,
    /// Each version that turned healthy, with the newest commit at that time.
    healthy: Vec<(Version, usize)>,
    /// A comparison that has begun: the app as it was then, and the revision.
    comparison: Option<(Value, usize)>,
}

pub struct Model {
    apps: Vec<App>,
    commits: Vec<Commit>,
    has_policy: bool,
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

impl Model {
    pub fn new(rng: &mut Rng, has_policy: bool) -> Self {
        let mut apps: Vec<App> = Vec::new();
        for index in 0..rng.usize(4..7) {
            // Mostly chains, so that some dependencies are indirect.
            let direct: Vec<usize> = (1..index)
                .filter(|&other| rng.u8(..8) < if other + 1 == index { 6 } else { 1 })
                .collect();
            let mut dependencies = direct.clone();
            for &other in &direct {
                dependencies.extend(&apps[other].dependencies);
            }
            // Most share a repository, where no refresh is needed.
            let repository = if rng.bool() {
                0
            } else {
                rng.usize(..REPOSITORIES)
            };
            let mut object = ready(&index.to_string());
            object["spec"]["source"] = json!({"repoURL": repository.to_string(), "path": "0"});
            let annotations = &mut object["metadata"]["annotations"];
            annotations["argocd.argoproj.io/tracking-id"] = "0:argoproj.io/Application".into();
            if !direct.is_empty() {
                annotations["argocd-dag/depends-on"] = format!("{direct:?}").into();
            }
            let (live, healthy) = (Version::default(), vec![(Version::default(), 0)]);
            apps.push(App {
                object,
                repository,
                dependencies,
                live,
                healthy,
                comparison: None,
            });
        }
        let commits = vec![Commit {
            repository: 0,
            manifests: Vec::new(),
            specs: Vec::new(),
        }];
        let (history, faults) = (Vec::new(), Vec::new());
        let mut model = Self {
            apps,
            commits,
            has_policy,
            stalled: None,
            history,
            faults,
            syncs: 0,
        };
        model.catch_up(true);
        model
    }

    pub fn objects(&self) -> impl Iterator<Item = &Value> {
        self.apps.iter().map(|app| &app.object)
    }

    pub fn commit(&mut self, rng: &mut Rng) {
        let repository = self.apps[rng.usize(..self.apps.len())].repository;
        let children = || 1..self.apps.len();
        let manifests = children().filter(|&app| self.apps[app].repository == repository);
        let manifests = manifests.filter(|_| rng.bool()).collect();
        let has_specs = self.apps[PARENT].repository == repository;
        let specs = children()
            .filter(|_| has_specs && rng.u8(..3) == 0)
            .collect();
        self.commits.push(Commit {
            repository,
            manifests,
            specs,
        });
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
            self.patch(
                app,
                &json!({"metadata": {"annotations": {REFRESH: "normal"}}}),
            );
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
            self.end_comparison(app);
        }
    }

    pub fn is_current(&self) -> bool {
        let newest = self.commits.len() - 1;
        (1..self.apps.len()).all(|app| self.apps[app].live == self.version(app, newest))
    }

    pub fn accept(&mut self, write: &Write) {
        let app: usize = write.key.name.parse().unwrap();
        let version = &self.apps[app].object["metadata"]["resourceVersion"];
        if *version == write.patch["metadata"]["resourceVersion"] {
            self.patch(app, &write.patch);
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
            self.check_order(app, &patch["operation"]["sync"]);
        }
        self.history.push(object.clone());
        self.apps[app].object = object;
    }

    fn check_order(&mut self, app: usize, sync: &Value) {
        let revision = number(&sync["revision"]);
        let commit = revision.max(number(&sync["source"]["path"]));
        self.syncs += usize::from(!self.apps[app].dependencies.is_empty());
        for &other in &self.apps[app].dependencies {
            let needed = self.version(other, commit);
            let mut healthy = self.apps[other].healthy.iter();
            let fault = match healthy
                .find(|(had, _)| had.manifests >= needed.manifests && had.spec >= needed.spec)
            {
                None => format!("before {other} was healthy at {needed:?}"),
                Some(&(_, then)) if self.head(app, then) > revision => {
                    format!("which was superseded while it waited for {other}")
                }
                Some(_) => continue,
            };
            self.faults
                .push(format!("{app} began to sync commit {commit}, {fault}"));
        }
    }

    fn last_commit(&self, until: usize, test: impl Fn(&Commit) -> bool) -> usize {
        self.commits[..=until].iter().rposition(test).unwrap_or(0)
    }

    fn head(&self, app: usize, until: usize) -> usize {
        self.last_commit(until, |commit| {
            commit.repository == self.apps[app].repository
        })
    }

    fn version(&self, app: usize, until: usize) -> Version {
        Version {
            manifests: self.last_commit(until, |commit| commit.manifests.contains(&app)),
            spec: self.last_commit(until, |commit| commit.specs.contains(&app)),
        }
    }

    fn begin_comparison(&mut self, app: usize, polls: bool) {
        let object = self.apps[app].object.clone();
        let sync = &object["status"]["sync"];
        let asks_git = polls
            || object["metadata"]["annotations"][REFRESH].is_string()
            || object["spec"]["source"] != sync["comparedTo"]["source"];
        let head = self.head(app, self.commits.len() - 1);
        let revision = if asks_git {
            head
        } else {
            number(&sync["revision"])
        };
        self.apps[app].comparison.get_or_insert((object, revision));
    }

    fn end_comparison(&mut self, app: usize) {
        let Some((before, revision)) = self.apps[app].comparison.take() else {
            return;
        };
        let mut resources = Vec::new();
        for child in (1..self.apps.len()).filter(|_| app == PARENT) {
            let is_synced =
                spec_version(&self.apps[child].object) == self.version(child, revision).spec;
            resources.push(json!({
                "group": "argoproj.io", "kind": "Application",
                "namespace": "argocd", "name": child.to_string(),
                "status": if is_synced { "Synced" } else { "OutOfSync" },
            }));
        }
        let wanted = Version {
            spec: spec_version(&before),
            ..self.version(app, revision)
        };
        let App {
            live,
            healthy,
            dependencies,
            object,
            ..
        } = &self.apps[app];
        let is_synced = *live == wanted && resources.iter().all(|it| it["status"] == "Synced");
        let is_healthy = healthy.last().unwrap().0 == *live;
        let wants_sync = !is_synced && object["operation"].is_null();
        let is_refused = wants_sync && self.has_policy && !dependencies.is_empty();

        let (source, revision) = (&before["spec"]["source"], revision.to_string());
        if wants_sync && !is_refused {
            self.patch(
                app,
                &json!({"operation": {"sync": {"revision": revision, "source": source}}}),
            );
        }
        let mut patch = json!({"status": {
            "sync": {
                "status": if is_synced { "Synced" } else { "OutOfSync" },
                "revision": revision,
                "comparedTo": {"source": source},
            },
            "health": {"status": if is_healthy { "Healthy" } else { "Progressing" }},
            "resources": resources,
        }});
        // Argo CD patches only what differs from the app as it read it.
        let mut conditions = before["status"]["conditions"]
            .as_array()
            .cloned()
            .unwrap_or_default();
        if conditions.contains(&refusal()) != is_refused {
            conditions.retain(|condition| *condition != refusal());
            conditions.extend(is_refused.then(refusal));
            patch["status"]["conditions"] = conditions.into();
        }
        if before["metadata"]["annotations"][REFRESH].is_string() {
            patch["metadata"] = json!({"annotations": {REFRESH: null}});
        }
        self.patch(app, &patch);
    }

    fn apply(&mut self, app: usize) {
        let sync = self.apps[app].object["operation"]["sync"].clone();
        if sync.is_null() {
            return;
        }
        let (revision, spec) = (number(&sync["revision"]), number(&sync["source"]["path"]));
        self.apps[app].live = Version {
            spec,
            ..self.version(app, revision)
        };
        for child in (1..self.apps.len()).filter(|_| app == PARENT) {
            let path = self.version(child, revision).spec.to_string();
            self.patch(child, &json!({"spec": {"source": {"path": path}}}));
        }
        self.patch(app, &json!({"operation": null}));
    }

    fn heal(&mut self, app: usize) {
        let App { live, healthy, .. } = &mut self.apps[app];
        if healthy.last().unwrap().0 != *live {
            healthy.push((*live, self.commits.len() - 1));
        }
    }
}

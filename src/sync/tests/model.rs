//! Manual apps of one branch, as Argo CD compares and syncs them, behind a watch that lags.

use std::collections::VecDeque;
use std::time::{Duration, Instant, SystemTime};

use serde_json::{Value, json};

use crate::argocd::application::AppKey;
use crate::cluster::collection::{APPLICATIONS, Collection};
use crate::cluster::exchange::{Failure, Received, SyncRequest};
use crate::status::Selection;
use crate::status::snapshot::{Item, Snapshot};
use crate::sync::run::Action;
use crate::sync::world::{Graphs, World};
use crate::sync::{Files, Plan, Request, Run, Stage, scope};

/// A run that takes longer than this many seconds hangs.
const LONGEST_RUN: u64 = 2_000;

#[derive(Clone, Default)]
pub struct App {
    pub name: String,
    pub annotations: Value,
    pub set: Option<&'static str>,
    /// The seconds from its sync until its objects are healthy.
    pub takes: u64,
    /// The commits that change it, beside the first.
    pub changes: Vec<usize>,
    /// Each of its syncs fails.
    pub fails: bool,
    /// It is Degraded during these seconds.
    pub sick: std::ops::Range<u64>,
    /// It can't be compared until the app with this number is healthy.
    pub renders_after: Option<usize>,
    /// The commit that it has applied, and when that is healthy.
    pub applied: Option<(usize, u64)>,
    /// For so many seconds after a sync, Argo CD's cache still has the objects from before it.
    pub cache_lag: u64,
    /// Those objects, and until when.
    cached: (Option<(usize, u64)>, u64),
    /// When its health last changed.
    health_since: u64,
    /// The commit that Argo CD has last resolved.
    seen: usize,
    /// The commit of the last sync, and when that started.
    sync: Option<(usize, u64)>,
    is_syncing: bool,
    /// When the refresh ends that has been asked for.
    refresh: Option<u64>,
    /// The sync status and the health, as the last comparison found them, and its time.
    status: (&'static str, &'static str, u64),
    version: u64,
}

impl App {
    pub fn new(name: &str, annotations: Value) -> Self {
        Self {
            name: name.to_owned(),
            annotations,
            takes: 5,
            ..Self::default()
        }
    }

    /// The last commit up to that one which has changed it.
    pub fn content(&self, commit: usize) -> usize {
        let changes = self.changes.iter().filter(|&&it| it <= commit);
        changes.copied().max().unwrap_or(0)
    }

    /// What Argo CD sees of `applied`.
    fn live(&self, now: u64) -> Option<(usize, u64)> {
        if now < self.cached.1 {
            self.cached.0
        } else {
            self.applied
        }
    }

    fn health(&self, now: u64) -> &'static str {
        match self.live(now) {
            None => "Missing",
            Some(_) if self.sick.contains(&now) => "Degraded",
            Some((_, ready)) if ready > now => "Progressing",
            Some(_) => "Healthy",
        }
    }

    fn to_json(&self) -> Value {
        let spec = json!({"source": {"repoURL": "git", "path": self.name}, "destination": {"name": "in-cluster"}});
        let (sync_status, health, compared) = self.status;
        let owners = Vec::from_iter(
            self.set
                .map(|set| json!({"kind": "ApplicationSet", "name": set})),
        );
        let mut app = json!({
            "metadata": {
                "namespace": "argocd", "name": self.name, "resourceVersion": self.version.to_string(),
                "annotations": self.annotations, "ownerReferences": owners,
            },
            "spec": spec,
            "status": {
                "sync": {"status": sync_status, "revision": self.seen.to_string(), "comparedTo": spec},
                "health": {"status": health, "lastTransitionTime": timestamp(self.health_since)},
                "reconciledAt": timestamp(compared),
            },
        });
        if self.refresh.is_some() {
            app["metadata"]["annotations"]["argocd.argoproj.io/refresh"] = "normal".into();
        }
        if let Some((commit, start)) = self.sync {
            let operation = json!({"sync": {"revision": commit.to_string()}});
            let phase = if self.fails { "Failed" } else { "Succeeded" };
            app["status"]["operationState"] = json!({
                "operation": operation,
                "phase": if self.is_syncing { "Running" } else { phase },
                "startedAt": timestamp(start),
                "finishedAt": (!self.is_syncing).then(|| timestamp(start + 1)),
                "syncResult": {"revision": commit.to_string(), "source": spec["source"]},
            });
            if self.is_syncing {
                app["operation"] = operation;
            }
        }
        app
    }
}

fn wall(second: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000 + second)
}

fn timestamp(second: u64) -> String {
    humantime::format_rfc3339_seconds(wall(second)).to_string()
}

/// A sync that was started, with the state of all the apps at that moment.
pub struct Start {
    pub app: usize,
    pub commit: usize,
    pub second: u64,
    pub applied: Vec<Option<(usize, u64)>>,
}

pub struct Model {
    pub apps: Vec<App>,
    /// The seconds at which a commit is pushed.
    pub pushes: Vec<u64>,
    pub starts: Vec<Start>,
    pub now: u64,
    /// How many seconds the watch lags at most.
    pub lag: u64,
    /// One in so many answers to a request for a sync is lost. With 0 none is.
    pub loss: u32,
    random: fastrand::Rng,
    origin: Instant,
    version: u64,
    events: VecDeque<(u64, Value)>,
    snapshot: Snapshot,
    graphs: Graphs,
}

impl Model {
    pub fn new(apps: Vec<App>, seed: u64) -> Self {
        let mut model = Self {
            apps,
            pushes: Vec::new(),
            starts: Vec::new(),
            now: 0,
            lag: 0,
            loss: 0,
            random: fastrand::Rng::with_seed(seed),
            origin: Instant::now(),
            version: 0,
            events: VecDeque::new(),
            snapshot: Snapshot::default(),
            graphs: Graphs::default(),
        };
        (0..model.apps.len()).for_each(|number| model.compare(number));
        model.deliver();
        model
    }

    /// Plans a run for the named apps, or with no name for all.
    pub fn plan(&mut self, names: &[&str], request: Request) -> (Run, Plan) {
        // A new process starts with a list.
        self.events.iter_mut().for_each(|event| event.0 = 0);
        self.deliver();
        let selection = Selection {
            names: names.iter().map(|it| it.to_string()).collect(),
            ..Selection::default()
        };
        let entries = scope::choose(&self.world(), &selection, &request).unwrap();
        let mut run = Run::new(request, entries);
        while self.step(&mut run, Run::prepare, Run::is_refreshed) {}
        run.freeze(&self.world());
        let plan = Plan::new(&run, &self.world(), &Files::default());
        (run, plan)
    }

    /// Runs it to its end, or for that many seconds.
    pub fn execute(&mut self, run: &mut Run, seconds: Option<u64>) {
        let end = seconds.map(|it| self.now + it);
        let is_over = |run: &Run| run.entries.values().all(|it| it.has_ended());
        while Some(self.now) != end && self.step(run, Run::step, is_over) {}
    }

    pub fn sync(&mut self, names: &[&str], request: Request) -> Run {
        let (mut run, _) = self.plan(names, request);
        self.execute(&mut run, None);
        run
    }

    /// Returns whether to go on.
    fn step(
        &mut self,
        run: &mut Run,
        step: fn(&mut Run, &World) -> Vec<Action>,
        is_done: fn(&Run) -> bool,
    ) -> bool {
        assert!(self.now < LONGEST_RUN, "it hangs: {:#?}", run.entries);
        let instant = self.instant();
        for action in step(run, &self.world()) {
            match action {
                Action::Refresh(key) => {
                    let number = self.number(&key);
                    self.apps[number]
                        .refresh
                        .get_or_insert(self.now + self.random.u64(1..4));
                    run.note_refresh(&key, Ok(self.write(number)), instant);
                }
                Action::Sync(request) => {
                    let mut answer = self.start(&request);
                    if self.loss > 0 && self.random.u32(..self.loss) == 0 {
                        answer = Err(Failure::Timeout);
                    }
                    run.note_start(request.app.key(), answer, instant);
                }
            }
        }
        if is_done(run) {
            return false;
        }
        self.tick();
        true
    }

    /// As the API server does, it refuses a write that was decided on an older version.
    fn start(&mut self, request: &SyncRequest) -> Result<u64, Failure> {
        let number = self.number(request.app.key());
        if request.app.version() != self.apps[number].version {
            return Err(Failure::Outdated);
        }
        Ok(self.start_by_hand(number, request.revisions[0].parse().unwrap()))
    }

    /// A webhook has Argo CD refresh an app.
    pub fn notify(&mut self, number: usize) {
        self.apps[number].refresh = Some(self.now);
    }

    pub fn start_by_hand(&mut self, number: usize, commit: usize) -> u64 {
        assert!(!self.apps[number].is_syncing);
        self.starts.push(Start {
            app: number,
            commit,
            second: self.now,
            applied: self.apps.iter().map(|app| app.applied).collect(),
        });
        (self.apps[number].sync, self.apps[number].is_syncing) = (Some((commit, self.now)), true);
        self.write(number)
    }

    /// A second passes. A sync takes one, and the comparison that shows its result another.
    fn tick(&mut self) {
        self.now += 1;
        let (now, head) = (
            self.now,
            self.pushes.iter().filter(|&&it| it <= self.now).count(),
        );
        for number in 0..self.apps.len() {
            let app = &mut self.apps[number];
            let has_just_synced = app.sync.is_some_and(|(_, start)| start + 2 == now);
            if let Some((commit, _)) = app.sync.filter(|_| app.is_syncing) {
                app.is_syncing = false;
                if !app.fails {
                    app.cached = (app.applied, now + app.cache_lag);
                    app.applied = Some((commit, now + app.takes));
                }
                self.write(number);
            } else if app.refresh.take_if(|end| *end <= now).is_some() || has_just_synced {
                app.seen = head;
                self.compare(number);
            } else if app.health(now) != app.status.1 || now == app.cached.1 {
                self.compare(number);
            }
        }
        self.deliver();
    }

    fn compare(&mut self, number: usize) {
        let app = &self.apps[number];
        let is_missing = |other: usize| self.apps[other].health(self.now) != "Healthy";
        let status = match app.live(self.now) {
            _ if app.renders_after.is_some_and(is_missing) => "Unknown",
            Some((commit, _)) if app.content(commit) == app.content(app.seen) => "Synced",
            _ => "OutOfSync",
        };
        let (health, app) = (app.health(self.now), &mut self.apps[number]);
        if health != app.status.1 {
            app.health_since = self.now;
        }
        app.status = (status, health, self.now);
        self.write(number);
    }

    fn write(&mut self, number: usize) -> u64 {
        self.version += 1;
        self.apps[number].version = self.version;
        let due = self.now + self.random.u64(..=self.lag);
        self.events.push_back((due, self.apps[number].to_json()));
        self.version
    }

    fn deliver(&mut self) {
        while self.events.front().is_some_and(|(due, _)| *due <= self.now) {
            let received = Received {
                group: "argoproj.io".to_owned(),
                kind: "Application".to_owned(),
                json: self.events.pop_front().unwrap().1,
                health: None,
            };
            self.snapshot.insert(
                &Collection::new(APPLICATIONS, ""),
                Item::of_received(&received),
            );
        }
        self.graphs.update(&self.snapshot, &Files::default());
    }

    fn world(&self) -> World<'_> {
        World::new(&self.snapshot, &self.graphs, self.instant(), wall(self.now))
    }

    fn instant(&self) -> Instant {
        self.origin + Duration::from_secs(self.now)
    }

    fn number(&self, key: &AppKey) -> usize {
        self.apps
            .iter()
            .position(|app| app.name == key.name)
            .unwrap()
    }

    /// The seconds at which an app's syncs were started.
    pub fn starts_of(&self, name: &str) -> Vec<u64> {
        let own = self
            .starts
            .iter()
            .filter(|it| self.apps[it.app].name == name);
        own.map(|it| it.second).collect()
    }
}

pub fn stage<'a>(run: &'a Run, name: &str) -> &'a Stage {
    &run.entries[&AppKey::new("argocd", name)].stage
}

//! Makes the requests that a run asks for, and steps it on whenever something has happened.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use tokio::sync::Semaphore;
use tokio::time::sleep;

use super::entry::{Fault, Outcome, Stage, Wait};
use super::files::Files;
use super::plan::{Plan, Work};
use super::run::{Action, Run};
use super::scope::{self, Request};
use super::world::{Graphs, World};
use crate::argocd::application::{AppKey, Application};
use crate::argocd::windows::Starter;
use crate::cluster::Connection;
use crate::cluster::exchange::Failure;
use crate::finding::{has_errors, words};
use crate::status::diagnose::{Diagnosis, Extent, diagnose};
use crate::status::live::{self, Reader};
use crate::status::snapshot::{Snapshot, Wanted};
use crate::status::{Selection, SelectionError};

/// How often a run is stepped on while nothing happens, for what depends on the time.
const TICK: Duration = Duration::from_millis(250);
const CONCURRENT_REQUESTS: usize = 16;
const NAMES_SHOWN: usize = 10;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] live::Error),
    #[error(transparent)]
    Selection(#[from] SelectionError),
    #[error(transparent)]
    Request(#[from] Failure),
    #[error("no Application has the labels `{0}`")]
    NoMatch(String),
    #[error("Argo CD did not refresh {0}; see whether its application controller runs")]
    NotRefreshed(String),
    #[error("these dependencies are not ready: {0}; name them too, or leave out `--only`")]
    LeftOut(String),
    #[error(
        "RBAC doesn't let you sync {0}, so nothing was started; ask for that right, or choose apps that don't need them"
    )]
    Forbidden(String),
}

enum Answer {
    Refresh(AppKey, Result<u64, Failure>),
    Start(AppKey, Result<u64, Failure>),
}

pub struct Driver {
    pub run: Run,
    connection: Connection,
    reader: Reader,
    files: Files,
    graphs: Graphs,
    requests: FuturesUnordered<BoxFuture<'static, Answer>>,
    /// Bounds the requests for a sync, since thousands of apps may be free to start at once.
    turns: Arc<Semaphore>,
}

impl Driver {
    /// The reader must follow the Applications.
    pub async fn new(
        connection: Connection,
        reader: Reader,
        mut files: Files,
        request: Request,
    ) -> Result<Self, Error> {
        let mut graphs = Graphs::new(request.cross_namespace);
        files.update(&connection, reader.snapshot()).await;
        let world = world(reader.snapshot(), &mut graphs, &files);
        let entries = scope::choose(&world, reader.selection(), &request)?;
        if let Some(selector) = request.selector.as_ref().filter(|_| entries.is_empty()) {
            return Err(Error::NoMatch(selector.to_string()));
        }
        Ok(Self {
            run: Run::new(request, entries),
            connection,
            reader,
            files,
            graphs,
            requests: FuturesUnordered::new(),
            turns: Arc::new(Semaphore::new(CONCURRENT_REQUESTS)),
        })
    }

    pub fn snapshot(&self) -> &Snapshot {
        self.reader.snapshot()
    }

    /// Why what is seen of the apps is out of date, if it is.
    pub fn outage(&self) -> Option<live::Error> {
        self.reader.outage()
    }

    /// Refreshes the apps and fixes their revisions. It starts no sync.
    pub async fn plan(&mut self, mut show: impl FnMut(&Self)) -> Result<Plan, Error> {
        loop {
            self.step(Run::prepare).await;
            show(self);
            let is_silent =
                |stage: &Stage| *stage == Stage::Ended(Outcome::Failed(Fault::NotRefreshed));
            if let Some((key, _)) = self.run.entries.iter().find(|(_, it)| is_silent(&it.stage)) {
                return Err(self
                    .reader
                    .outage()
                    .map_or(Error::NotRefreshed(key.name.clone()), Error::Read));
            }
            if self.run.is_refreshed() {
                break;
            }
            self.next_event().await?;
        }
        let world = world(self.reader.snapshot(), &mut self.graphs, &self.files);
        self.run.freeze(&world);
        let mut plan = Plan::new(&self.run, &world, &self.files);
        if !has_errors(&plan.findings) {
            self.vet(&mut plan).await?;
        }
        Ok(plan)
    }

    /// Fails if the user has left out or may not sync an app that the plan needs. A closed sync window
    /// is only noted, since it may open before the app's turn.
    async fn vet(&self, plan: &mut Plan) -> Result<(), Error> {
        let left_out = plan
            .rows
            .iter()
            .filter(|row| row.work == Work::Refused(Fault::LeftOut));
        let left_out: Vec<&str> = left_out.map(|row| row.key.name.as_str()).collect();
        if !left_out.is_empty() {
            return Err(Error::LeftOut(words::some_of(left_out.iter(), NAMES_SHOWN)));
        }
        let apps = plan.to_sync().map(|row| &self.snapshot().apps[&row.key]);
        let questions = apps.map(|app| async {
            let may_sync = self.connection.may_sync(app).await?;
            Ok::<_, Failure>((
                app.key().name.as_str(),
                may_sync,
                closed_window(&self.connection, app).await,
            ))
        });
        let answers: Vec<_> = stream::iter(questions)
            .buffered(CONCURRENT_REQUESTS)
            .try_collect()
            .await?;
        let forbidden: Vec<&str> = answers.iter().filter(|it| !it.1).map(|it| it.0).collect();
        if !forbidden.is_empty() {
            return Err(Error::Forbidden(words::some_of(
                forbidden.iter(),
                NAMES_SHOWN,
            )));
        }
        let mut closed: Vec<_> = answers
            .iter()
            .filter_map(|(name, _, why)| Some((why.as_ref()?, name)))
            .collect();
        closed.sort();
        for group in closed.chunk_by(|one, other| one.0 == other.0) {
            let names = words::some_of(group.iter().map(|it| it.1), NAMES_SHOWN);
            plan.notes
                .push(format!("For now {names} would be refused: {}", group[0].0));
        }
        Ok(())
    }

    /// Keeps up with the apps while something else is awaited, such as the user's answer.
    pub async fn meanwhile<T>(&mut self, other: impl Future<Output = T>) -> T {
        let keep_up = async {
            loop {
                self.reader.changed().await;
            }
        };
        tokio::select! { result = other => result, never = keep_up => never }
    }

    /// Runs the plan until each app has ended. If the future is dropped, nothing more is started.
    pub async fn execute(&mut self, mut show: impl FnMut(&Self)) -> Result<(), Error> {
        loop {
            // What is seen during an outage may be long past.
            if self.reader.outage().is_none() {
                self.step(Run::step).await;
            }
            show(self);
            if self.run.is_over(Instant::now()) {
                return Ok(());
            }
            self.next_event().await?;
        }
    }

    /// Why the apps that have failed or are still under way are not ready. `None` if there is no such
    /// app, or if the run's own words say it all.
    pub async fn diagnose(&mut self) -> Result<Option<Diagnosis>, Error> {
        self.requests.clear();
        let mut names = Vec::new();
        for (key, entry) in &self.run.entries {
            let has_cause = match &entry.stage {
                Stage::Syncing | Stage::Settling | Stage::Waiting(Wait::OtherSync) => true,
                Stage::Ended(Outcome::Failed(fault)) => fault.is_in_cluster(),
                _ => false,
            };
            if has_cause {
                names.push(key.clone());
            }
        }
        let judge = |snapshot: &Snapshot, _: &Selection| {
            let names = names.iter().filter(|key| snapshot.apps.contains_key(key));
            let selection = Selection {
                names: names.map(AppKey::to_string).collect(),
                ..Selection::default()
            };
            if selection.names.is_empty() {
                return Ok((None, Wanted::new()));
            }
            let (diagnosis, wanted) = diagnose(snapshot, &selection, Extent::Chosen)?;
            Ok((Some(diagnosis), wanted))
        };
        Ok(self.reader.judge(judge).await?)
    }

    async fn step(&mut self, step: fn(&mut Run, &World) -> Vec<Action>) {
        self.reader.catch_up();
        self.files
            .update(&self.connection, self.reader.snapshot())
            .await;
        let world = world(self.reader.snapshot(), &mut self.graphs, &self.files);
        for action in step(&mut self.run, &world) {
            let (connection, turns) = (self.connection.clone(), self.turns.clone());
            self.requests.push(match action {
                Action::Refresh(key) => {
                    tracing::info!("refreshing {key}");
                    let app = world.snapshot.apps[&key].application.clone();
                    async move { Answer::Refresh(key, connection.refresh(&app).await) }.boxed()
                }
                Action::Sync(request) => async move {
                    let _turn = turns.acquire().await;
                    tracing::info!("syncing {}", request.app.key());
                    // Argo CD's controller would keep the sync, and run it once the window opens.
                    let answer = match closed_window(&connection, &request.app).await {
                        Some(why) => Err(Failure::Refused(why)),
                        None => connection.start_sync(&request).await,
                    };
                    Answer::Start(request.app.key().clone(), answer)
                }
                .boxed(),
            });
        }
    }

    async fn next_event(&mut self) -> Result<(), Error> {
        let mut answer = tokio::select! {
            biased;
            Some(answer) = self.requests.next() => Some(answer),
            () = self.reader.changed() => None,
            () = sleep(TICK) => None,
        };
        while let Some(one) = answer {
            match one {
                Answer::Refresh(_, Err(failure @ Failure::Unauthorized(_)))
                | Answer::Start(_, Err(failure @ Failure::Unauthorized(_))) => {
                    return Err(failure.into());
                }
                Answer::Refresh(key, answer) => self.run.note_refresh(&key, answer, Instant::now()),
                Answer::Start(key, answer) => self.run.note_start(&key, answer, Instant::now()),
            }
            answer = self.requests.next().now_or_never().flatten();
        }
        self.reader
            .refusal()
            .map_or(Ok(()), |error| Err(error.into()))
    }
}

fn world<'a>(snapshot: &'a Snapshot, graphs: &'a mut Graphs, files: &Files) -> World<'a> {
    graphs.update(snapshot, files);
    World::new(snapshot, graphs, Instant::now(), SystemTime::now())
}

/// `None` too if the project can't be read. Then Argo CD itself refuses the sync, or holds it.
async fn closed_window(connection: &Connection, app: &Application) -> Option<String> {
    let windows = connection.windows(app).await.ok()?;
    windows.why_closed(app, Starter::Person, SystemTime::now())
}

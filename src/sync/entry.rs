//! Where one app of a run stands.

use std::time::{Duration, Instant, SystemTime};

use crate::argocd::application::{AppKey, OperationState, Timestamp};
use crate::cluster::live_app::LiveApp;

/// Why an app takes part. The stronger reason sorts last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Only apps with `hold: changes` depend on it.
    LenientDependency,
    Dependency,
    /// A selector or `--all` has chosen it, or it is a child or a dependent.
    Chosen,
    Named,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stage {
    /// Its first refresh has not ended.
    Joined,
    Waiting(Wait),
    /// The run has asked for its sync, and has no answer yet.
    Starting,
    Syncing,
    /// It has nothing more to apply, and is not yet ready.
    Settling,
    Ended(Outcome),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Wait {
    Dependency(AppKey),
    /// That app has yet to apply this one's spec.
    Parent(AppKey),
    /// That child would fail this app's sync as it is, and is about to be synced.
    Child(AppKey),
    /// A parent may yet make the app that its declarations name.
    Declaration,
    /// Argo CD is comparing it, or its parent may still be making the other apps.
    Comparison,
    /// Someone else's sync is under way.
    OtherSync,
    Soak(SystemTime),
    /// As many apps are rolling out as may at once.
    Place,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// It needed no sync.
    Ready,
    Synced,
    Failed(Fault),
    /// It waited for that app, which did not get ready.
    Skipped(AppKey),
    Deleted,
}

/// Each message follows the app's name and "failed:".
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("its sync did not succeed")]
    SyncFailed,
    #[error("it has stayed {0}")]
    Unhealthy(String),
    #[error("Argo CD can't compare it with its source")]
    NotCompared,
    #[error("Argo CD did not refresh it; see whether its application controller runs")]
    NotRefreshed,
    #[error("{0}")]
    Refused(String),
    #[error("a sync window holds its sync, which goes on when that opens")]
    BlockedByWindow,
    #[error("it was rolled back, which a sync would undo; name it to sync it anyway")]
    RolledBack,
    #[error("someone has synced it to another revision during the run")]
    Overridden,
    #[error("a newer commit has objects that are Missing, which hides its health; run this again")]
    Obscured,
    #[error("it is not ready, and `--only` leaves it out")]
    LeftOut,
    #[error("{0}")]
    BadDeclaration(String),
    #[error("it waits for its child {}, which did not get ready", .0.name)]
    ChildFailed(AppKey),
    #[error("it waits for its child {}, which nothing syncs; name the child too, or use `--children`", .0.name)]
    ChildLeftOut(AppKey),
    #[error("it waits for its child {}, which stays OutOfSync after its sync", .0.name)]
    ChildDiffers(AppKey),
    #[error(
        "it waits for {}, which can't become ready before it; check that the parent's waves agree \
         with the dependencies", .0.name
    )]
    Deadlock(AppKey),
}

impl Stage {
    pub(super) fn failed(fault: Fault) -> Self {
        Self::Ended(Outcome::Failed(fault))
    }

    pub(super) fn skipped(other: &AppKey) -> Self {
        Self::Ended(Outcome::Skipped(other.clone()))
    }
}

impl Wait {
    /// The other app of the run that it waits for.
    pub(super) fn app(&self) -> Option<&AppKey> {
        match self {
            Self::Dependency(other) | Self::Parent(other) | Self::Child(other) => Some(other),
            _ => None,
        }
    }
}

impl Fault {
    /// Whether its cause is in the cluster, where `status` can find it.
    pub fn is_in_cluster(&self) -> bool {
        matches!(
            self,
            Self::SyncFailed | Self::Unhealthy(_) | Self::NotCompared | Self::BlockedByWindow
        )
    }
}

impl Outcome {
    pub fn is_ready(&self) -> bool {
        matches!(self, Self::Ready | Self::Synced)
    }
}

/// The revisions that an app is to be synced to.
#[derive(Clone, Debug)]
pub struct Pin {
    /// The fingerprint of the spec that they are for.
    pub spec: u64,
    pub revisions: Vec<String>,
    /// Whether a sync to them has something to do.
    pub is_due: bool,
}

/// A refresh that the run waits for.
#[derive(Clone, Debug)]
pub struct Refresh {
    /// When it got one of the places for refreshes. `None` until then.
    pub since: Option<Instant>,
    /// When to ask again.
    pub reminder: Option<Instant>,
    pub is_asked: bool,
    pub is_answered: bool,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub role: Role,
    pub stage: Stage,
    /// When it came to that stage.
    pub since: Instant,
    /// It has joined after the plan was made.
    pub is_late: bool,
    pub pin: Option<Pin>,
    /// Whether a sync has applied its revisions during the run, whoever started that.
    pub has_synced: bool,
    /// When the run started its sync.
    pub started: Option<Instant>,
    /// Why it is not Synced and Healthy, although it counts as ready.
    pub remark: Option<&'static str>,
    /// Its health when it was found ready. A parent may be Progressing, for a child that is OutOfSync.
    pub(super) health_at_end: String,
    pub(super) refresh: Option<Refresh>,
    /// When the last refresh began that has ended.
    pub(super) refreshed: Option<Instant>,
    /// How many refreshes of other apps came, one after the other, before its last.
    pub(super) round: usize,
    /// What is seen of the app before this version is older than the run's own last write.
    pub(super) least_version: u64,
    /// The version that was last seen, and since when.
    pub(super) seen: (u64, Instant),
    /// The start of the app's last sync when it was planned, and whether that may stand for the run's.
    earlier_sync: Option<(Timestamp, bool)>,
    pub(super) not_before: Instant,
    /// Since when something has been wrong that may pass by itself.
    pub(super) troubled_since: Option<Instant>,
    pub(super) failed_starts: usize,
}

impl Entry {
    pub(super) fn new(app: &LiveApp, role: Role, is_late: bool, now: Instant) -> Self {
        let mut entry = Self {
            role,
            stage: Stage::Joined,
            since: now,
            is_late,
            pin: None,
            has_synced: false,
            started: None,
            remark: None,
            health_at_end: String::new(),
            refresh: None,
            refreshed: None,
            round: 0,
            least_version: 0,
            seen: (0, now),
            earlier_sync: None,
            not_before: now,
            troubled_since: None,
            failed_starts: 0,
        };
        entry.pass_over_last_sync(app);
        entry.want_refresh();
        entry
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        match &self.stage {
            Stage::Ended(outcome) => Some(outcome),
            _ => None,
        }
    }

    pub fn has_ended(&self) -> bool {
        self.outcome().is_some()
    }

    /// Whether it has ended well.
    pub fn is_ready(&self) -> bool {
        self.outcome().is_some_and(Outcome::is_ready)
    }

    /// Whether it leaves the run short of what was asked. An app that is deleted meanwhile, as by its
    /// parent, does so only if it was named.
    pub fn falls_short(&self) -> bool {
        match self.outcome() {
            Some(Outcome::Deleted) => self.role == Role::Named,
            _ => !self.is_ready(),
        }
    }

    /// How long it took from the start of its sync, if the run started that.
    pub fn duration(&self) -> Option<Duration> {
        let started = self.started.filter(|_| self.has_ended())?;
        Some(self.since.duration_since(started))
    }

    pub(super) fn is_rolling_out(&self) -> bool {
        match self.stage {
            Stage::Starting | Stage::Syncing | Stage::Waiting(Wait::OtherSync) => true,
            Stage::Settling => self.has_synced,
            Stage::Joined | Stage::Waiting(_) | Stage::Ended(_) => false,
        }
    }

    /// Returns whether that is a change.
    pub(super) fn move_to(&mut self, stage: Stage, now: Instant) -> bool {
        if self.stage == stage {
            return false;
        }
        (self.stage, self.since, self.troubled_since) = (stage, now, None);
        true
    }

    pub(super) fn want_refresh(&mut self) {
        self.refresh.get_or_insert(Refresh {
            since: None,
            reminder: None,
            is_asked: false,
            is_answered: false,
        });
    }

    /// Whether a refresh that began at that time or later has ended. If not, it asks for one.
    pub(super) fn is_refreshed_since(&mut self, time: Instant, now: Instant) -> bool {
        let is_refreshed = self.refreshed >= Some(time);
        if !is_refreshed && now >= time {
            self.want_refresh();
        }
        is_refreshed
    }

    /// Whether trouble has lasted that long, counted from the first of an unbroken series of calls.
    pub(super) fn has_lasted(&mut self, limit: Duration, now: Instant) -> bool {
        now >= *self.troubled_since.get_or_insert(now) + limit
    }

    pub(super) fn is_due(&self) -> bool {
        self.pin.as_ref().is_some_and(|pin| pin.is_due)
    }

    pub(super) fn has_new_spec(&self, app: &LiveApp) -> bool {
        self.pin
            .as_ref()
            .is_some_and(|pin| pin.spec != app.spec.fingerprint())
    }

    /// Whether Argo CD has found other revisions than the pinned ones.
    pub(super) fn has_moved(&self, app: &LiveApp) -> bool {
        self.pin
            .as_ref()
            .is_some_and(|pin| pin.revisions != app.revisions())
    }

    /// A sync that has ended since the app joined may have done so after its refresh. Then the status
    /// is still OutOfSync, and yet the sync must not be repeated.
    pub(super) fn note_last_sync(&mut self, app: &LiveApp) {
        if let Some(last) = self.recent_sync(app) {
            self.earlier_sync = Some((last.started_at.clone(), true));
        }
    }

    /// From now on the app's last sync, if it has ended, counts for nothing.
    pub(super) fn pass_over_last_sync(&mut self, app: &LiveApp) {
        let last = app.status.operation();
        self.earlier_sync = last.map(|it| (it.started_at.clone(), it.is_running()));
    }

    /// A sync that the run did not start, and that stands for its own. One that began after the plan
    /// does so at a newer revision too, since to go back to the plan's would undo it.
    pub(super) fn other_sync<'a>(&self, app: &'a LiveApp) -> Option<&'a OperationState> {
        let (last, pin) = (self.recent_sync(app)?, self.pin.as_ref()?);
        let has_revisions = self.is_later(last) || last.revisions().of(&app.spec) == pin.revisions;
        (last.is_of_everything() && last.has_sources_of(&app.spec) && has_revisions).then_some(last)
    }

    /// Whether a person has since synced it to what is neither planned nor newest, as in a rollback.
    pub(super) fn is_overridden(&self, app: &LiveApp) -> bool {
        let (Some(last), Some(pin)) = (self.recent_sync(app), &self.pin) else {
            return false;
        };
        let revisions = last.revisions().of(&app.spec);
        self.is_later(last)
            && last.has_succeeded()
            && last.is_of_everything()
            && !last.operation.initiated_by.automated
            && revisions != pin.revisions
            && revisions != app.revisions()
    }

    fn is_later(&self, sync: &OperationState) -> bool {
        self.earlier_sync
            .as_ref()
            .is_none_or(|(start, _)| *start != sync.started_at)
    }

    /// The app's last sync, unless that has been passed over.
    pub(super) fn recent_sync<'a>(&self, app: &'a LiveApp) -> Option<&'a OperationState> {
        let last = app.status.operation()?;
        (self.earlier_sync != Some((last.started_at.clone(), false))).then_some(last)
    }
}

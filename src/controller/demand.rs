//! Whether Argo CD wants to sync an app, and to which revisions.
//!
//! A refusal is only the first sign. The controller takes it out of the status, and Argo CD doesn't
//! always try again, so the app stays held until a refresh shows that it no longer wants the sync.

use super::clock::Tick;
use super::refresh::{Answer, Refreshed, Refreshes, unattempted_since};
use crate::cluster::commits::Commits;
use crate::cluster::conditions::ConditionType;
use crate::cluster::live_app::LiveApp;

/// How many revisions of one app are kept while it waits.
const MOST_WANTS: usize = 16;
/// A comparison that is under way can undo the rewinding of a recheck, so one answer is not enough
/// for an app with `manifest-generate-paths`.
const DOUBTS_WITH_PATHS: u32 = 3;

/// Revisions that Argo CD has found while the app was held.
#[derive(Debug)]
pub struct Want {
    pub revisions: Vec<String>,
    pub commits: Commits,
    /// When the status first had them.
    pub seen: Tick,
    /// When the last refresh was asked for that found them to be the newest.
    pub confirmed: Tick,
    /// Argo CD has tried to sync them, so they have passed its guards, such as `allowEmpty`.
    pub is_vetted: bool,
    /// The app had nothing to apply at these revisions, so it has no change of its own.
    pub is_drift: bool,
    differing: Box<[u64]>,
}

impl Want {
    /// Whether a refresh of another app, which found these commits, began after the revisions were
    /// the newest.
    pub fn is_taken_in_by(&self, refreshed: Refreshed, found: &Commits) -> bool {
        // Another commit of the branch is likely an older one if the app had it before they were
        // seen, or if they were still the newest afterwards.
        let seems_older = refreshed.moved < self.seen || self.confirmed > refreshed.ended;
        let is_behind = seems_older && found.disagree(&self.commits);
        refreshed.asked > self.seen && (!is_behind || refreshed.previous_ended > self.seen)
    }
}

#[derive(Default)]
pub struct Demand {
    pub is_held: bool,
    /// The oldest first. While a held app's status is up to date, the last is the present one.
    pub wants: Vec<Want>,
    /// When the last refresh was asked for that ended in a refusal.
    pub rechecked: Tick,
    /// No refresh from before this counts, since the app was syncing or had something in its way.
    pub unblocked: Tick,
    /// How many more refreshes must show that Argo CD wants no sync, before that is believed.
    doubts: u32,
    /// Whether the last refresh has shown that.
    pub has_declined: bool,
    /// When a refusal last appeared.
    refused: Tick,
    /// It has had nothing to apply with its present spec and revisions.
    was_synced: bool,
}

/// One watch event, with what `Refreshes` made of it.
pub struct Event<'a> {
    pub now: Tick,
    /// `None` if the app is new to the watch.
    pub old: Option<&'a LiveApp>,
    pub new: &'a LiveApp,
    pub refreshes: &'a Refreshes,
    pub has_new_spec: bool,
    pub has_moved: bool,
    pub answer: Option<Answer>,
}

impl Demand {
    pub fn update(&mut self, event: &Event) {
        let app = event.new;
        let is_current = app.why_status_is_stale().is_none();
        let prunes = |app: &LiveApp| app.spec.sync_policy.prunes();
        let starts_pruning = event.old.is_some_and(|old| !prunes(old) && prunes(app));
        if event.has_new_spec || event.has_moved || starts_pruning {
            self.was_synced = false;
        }
        if !app.may_auto_sync() {
            *self = Self {
                unblocked: event.now + 1,
                doubts: doubts(app),
                ..Self::default()
            };
            return;
        }
        if is_current && app.has_nothing_to_apply() {
            *self = Self {
                unblocked: self.unblocked,
                was_synced: true,
                ..Self::default()
            };
            return;
        }
        // A refusal may have come and gone before the watch began. And after a failed render, some
        // releases pass over the next commit.
        if event.old.is_none() || app.status.is_unknown() {
            self.doubts = self.doubts.max(doubts(app));
            self.has_declined = false;
        }
        let is_marked = |app: &LiveApp| app.condition_type(ConditionType::Wait).is_some();
        self.is_held |= app.is_refused() || (is_marked(app) && !event.old.is_some_and(is_marked));
        if event.has_new_spec || !is_current {
            self.wants.clear();
            self.rechecked = 0;
        }
        if !is_current {
            return;
        }
        if event.refreshes.is_left_rewound {
            self.rechecked = 0;
        } else if self.is_held && !event.refreshes.is_rewound() {
            self.note_revisions(event);
        }
        if app.is_refused() && event.old.is_some_and(|old| !old.is_refused()) {
            self.refused = event.now;
            self.has_declined = false;
            if let Some(newest) = self.wants.last_mut() {
                newest.is_vetted = true;
            }
        }
        if let Some(answer) = event.answer {
            self.note_answer(answer, app);
        }
    }

    /// Whether Argo CD has tried to sync the app since then, and has not thought better of it.
    pub fn was_refused_since(&self, since: Tick) -> bool {
        self.refused >= since && !self.has_declined
    }

    /// Whether the app has a commit that Argo CD may have taken for applied.
    pub fn is_in_doubt(&self, app: &LiveApp) -> bool {
        self.doubts > 0
            && app.may_auto_sync()
            && app.status.is_out_of_sync()
            && !app.has_nothing_to_apply()
            && app.why_status_is_stale().is_none()
            && unattempted_since(app).is_some()
    }

    fn note_revisions(&mut self, event: &Event) {
        let (app, commits) = (event.new, &event.refreshes.commits);
        if self.wants.last().is_some_and(|it| it.commits == *commits) {
            return;
        }
        // An object that no longer differs shows that its change was reverted.
        let still_differs = |id: &u64| app.differing.binary_search(id).is_ok();
        self.wants
            .retain(|want| want.is_vetted && want.differing.iter().all(still_differs));
        if self.wants.len() == MOST_WANTS {
            thin_out(&mut self.wants);
        }
        self.wants.push(Want {
            revisions: app.revisions().to_vec(),
            commits: commits.clone(),
            seen: event.now,
            confirmed: 0,
            is_vetted: false,
            is_drift: self.was_synced,
            differing: app.differing.clone(),
        });
    }

    fn note_answer(&mut self, answer: Answer, app: &LiveApp) {
        if self.refused > answer.asked {
            self.rechecked = self.rechecked.max(answer.asked);
            // Several comparisons may have run, each of which found the newest revision of its time.
            let count = self.wants.len();
            for (position, want) in self.wants.iter_mut().enumerate() {
                if position + 1 == count || want.seen > answer.asked {
                    want.confirmed = want.confirmed.max(answer.asked);
                }
            }
        } else if answer.is_conclusive && self.is_held && !self.has_declined {
            // A repeated refresh has read the refusal in the status, and doesn't write it again.
            self.has_declined = true;
            self.rechecked = 0;
        } else if answer.is_conclusive {
            // When a deny window ends, Argo CD won't come back to such a commit by itself.
            self.doubts = match self.is_held && app.has_generate_paths() {
                true => u32::MAX,
                false => self.doubts.saturating_sub(1),
            };
            self.has_declined = true;
            self.is_held = false;
            self.wants.clear();
            self.rechecked = 0;
        }
    }
}

fn doubts(app: &LiveApp) -> u32 {
    if app.has_generate_paths() {
        DOUBTS_WITH_PATHS
    } else {
        1
    }
}

/// Drops every other entry of a history. Unlike dropping the oldest, that leaves something of any
/// age, however fast new entries come.
pub fn thin_out<T>(history: &mut Vec<T>) {
    let mut is_kept = false;
    history.retain(|_| {
        is_kept = !is_kept;
        is_kept
    });
}

//! What is known of how new an app's status is: its revisions, and the refreshes that led to them.
//!
//! Argo CD's cache can fall back to an older version of an app, which still asks for a refresh that
//! has ended. That refresh is then repeated, and ends any request that was made meanwhile, without
//! having seen what came with it. So an answer that is surprising is believed only the second time.

use super::clock::Tick;
use crate::cluster::commits::Commits;
use crate::cluster::live_app::LiveApp;

/// One rewinding can fail for an outage of git.
const MOST_FAILED_REWINDS: u8 = 2;

/// The revisions to put back into the status so that Argo CD looks at the pending commits again.
///
/// With `manifest-generate-paths`, most releases ask only whether the paths have changed since the
/// revision in the status. From the second comparison on the answer is no, and they take the commit
/// for applied. With the revision of the last sync there, they ask the right question.
pub fn rewound_revisions(app: &LiveApp) -> Option<&[String]> {
    unattempted_since(app).filter(|_| app.has_generate_paths())
}

/// The revisions of the last sync, if the app has moved on from them.
pub fn unattempted_since(app: &LiveApp) -> Option<&[String]> {
    let attempted = app.status.operation()?.revisions().of(&app.spec);
    let is_known = !attempted.is_empty() && attempted.iter().all(|it| !it.is_empty());
    (is_known && attempted != app.revisions()).then_some(attempted)
}

/// The last refresh of an app that has ended, and when its commits last changed.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Refreshed {
    pub asked: Tick,
    pub ended: Tick,
    /// When the one before it ended. Even a repeated refresh began after that.
    pub previous_ended: Tick,
    pub moved: Tick,
}

pub struct Refreshes {
    /// The commits that Argo CD last found.
    pub commits: Commits,
    pub refreshed: Refreshed,
    request: Option<Request>,
    /// A refresh has ended and left the revisions that a recheck put back. It takes another to show
    /// whether they are the newest.
    pub is_left_rewound: bool,
    /// How many rewindings since its last sync made the comparison fail. Git may no longer have those
    /// revisions, after a forced push or a move to another repository.
    failed_rewinds: u8,
}

/// What a recheck changes in the status, so that Argo CD doesn't take a held commit for applied.
#[derive(Debug, PartialEq)]
pub enum Reset<'a> {
    /// Put these [`rewound_revisions`] back.
    Revisions(&'a [String]),
    /// Remove the record of the last sync. That always works, but people want to see that record.
    LastSync,
}

/// A refresh that was seen to be asked for, by anyone, and has not ended.
struct Request {
    at: Tick,
    is_conclusive: bool,
    /// The status has the revisions of [`rewound_revisions`], which Argo CD has not found.
    is_rewound: bool,
    /// When a comparison last ended and left the request standing.
    compared: Option<Tick>,
}

/// A refresh has ended.
#[derive(Clone, Copy)]
pub struct Answer {
    pub asked: Tick,
    /// If Argo CD wants a sync, this refresh has added a refusal to the status.
    pub is_conclusive: bool,
}

/// What one event says about the comparisons of an app.
pub struct Progress {
    /// Argo CD has found other revisions.
    pub has_moved: bool,
    pub answer: Option<Answer>,
}

impl Refreshes {
    pub fn new(app: &LiveApp) -> Self {
        Self {
            commits: Commits::new(app, app.revisions()),
            refreshed: Refreshed::default(),
            request: None,
            is_left_rewound: false,
            failed_rewinds: 0,
        }
    }

    pub fn reset<'a>(&self, app: &'a LiveApp) -> Option<Reset<'a>> {
        // It has to be compared as it is, to show whether a rewinding is what makes it fail.
        let revisions = rewound_revisions(app).filter(|_| !app.status.is_unknown())?;
        if self.failed_rewinds >= MOST_FAILED_REWINDS || revisions.len() != app.revisions().len() {
            return Some(Reset::LastSync);
        }
        Some(Reset::Revisions(revisions))
    }

    pub fn has_rewind_failed(&self) -> bool {
        self.failed_rewinds > 0
    }

    /// Whether the status has the revisions that a recheck put back, and not those that Argo CD found.
    pub fn is_rewound(&self) -> bool {
        self.request.as_ref().is_some_and(|it| it.is_rewound)
    }

    pub fn update(&mut self, old: &LiveApp, new: &LiveApp, now: Tick) -> Progress {
        let has_other_revisions = old.revisions() != new.revisions();
        if new.operation.is_some() {
            self.failed_rewinds = 0;
        } else if self.is_rewound() && new.status.is_unknown() && !old.status.is_unknown() {
            self.failed_rewinds = self.failed_rewinds.saturating_add(1);
        }
        self.is_left_rewound &= !has_other_revisions;
        let mut answer = None;
        if !new.is_refreshing() && self.is_rewound() && !has_other_revisions {
            self.request = None;
            self.refreshed = Refreshed::default();
            self.is_left_rewound = true;
        } else if !new.is_refreshing() {
            answer = self.request.take().map(|request| Answer {
                asked: request.at,
                is_conclusive: request.is_conclusive,
            });
        } else if !old.is_refreshing() {
            let sees_commits = has_other_revisions || rewound_revisions(new).is_none();
            self.request = Some(Request {
                at: now,
                is_conclusive: sees_commits && !new.is_refused(),
                is_rewound: has_other_revisions,
                compared: None,
            });
        } else if has_other_revisions {
            answer = self.note_comparison(now);
        }
        if let Some(answer) = answer {
            self.is_left_rewound = false;
            self.refreshed = Refreshed {
                asked: self.refreshed.asked.max(answer.asked),
                ended: now,
                previous_ended: self.refreshed.ended,
                moved: self.refreshed.moved,
            };
        }
        let mut has_moved = false;
        if !self.is_rewound() {
            let commits = Commits::new(new, new.revisions());
            has_moved = commits != self.commits;
            if has_moved {
                self.commits = commits;
                self.refreshed.moved = now;
            }
        }
        Progress { has_moved, answer }
    }

    /// Releases after 3.5 leave the request standing if it was made again meanwhile, so under steady
    /// webhooks it never goes. But an app's comparisons run one by one, and so one that ends began
    /// after the one before had ended.
    fn note_comparison(&mut self, now: Tick) -> Option<Answer> {
        // A request that is older than the watch counts from here.
        let request = self.request.get_or_insert(Request {
            at: 0,
            is_conclusive: false,
            is_rewound: false,
            compared: None,
        });
        request.is_rewound = false;
        request.compared.replace(now).map(|asked| Answer {
            asked,
            is_conclusive: false,
        })
    }
}

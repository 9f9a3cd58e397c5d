//! What a held app's notice in Argo CD's UI says, and whether it may have one.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::chain::chain;
use super::record::Record;
use super::store::Store;
use crate::cluster::conditions::{ConditionType, WaitReason};
use crate::cluster::live_app::LiveApp;
use crate::cluster::notice::Annotation;
use crate::finding::{ObjectKey, words};

/// How many held apps in a row a notice names. A tile's tooltip ends after 200 characters.
const MOST_NAMED: usize = 3;
/// For how long no notice is written after one was stripped. The set may be changed to keep them.
const RESPITE: Duration = Duration::from_secs(3600);

/// What a write does to an app's notice.
#[derive(Debug, PartialEq, Eq)]
pub enum NoticeChange {
    Show(String),
    /// Take away what we wrote, and nothing else.
    Remove,
}

/// The sets, and the apps of no set, from which something has taken our notice away, and when.
#[derive(Default)]
pub struct Stripped(HashMap<ObjectKey, Instant>);

impl Stripped {
    /// We remove a notice only along with its wait, so if the wait is still there, another has.
    pub fn observe(&mut self, old: &LiveApp, new: &LiveApp, now: Instant) {
        let is_waiting = new.condition_type(ConditionType::Wait).is_some();
        if old.notice.content.is_ours() && new.notice.content == Annotation::Absent && is_waiting {
            self.0.retain(|_, time| now < *time + RESPITE);
            self.0.insert(owner(new), now);
        }
    }

    fn is_recent(&self, app: &LiveApp, now: Instant) -> bool {
        let time = self.0.get(&owner(app));
        time.is_some_and(|&time| now < time + RESPITE)
    }
}

/// A set treats all its apps alike, and each change of an annotation makes it run its generators.
fn owner(app: &LiveApp) -> ObjectKey {
    match app.set_name() {
        Some(set) => ObjectKey {
            name: set.to_owned(),
            ..app.key().to_set_key()
        },
        None => app.key().to_object_key(),
    }
}

/// `is_waiting` is what this decision has found. The text follows the waits that are shown already.
pub fn change(
    store: &Store,
    record: &Record,
    is_waiting: bool,
    now: Instant,
) -> Option<NoticeChange> {
    let notice = &record.app.notice;
    if !is_waiting || notice.content == Annotation::Theirs {
        let has_ours = notice.content.is_ours() || notice.icon.is_ours();
        return has_ours.then_some(NoticeChange::Remove);
    }
    if notice.content == Annotation::Absent && store.stripped.is_recent(&record.app, now) {
        return None;
    }
    let text = text(store, record)?;
    let is_shown = matches!(&notice.content, Annotation::Ours(shown) if *shown == text);
    (!is_shown).then_some(NoticeChange::Show(text))
}

/// `Waits for api, which waits for db, which is Progressing`
fn text(store: &Store, record: &Record) -> Option<String> {
    use WaitReason::{DependencyNotReady, DependentRemains, ParentNotReady};
    let follows = |reason| [DependencyNotReady, ParentNotReady, DependentRemains].contains(&reason);
    let chain = chain(store, record, follows);
    let pairs = chain.windows(2);
    let between: Vec<&Record> = pairs
        .take_while(|pair| passes_on(pair[0], pair[1]))
        .map(|pair| pair[1])
        .collect();
    let name = |other: &Record| other.app.key().seen_from(record.app.key());
    let Some(&last) = between.last() else {
        return own_wait(record);
    };
    let mut text = "Waits for ".to_owned();
    if between.len() <= MOST_NAMED {
        let names: Vec<String> = between.iter().map(|it| name(it)).collect();
        text += &names.join(", which waits for ");
    } else {
        let others = words::count(between.len() - 2, "more app");
        let (first, last) = (name(between[0]), name(last));
        text += &format!("{first}, and through {others} for {last}");
    }
    let cause = own_wait(last)?;
    Some(match cause.strip_prefix("Waits ") {
        Some(rest) => format!("{text}, which waits {rest}"),
        None => format!("{text}: {cause}"),
    })
}

/// Whether the awaited app's own wait is the cause of the waiter's. A deletion doesn't wait for a sync.
fn passes_on(waiter: &Record, awaited: &Record) -> bool {
    awaited.shown_wait.is_some()
        && (awaited.app.is_being_deleted() || !waiter.app.is_being_deleted())
}

/// The wait for an error points to another condition, which a notice has to spell out.
fn own_wait(record: &Record) -> Option<String> {
    let is_for_error = record.shown_wait.as_ref()?.reason == WaitReason::BadDeclaration;
    match record.app.condition_type(ConditionType::Error) {
        Some(error) if is_for_error => {
            Some(format!("Waits until this is mended: {}", error.message))
        }
        _ => Some(
            record
                .app
                .condition_type(ConditionType::Wait)?
                .message
                .clone(),
        ),
    }
}

//! What a held app's notice in Argo CD's UI says, and whether it may have one.

use std::time::Instant;

use super::chain::chain;
use super::record::Record;
use super::store::Store;
use crate::cluster::conditions::{ConditionType, WaitReason};
use crate::cluster::notice::Annotation;
use crate::finding::words;

/// How many held apps in a row a notice names. A tile's tooltip ends after 200 characters.
const MOST_NAMED: usize = 3;

/// What a write does to an app's notice.
#[derive(Debug, PartialEq, Eq)]
pub enum NoticeChange {
    Show(String),
    /// Take away what we wrote, and nothing else.
    Remove,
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
            Some(format!("Waits until this is fixed: {}", error.message))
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

//! The chain of waits that the apps show, from a held app toward its cause.

use super::record::Record;
use super::store::Store;
use crate::cluster::conditions::WaitReason;

/// How many waits in a row are followed.
const LONGEST_CHAIN: usize = 100;

/// An app, the one that it shows that it waits for, and so on, as long as `follows` takes the reason
/// of each wait. While conditions lag they may form a loop, so it ends before an app comes again.
pub fn chain<'a>(
    store: &'a Store,
    waiter: &'a Record,
    follows: impl Fn(WaitReason) -> bool,
) -> Vec<&'a Record> {
    let awaited = |record: &Record| {
        let wait = record.shown_wait.as_ref().filter(|it| follows(it.reason))?;
        store.get(&wait.awaited_app()?)
    };
    let mut chain = vec![waiter];
    while chain.len() <= LONGEST_CHAIN
        && let Some(next) = awaited(chain[chain.len() - 1])
        && !chain.iter().any(|known| std::ptr::eq(*known, next))
    {
        chain.push(next);
    }
    chain
}

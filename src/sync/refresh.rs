//! Has Argo CD compare apps with their newest revisions, a few at a time.

use std::collections::HashMap;
use std::time::Duration;

use super::entry::{Entry, Fault, Outcome, Stage};
use super::scope::Entries;
use super::world::World;
use crate::app_deps::Visit;
use crate::argocd::application::AppKey;
use crate::cluster::commits::Commits;
use crate::cluster::live_app::LiveApp;
use crate::limits;

/// As many as Argo CD's controller compares at once by default. More would only be queued there.
const CONCURRENT_REFRESHES: usize = 20;
/// Argo CD can miss a write, and its stream can lose an event. Another write mends both.
pub const SILENCE: Duration = Duration::from_secs(30);
/// Under steady commits, a long chain of apps would otherwise be refreshed once for each link.
const MOST_ROUNDS: usize = 10;

/// Takes note of the refreshes that have ended, and returns the apps to ask for one.
pub fn advance(entries: &mut Entries, world: &World) -> Vec<AppKey> {
    for (key, entry) in entries.iter_mut() {
        match world.app(key) {
            Some(app) => observe(entry, app, world),
            None => entry.refresh = None,
        }
    }
    let refreshes = entries.values().filter_map(|entry| entry.refresh.as_ref());
    let mut under_way = refreshes.filter(|it| it.since.is_some()).count();
    let mut to_ask = Vec::new();
    for (key, entry) in entries {
        let (Some(refresh), Some(app)) = (&mut entry.refresh, world.app(key)) else {
            continue;
        };
        if refresh.since.is_none() && under_way < CONCURRENT_REFRESHES {
            (refresh.since, refresh.reminder) = (Some(world.now), Some(world.now + SILENCE));
            under_way += 1;
        }
        // One that is under way may have begun before the user's last push, so it doesn't count.
        let is_first = !refresh.is_asked && !app.is_refreshing();
        if refresh
            .reminder
            .is_some_and(|due| is_first || due <= world.now)
        {
            (refresh.is_asked, refresh.reminder) = (true, Some(world.now + SILENCE));
            to_ask.push(key.clone());
        }
    }
    to_ask
}

fn observe(entry: &mut Entry, app: &LiveApp, world: &World) {
    if entry.seen.0 != app.version() {
        entry.seen = (app.version(), world.now);
    }
    let is_active =
        matches!(entry.stage, Stage::Syncing | Stage::Settling) || entry.is_rolling_out();
    let is_behind = app.version() < entry.least_version;
    let is_awaited = !entry.has_ended() && (is_active || is_behind || !app.is_compared());
    if is_awaited && world.now >= entry.seen.1.max(entry.since) + SILENCE {
        entry.seen.1 = world.now;
        entry.want_refresh();
    }

    let Some(refresh) = &entry.refresh else {
        return;
    };
    let is_pointless = app.skips_reconcile() || app.is_being_deleted() || entry.has_ended();
    if is_pointless || (refresh.is_answered && !is_behind && !app.is_refreshing()) {
        entry.refreshed = refresh.since.or(Some(world.now));
        entry.refresh = None;
    } else if refresh
        .since
        .is_some_and(|since| world.now >= since + limits::REFRESH_TIME)
    {
        entry.refresh = None;
        if !is_active {
            entry.move_to(
                Stage::Ended(Outcome::Failed(Fault::NotRefreshed)),
                world.now,
            );
        }
    }
}

/// A push between two refreshes can leave a dependency at an older commit than its dependent. So one
/// that is at another commit of the same branch is refreshed again, after the dependent.
pub fn catch_up_dependencies(entries: &mut Entries, world: &World) {
    let apps: Vec<&LiveApp> = entries.keys().filter_map(|key| world.app(key)).collect();
    let commits: HashMap<&AppKey, (Commits, usize)> = apps
        .iter()
        .map(|app| {
            (
                app.key(),
                (Commits::new(app, app.revisions()), entries[app.key()].round),
            )
        })
        .collect();
    for app in apps {
        let (own, round) = &commits[app.key()];
        world.walk_dependencies(app, |dependency| {
            if let Some((theirs, their_round)) = commits.get(dependency.key())
                && let Some(entry) = entries.get_mut(dependency.key())
                && own.disagree(theirs)
                && their_round <= round
                && *round < MOST_ROUNDS
            {
                entry.round = entry.round.max(round + 1);
                entry.want_refresh();
            }
            Visit::Through
        });
    }
}

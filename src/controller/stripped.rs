//! Where a notice doesn't last, so that the controller never fights an ApplicationSet over one.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::argocd::application::AppKey;
use crate::cluster::conditions::ConditionType;
use crate::cluster::live_app::LiveApp;
use crate::cluster::notice::Annotation;
use crate::finding::ObjectKey;

/// For how long no notice is written after one was stripped. The set may be changed to keep them.
const RESPITE: Duration = Duration::from_secs(3600);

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

    pub fn is_recent(&self, app: &LiveApp, now: Instant) -> bool {
        let time = self.0.get(&owner(app));
        time.is_some_and(|&time| now < time + RESPITE)
    }
}

/// A set treats all its apps alike, and each change of an annotation makes it run its generators.
fn owner(app: &LiveApp) -> ObjectKey {
    match app.set_name() {
        Some(set) => AppKey::new(&app.key().namespace, set).to_set_key(),
        None => app.key().to_object_key(),
    }
}

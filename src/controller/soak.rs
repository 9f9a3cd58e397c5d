//! `soak`: whether a dependency's last change bears on an app. It goes by the times in the status,
//! which outlast a restart.

use std::time::Duration;

use crate::argocd::application::Timestamp;
use crate::cluster::commits::Commits;
use crate::cluster::conditions::Clean;
use crate::cluster::live_app::{LiveApp, USERNAME};

/// The last moment at which an app had no change of its own to apply, if a controller saw that.
#[derive(Default)]
pub struct LastClean(pub Option<Clean>);

impl LastClean {
    pub fn update(&mut self, app: &LiveApp, has_new_spec: bool) {
        let is_current = app.operation.is_none() && app.why_status_is_stale().is_none();
        if is_current && app.has_nothing_to_apply() {
            self.0 = Some(Clean {
                revisions: app.revisions().to_vec(),
                time: app.status.reconciled_at.clone(),
            });
        } else if self.0.is_none() {
            self.0 = app.wait_state().and_then(|state| state.last_clean);
        }
        if let Some(clean) = self.0.as_mut().filter(|_| has_new_spec) {
            clean.revisions.clear();
        }
    }

    /// Whether the app has been clean since a dependency's last change, so that what it has to apply
    /// now came in a later one. Nothing ties a commit on another branch to that change, nor a new
    /// spec, so for those it takes until the dependency could have soaked.
    pub fn is_after_change_of(&self, app: &LiveApp, dependency: &LiveApp, soak: Duration) -> bool {
        let Some(clean) = self.0.clone().or_else(|| at_last_sync(app)) else {
            return false;
        };
        let own = Commits::new(app, &clean.revisions);
        let last = dependency.status.operation();
        let revisions = last.map_or(&[][..], |it| it.revisions().of(&dependency.spec));
        let changed = Commits::new(dependency, revisions);
        let margin = match !clean.revisions.is_empty() && changed.share_branch(&own) {
            true => Duration::ZERO,
            false => soak,
        };
        let end = dependency.status.last_sync_end();
        dependency.operation.is_none()
            && (changed.are_among(&own) || clean.time.time() > end.map(|it| it + margin))
    }
}

/// What the status alone tells. Only a sync that the controller started is known to have had the
/// newest commit of its time.
fn at_last_sync(app: &LiveApp) -> Option<Clean> {
    let last = app.status.operation().filter(|it| it.is_of_everything())?;
    let revisions = last
        .has_sources_of(&app.spec)
        .then(|| last.revisions().of(&app.spec));
    Some(Clean {
        revisions: revisions.unwrap_or_default().to_vec(),
        time: match last.operation.initiated_by.username == USERNAME {
            true => last.started_at.clone(),
            false => Timestamp::default(),
        },
    })
}

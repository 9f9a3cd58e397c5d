//! How Argo CD updates, prunes and deletes an object, by its own options and its Application's.

use super::phase::{SYNC_OPTIONS, SyncOption, comma_list, has_sync_option};
use crate::k8s::kind::CRD;
use crate::k8s::manifest::Object;

const HELM_RESOURCE_POLICY: &str = "helm.sh/resource-policy";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Apply {
    #[default]
    ClientSide,
    ServerSide,
    Replace,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Handling {
    pub apply: Apply,
    /// Argo CD deletes the object and creates it again if the API server refuses an update.
    pub is_forced: bool,
    pub is_never_pruned: bool,
    pub is_pruned_last: bool,
    /// The user has asked for it to stay when its app is deleted.
    pub is_never_deleted: bool,
    /// Its manifest lists finalizers. A controller may add others.
    pub has_finalizers: bool,
}

impl Handling {
    /// `app_options` are the sync options of the Application, as far as they are known.
    pub fn of(object: &Object, app_options: &[String]) -> Self {
        let has = |option: SyncOption| {
            has_sync_option(object, option) || app_options.iter().any(|own| own == option.text())
        };
        // For these two, any value on the object takes the place of the Application's.
        let has_unless_overridden = |option: SyncOption| {
            let prefix = option.text().trim_end_matches("false");
            let own = comma_list(object, SYNC_OPTIONS).find(|it| it.starts_with(prefix));
            own.map_or_else(|| has(option), |own| own == option.text())
        };
        let is_server_side = has(SyncOption::ServerSideApply)
            && !has_sync_option(object, SyncOption::NoServerSideApply);
        let apply = if has(SyncOption::Replace) {
            Apply::Replace
        } else if is_server_side {
            Apply::ServerSide
        } else {
            Apply::ClientSide
        };
        Self {
            apply,
            is_forced: has(SyncOption::Force),
            is_never_pruned: has_unless_overridden(SyncOption::NoPrune),
            is_pruned_last: has(SyncOption::PruneLast),
            is_never_deleted: has_unless_overridden(SyncOption::NoDelete)
                || comma_list(object, HELM_RESOURCE_POLICY).any(|policy| policy == "keep"),
            has_finalizers: !object.metadata().all("finalizers").is_empty(),
        }
    }

    /// Whether the deletion of an app with the resources finalizer takes the object along. Argo CD
    /// always leaves a CRD.
    pub fn goes_with_app(self, group: &str, kind: &str) -> bool {
        !self.is_never_deleted && !CRD.matches(group, kind)
    }
}

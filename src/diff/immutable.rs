//! Updates that the API server will refuse.

use super::objects::{Action, Change};
use crate::app::{App, Resource};
use crate::argocd::SyncOption;
use crate::finding::{Code, Finding};
use crate::k8s::well_known::JOB;

const IMMUTABLE_FIELDS: [&str; 3] = ["spec.template", "spec.selector", "spec.completionMode"];

/// A warning for each Job whose change will fail the sync. `app` is the new side, as written.
pub fn immutable_jobs(app: &App, changes: &[Change]) -> Vec<Finding> {
    let mut changed_jobs = Vec::new();
    for change in changes {
        if change.action == Action::Update
            && change.object.key.is(&JOB)
            && let Some(field) = change.fields.iter().find(|field| is_immutable(field))
        {
            changed_jobs.push((&change.object.key, field));
        }
    }
    if changed_jobs.is_empty() {
        return Vec::new();
    }

    let ids = app.ids_by_live_key();
    let mut findings = Vec::new();
    for (key, field) in changed_jobs {
        if let Some(job) = ids.get(key).map(|&id| &app[id])
            && is_patched(app, job)
        {
            findings.push(refused(job, field));
        }
    }
    findings
}

fn is_immutable(field: &str) -> bool {
    IMMUTABLE_FIELDS
        .iter()
        .filter_map(|prefix| field.strip_prefix(prefix))
        .any(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// `Force=true` deletes the Job if it must, and `Replace=true` without it has its own warning.
/// Parts of a suspended Job's template may change.
fn is_patched(app: &App, job: &Resource) -> bool {
    let suspend = job.object.root().at("spec.suspend");
    suspend.and_then(|value| value.as_bool()) != Some(true)
        && !app.has_sync_option(job, SyncOption::Force)
        && !app.has_sync_option(job, SyncOption::Replace)
}

fn refused(job: &Resource, field: &str) -> Finding {
    let message = format!(
        "{} changes in `{field}`, so the sync fails while the old Job exists",
        job.label
    );
    Finding::warning(Code::ImmutableJob, message)
        .at(job.object.span())
        .note("the API server refuses to change what a Job runs")
        .help("give it `argocd-dag/rerun-on: change`, which names it anew for each change")
        .help("or write `Force=true,Replace=true` in its sync options to run it on every sync")
        .about(job.key(), None)
}

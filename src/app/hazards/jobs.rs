//! Jobs that a second sync can't update.

use crate::app::model::App;
use crate::argocd::{SYNC_OPTIONS, SyncOption};
use crate::finding::{Code, Finding};
use crate::k8s::well_known::JOB;

pub fn report_immutable_jobs(app: &App, findings: &mut Vec<Finding>) {
    for job in app.catalog.of_kind(&JOB).map(|id| &app[id]) {
        // A hook is deleted first, and a nameless Job is created anew each time.
        let is_updated = !job.is_hook && job.is_applied() && job.object.name().is_some();
        // With a selector of its own, a replacement can equal the live Job.
        let has_selector = job.object.root().at("spec.selector").is_some();
        if !is_updated
            || has_selector
            || !app.has_sync_option(job, SyncOption::Replace)
            || app.has_sync_option(job, SyncOption::Force)
        {
            continue;
        }
        let message = format!(
            "{} has `Replace=true` without `Force=true`, so every sync after the first fails",
            job.label
        );
        let entry = job.object.annotation_entry(SYNC_OPTIONS);
        let finding = Finding::warning(Code::ImmutableJob, message)
            .at(entry.map_or_else(|| job.object.span(), |entry| entry.span()))
            .note("the API server refuses to replace a Job, even with the same one")
            .help("write `Force=true,Replace=true` to run it on every sync")
            .help("or remove `Replace=true` and give it `argocd-dag/rerun-on: change`");
        findings.push(finding.about(job.key(), None));
    }
}

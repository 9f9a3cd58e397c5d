//! What the migration of all apps comes to.

use super::summary::{outcome, sentence};
use crate::finding::words::{count, some_of};
use crate::migrate::apps::{Migration, Obstacle, Summary};
use crate::report::apps::figure;
use crate::report::plan::report::Note;
use crate::report::plan::text;

const APPS_NAMED: usize = 4;

pub fn write(migration: &Migration, is_written: bool) -> String {
    let summary = &migration.summary;
    let mut notes = lists(summary);
    let Some(after) = &migration.after else {
        let nothing = if summary.by_hand.is_empty() {
            "migrate"
        } else {
            "edit in place"
        };
        notes.insert(0, sentence(&format!("Nothing to {nothing}.")));
        notes.extend(remarks(summary));
        return text::notes(&notes).trim_end().to_owned() + "\n";
    };
    notes.push(sentence(&format!(
        "Dependencies: {} with evidence, on {}.",
        summary.written,
        count(summary.edited, "manifest")
    )));
    notes.extend(remarks(summary));
    let figures = [("Before", &migration.before), ("After", after)]
        .map(|(name, all)| figure(name, &all.schedule.as_it_is));
    format!(
        "{}{}\nOnly `argocd-dag controller` holds an app until its dependencies are ready.\n{}\n",
        text::notes(&notes),
        text::figures(&figures),
        outcome(migration.changes.len(), is_written)
    )
}

fn lists(summary: &Summary) -> Vec<Note> {
    let mut notes = Vec::new();
    if !summary.by_hand.is_empty() {
        let mut items = Vec::new();
        for one in &summary.by_hand {
            items.push(format!("{}, in {}", one.title, one.file));
            items.push(format!("  argocd-dag/depends-on: {}", one.value));
        }
        let sentence = "These can't be edited in place or have no automated sync, and the \
                        controller reads no settings file. Add the annotation by hand:";
        let sentence = sentence.to_owned();
        notes.push(Note { sentence, items });
    }
    for (&obstacle, apps) in &summary.left_out {
        let mut items = Vec::new();
        for (app, needed) in apps {
            items.push(format!(
                "{app} needs {}",
                some_of(needed.iter(), needed.len())
            ));
        }
        let sentence = format!("Left out, {}:", why(obstacle));
        notes.push(Note { sentence, items });
    }
    notes
}

fn why(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::Loop => "since each would close a loop of needs, waves or dependencies",
        Obstacle::SomeMembers => {
            "since only some apps of the set need them; `argocd-dag/infer-apps: \"true\"` in its \
             template covers each app's CRDs and Namespaces"
        }
        Obstacle::UnknownMembers => "since the set has more apps than could be found",
        Obstacle::Unseen => "since the two are not Applications of one namespace of one Argo CD",
        Obstacle::RollingSync => "since the controller doesn't hold the syncs of `RollingSync`",
        Obstacle::OptedOut => "because of `argocd-dag/hold: \"false\"`",
    }
}

fn remarks(summary: &Summary) -> Vec<Note> {
    let mut remarks = Vec::new();
    if !summary.manual.is_empty() {
        remarks.push(format!(
            "The controller holds only automated syncs, so set `spec.syncPolicy.automated` for {}.",
            some_of(summary.manual.iter(), APPS_NAMED)
        ));
    }
    if summary.may_need_warn {
        let remark = "If the plugin renders the root, set `missing-refs: warn` there: its \
                      Applications now name others that it doesn't hold.";
        remarks.push(remark.to_owned());
    }
    if summary.unread > 0 {
        remarks.push(format!(
            "{} could not be read in full, and may need more; `check --all-apps` says why.",
            count(summary.unread, "app")
        ));
    }
    if summary.errors > 0 {
        let errors = count(summary.errors, "error");
        remarks.push(format!(
            "`check --all-apps` shows {errors}, which may hide needs."
        ));
    } else if summary.may_lack_apps && summary.unread == 0 {
        remarks.push("Some apps could not be found; `check --all-apps` says why.".to_owned());
    }
    remarks.iter().map(|remark| sentence(remark)).collect()
}

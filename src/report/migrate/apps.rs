//! What the migration of all apps comes to.

use super::summary::{outcome, sentence};
use crate::finding::words::{count, some_of};
use crate::migrate::apps::{FileSummary, Migration, Obstacle, Summary};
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
    let places = match summary.file {
        Some(_) => format!("under {} of the file", count(summary.edited, "key")),
        None => format!("on {}", count(summary.edited, "manifest")),
    };
    let written = summary.written;
    notes.push(sentence(&format!(
        "Dependencies: {written} with evidence, {places}."
    )));
    notes.extend(remarks(summary));
    let figures = [("Before", &migration.before), ("After", after)]
        .map(|(name, all)| figure(name, &all.schedule.as_it_is));
    let outcome = sentence(&outcome(migration.changes.len(), is_written));
    let last = [to_install(summary.file.as_ref()), outcome];
    format!(
        "{}{}\n{}\n",
        text::notes(&notes),
        text::figures(&figures),
        text::notes(&last).trim_end()
    )
}

/// What it takes for the declarations to hold anything.
fn to_install(file: Option<&FileSummary>) -> Note {
    let Some(file) = file else {
        return sentence(
            "Only `argocd-dag controller` holds an app until its dependencies are ready.",
        );
    };
    let mut items = vec!["deploy/controller-hold-all; see `argocd-dag docs controller`".to_owned()];
    if !file.is_applied {
        items.push(format!(
            "{}, which an app should apply; until one does, give it to `check` with \
             `--declarations`",
            file.name
        ));
    }
    let sentence = "No app is held until these are installed:".to_owned();
    Note { sentence, items }
}

fn lists(summary: &Summary) -> Vec<Note> {
    let mut notes = Vec::new();
    if !summary.by_hand.is_empty() {
        let mut items = Vec::new();
        for one in &summary.by_hand {
            items.push(format!("{}, in {}", one.title, one.file));
            items.push(format!("  argocd-dag/depends-on: {}", one.value));
        }
        let sentence = "These can't be edited in place or have no automated sync. Run this with \
                        `--declarations FILE`, or add the annotation by hand:";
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
            "since only some apps of the set need them; `--declarations FILE` can name those"
        }
        Obstacle::UnknownMembers => {
            "since the set has more apps than could be found; `--declarations FILE` can name these"
        }
        Obstacle::Unseen => "since the two are not both Applications of the roots' Argo CD",
        Obstacle::OtherNamespace => {
            "since the two are in different namespaces; if the controller runs with \
             `--cross-namespace`, give that here too, with `--declarations FILE`"
        }
        Obstacle::Exempt => {
            "since the app installs the controller or must deliver the fix for an error, so it is \
             not held"
        }
        Obstacle::Removed => "since they were taken out of the file",
        Obstacle::RollingSync => "since the controller doesn't hold the syncs of `RollingSync`",
        Obstacle::OptedOut => "because of `argocd-dag/hold: \"false\"`",
    }
}

fn remarks(summary: &Summary) -> Vec<Note> {
    let mut remarks = Vec::new();
    if summary.hard_needs > 0 {
        let (declared, hard) = (
            summary.declared_needs,
            count(summary.hard_needs, "hard need"),
        );
        remarks.push(format!("Declared: {declared} of {hard}."));
    }
    if !summary.on_loops.is_empty() {
        remarks.push(format!(
            "Until their loops are cut, these are held on updates only, or a first install would \
             hang: {}.",
            some_of(summary.on_loops.iter(), 2 * APPS_NAMED)
        ));
    }
    if summary.soft_needs > 0 {
        let soft = count(summary.soft_needs, "soft need");
        remarks.push(format!(
            "Left out {soft}, because a sync succeeds without such an order."
        ));
    }
    if let Some(file) = summary.file.as_ref().filter(|it| it.relaxed > 0) {
        let apps = count(file.relaxed, "app");
        remarks.push(format!(
            "`hold: changes` now also applies to {apps} with dependencies in annotations."
        ));
    }
    if !summary.manual.is_empty() {
        remarks.push(format!(
            "The controller holds only automated syncs, so set `spec.syncPolicy.automated` for {}, or use `argocd-dag sync`.",
            some_of(summary.manual.iter(), APPS_NAMED)
        ));
    }
    if !summary.rolling.is_empty() {
        remarks.push(format!(
            "The controller doesn't hold the syncs of `RollingSync`, as for {}; `argocd-dag docs controller` \
             says how to move from it.",
            some_of(summary.rolling.iter(), APPS_NAMED)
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

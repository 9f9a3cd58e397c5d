//! What the migration of one app comes to.

use crate::finding::words::{count, some_of};
use crate::migrate::{GivenUp, Migration, Note, Plugin, Summary};
use crate::report::plan::report::{self as plan, Figure};
use crate::report::plan::text;
use crate::view::plan::View;

/// `flags` are the names of the settings that the command line gave.
pub fn write(migration: &Migration, flags: &[&str], is_written: bool) -> String {
    let summary = &migration.summary;
    let mut notes = Vec::new();
    let Some(after) = &migration.after else {
        notes.push(sentence("Nothing to migrate."));
        notes.extend(summary.notes.iter().map(|note| sentence(&words(note))));
        return text::notes(&notes).trim_end().to_owned() + "\n";
    };
    if !summary.given_up.is_empty() {
        notes.push(plan::Note {
            sentence: "These orders are given up, since nothing but the numbers backs them:".into(),
            items: summary.given_up.iter().map(given_up).collect(),
        });
    }
    notes.extend(counts(summary).iter().map(|it| sentence(it)));
    notes.extend(summary.notes.iter().map(|note| sentence(&words(note))));

    let mut figures = Vec::new();
    for (name, outcome) in [("Before", &migration.before), ("After", after)] {
        figures.extend(View::of(outcome).map(|view| Figure::of_schedule(name, view.estimate())));
    }
    let mut last = Vec::from_iter(plugin(summary.plugin).map(sentence));
    if !flags.is_empty() && summary.plugin != Plugin::NotNeeded {
        let names = some_of(flags.iter().map(|name| format!("`{name}`")), flags.len());
        last.push(sentence(&format!(
            "Flags are not saved: the plugin must get the same {names}, from a parameter or the \
             settings file."
        )));
    }
    last.push(sentence(&outcome(migration.changes.len(), is_written)));
    let last = text::notes(&last);
    format!(
        "{}{}\n{}\n",
        text::notes(&notes),
        text::figures(&figures),
        last.trim_end()
    )
}

pub(super) fn sentence(text: &str) -> plan::Note {
    plan::Note {
        sentence: text.to_owned(),
        items: Vec::new(),
    }
}

pub(super) fn outcome(files: usize, is_written: bool) -> String {
    let files = count(files, "file");
    if is_written {
        return format!("Wrote {files}.");
    }
    format!("Nothing is written. `--write` changes {files}.")
}

fn given_up(GivenUp { later, earlier }: &GivenUp) -> String {
    let verb = if later.len() == 1 { "waits" } else { "wait" };
    let [later, earlier] = [later, earlier].map(|labels| some_of(labels.iter(), labels.len()));
    format!("{later} no longer {verb} for {earlier}")
}

fn counts(summary: &Summary) -> Vec<String> {
    let mut numbers = format!("Numbers: {} removed", summary.numbers_removed);
    if summary.numbers_overridden > 0 {
        numbers += &format!(
            ", {} overridden in the settings file",
            summary.numbers_overridden
        );
    }
    if summary.numbers_kept > 0 {
        numbers += &format!(
            ", {} kept, since they can't be edited",
            summary.numbers_kept
        );
    }
    let (backed, assumed) = (summary.backed, summary.assumed);
    let mut dependencies = format!("Dependencies: {backed} with evidence, {assumed} assumed");
    if summary.other_declarations > 0 {
        dependencies += &format!(
            ", and {}",
            count(summary.other_declarations, "other declaration")
        );
    }
    let mut lines = vec![numbers + ".", dependencies + "."];
    if !summary.new_ids.is_empty() {
        lines.push(format!(
            "New ids: {}. Each marks objects that shared a wave, and `depends-on` names it to wait for \
             them all.",
            some_of(summary.new_ids.iter(), 3)
        ));
    }
    if assumed > 0 {
        let advice = "Delete the assumed dependencies that you know are unnecessary; `--only-evidence` \
             leaves them all out.";
        lines.push(advice.to_owned());
    }
    lines
}

fn plugin(plugin: Plugin) -> Option<&'static str> {
    match plugin {
        Plugin::NotNeeded | Plugin::InUse => None,
        Plugin::Unknown => Some(
            "Without the plugin the migrated app has no order. Switch its Application to the \
             plugin in the same commit; `--application FILE` does that.",
        ),
        Plugin::Switched => Some(
            "The Application is switched to the plugin, which must be installed. Without it the \
             app has no order, so apply the Application before Argo CD sees the other files.",
        ),
    }
}

fn words(note: &Note) -> String {
    match note {
        Note::AlreadyReplaced => {
            "The hand-written waves are already ignored, because of `existing-waves: replace`."
                .to_owned()
        }
        Note::FitsTheseValues => "The settings file names what the chart renders with these \
                                  values. Run `check` with each other set of values."
            .to_owned(),
        Note::SharedWith(user) => {
            format!("{user} uses files of this app too, so those are not edited.")
        }
        Note::ClaimJoinsPod { claim, pod } => {
            format!("{claim} joins the wave of {pod}, whose pods still wait until it is bound.")
        }
        Note::MayBeDestination(namespace) => format!(
            "{namespace} gets a dependency, which is an error if it is the app's destination. \
             Give that with `--namespace` or `--application`."
        ),
        Note::OwnApplicationIsEarly(application) => format!(
            "{application} is this app itself, and other objects wait for it, as they did. That \
             can hang a sync: give it the last wave first."
        ),
        Note::MayHoldItself => "If one of the Applications is this app itself, name it with \
                                `--app-name`, or it may move ahead of the others."
            .to_owned(),
        Note::SeenByController => "If `argocd-dag controller` is installed, it also holds these \
                                   Applications on every commit."
            .to_owned(),
        Note::UnmatchedRule { object, rule } => {
            format!("`{rule}` on {object} names nothing in this app, and is left out.")
        }
        Note::KappPlaceholder(object) => format!(
            "kapp only waits for {object} to exist, but Argo CD would apply it. Put \
             `argocd-dag/wait-for` on its users instead."
        ),
    }
}

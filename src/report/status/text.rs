//! The diagnosis for a person on call, and measured durations as a part of the settings file.

use std::collections::BTreeSet;

use super::phrases::{MOST_NAMES, Wording, timestamp, why};
use crate::finding::words;
use crate::status::diagnose::{Cause, Unseen};
use crate::status::takes::Takes;
use crate::view::text::{CYAN, FAINT, GREEN, NORMAL, RED, STRONG, YELLOW, line, paint, printable};
use crate::yaml::quoted;

/// How many causes are told in full, and how many more get a line each.
const MOST_TOLD: usize = 6;
const MOST_LISTED: usize = 20;
/// For how many apps the queued objects are named.
const MOST_QUEUES: usize = 3;
const MOST_UNSEEN: usize = 5;
const LABEL_WIDTH: usize = 8;

pub fn write(wording: &Wording) -> String {
    summary(wording) + &causes(wording)
}

fn summary(wording: &Wording) -> String {
    let style = if wording.diagnosis.is_settled() {
        GREEN
    } else {
        STRONG
    };
    line(style, &wording.summary())
}

/// The causes, and what could not be seen. Each block starts with an empty line.
pub fn causes(wording: &Wording) -> String {
    let (diagnosis, mut text) = (wording.diagnosis, String::new());
    let (told, rest) = (diagnosis.causes).split_at(MOST_TOLD.min(diagnosis.causes.len()));
    for cause in told {
        text += &format!("\n{}\n", headline(wording, cause));
        text += &details(wording, cause);
    }
    if !rest.is_empty() {
        let more = words::count(rest.len(), "more cause");
        text += &format!("\n{more}. Name an app to see its own, or use `-o json` for all.\n");
    }
    for cause in rest.iter().take(MOST_LISTED) {
        let age = cause
            .problem
            .since
            .map(|it| format!(", {}", wording.age(it)));
        text += &format!(
            "  {}{}\n",
            headline(wording, cause),
            age.unwrap_or_default()
        );
    }
    if rest.len() > MOST_LISTED {
        text += "  …\n";
    }
    if !diagnosis.unseen.is_empty() {
        text += "\n";
    }
    for unseen in diagnosis.unseen.iter().take(MOST_UNSEEN) {
        text += &unseen_line(wording, unseen);
    }
    if diagnosis.unseen.len() > MOST_UNSEEN {
        let more = diagnosis.unseen.len() - MOST_UNSEEN;
        text += &format!("`-o json` has {more} more like that.\n");
    }
    text
}

fn unseen_line(wording: &Wording, unseen: &Unseen) -> String {
    line(
        YELLOW,
        &format!("Could not look at {}.", wording.unseen(unseen)),
    )
}

/// What has changed between two diagnoses, for a log. Empty if nothing has that is worth a line.
pub fn changes(old: &Wording, new: &Wording) -> String {
    let (before, after) = (old.diagnosis, new.diagnosis);
    let mut text = String::new();
    for (key, app) in after.chosen() {
        match before.apps.get(key).map(|it| it.state) {
            Some(state) if state == app.state => {}
            Some(state) => {
                text += &line(
                    NORMAL,
                    &format!("{}: {state} -> {}", new.app(key), app.state),
                )
            }
            None => text += &line(NORMAL, &format!("{}: new, and {}", new.app(key), app.state)),
        }
    }
    for (key, _) in before
        .chosen()
        .filter(|(key, _)| !after.apps.contains_key(key))
    {
        text += &line(NORMAL, &format!("{}: gone", old.app(key)));
    }
    // A message may change with each retry, so a cause is known by its headline.
    let headlines = |wording: &Wording| -> BTreeSet<String> {
        let causes = wording.diagnosis.causes.iter();
        causes.map(|cause| wording.headline(cause)).collect()
    };
    let (known, present) = (headlines(old), headlines(new));
    for headline in known.difference(&present) {
        text += &line(GREEN, &format!("Cleared: {headline}"));
    }
    for cause in after
        .causes
        .iter()
        .filter(|it| !known.contains(&new.headline(it)))
    {
        text += &format!("{}\n{}", headline(new, cause), details(new, cause));
    }
    for unseen in after.unseen.iter().filter(|it| !before.unseen.contains(it)) {
        text += &unseen_line(new, unseen);
    }
    if text.is_empty() {
        return text;
    }
    format!("\n{} {}{text}", timestamp(new.now), summary(new))
}

/// One line, for the log of a pipeline that waits.
pub fn progress(wording: &Wording) -> String {
    let first = wording.diagnosis.causes.first();
    let cause = first.map(|it| wording.headline(it)).unwrap_or_default();
    paint(NORMAL, &format!("{} {cause}", wording.summary())) + "\n"
}

fn headline(wording: &Wording, cause: &Cause) -> String {
    let colour = if cause.problem.is_fault { RED } else { YELLOW };
    paint(colour.bold(), &wording.headline(cause))
}

fn details(wording: &Wording, cause: &Cause) -> String {
    let problem = &cause.problem;
    let since = problem.since.map(|time| wording.since(time));
    let has_others = problem.object.is_some() && cause.apps.len() > 1;
    let also = has_others.then(|| wording.apps(&cause.apps[1..]));
    let also = also.filter(|apps| !wording.headline(cause).ends_with(apps));

    let mut advice = Vec::new();
    for one in &cause.advice {
        match wording.command(one) {
            Some(command) => advice.extend([
                paint(NORMAL, &format!("{}:", one.text)),
                paint(CYAN, &format!("  {command}")),
            ]),
            None => advice.push(paint(NORMAL, &format!("{}.", one.text))),
        }
    }
    let plain = |lines: Vec<String>| lines.iter().map(|it| paint(NORMAL, it)).collect();
    let rows: [(&str, Vec<String>); 6] = [
        ("Why", plain(Vec::from_iter(why(problem)))),
        ("Since", plain(Vec::from_iter(since))),
        ("Also", plain(Vec::from_iter(also))),
        ("Chain", plain(wording.chain(&cause.chain))),
        ("Queued", plain(queued(wording, cause))),
        ("Do", advice),
    ];
    let mut text = String::new();
    for (mut label, lines) in rows {
        for line in lines {
            let padded = format!("{label:LABEL_WIDTH$}");
            text += &format!("  {}{line}\n", paint(FAINT, &padded));
            label = "";
        }
    }
    text
}

fn queued(wording: &Wording, cause: &Cause) -> Vec<String> {
    let mut lines = Vec::new();
    for key in cause.apps.iter().chain(&cause.behind) {
        if lines.len() < MOST_QUEUES
            && let Some(queue) = wording.queue(key)
        {
            lines.push(format!("in {}: {queue}", wording.app(key)));
        }
    }
    if !cause.behind.is_empty() {
        let count = words::count(cause.behind.len(), "app");
        lines.push(format!("{count}: {}", wording.apps(&cause.behind)));
    }
    lines
}

pub fn takes_block(takes: &Takes) -> String {
    if takes.measured.is_empty() {
        return "objects: {}\n".to_owned();
    }
    let mut text = "objects:\n".to_owned();
    for (reference, measured) in &takes.measured {
        let is_plain = reference.starts_with(|c: char| c.is_ascii_alphabetic())
            && (reference.chars()).all(|c| c.is_ascii_alphanumeric() || "/-.?".contains(c));
        let key = match is_plain {
            true => reference.clone(),
            false => quoted(reference),
        };
        let comment = match measured.includes_gate {
            true => "  # with its wait at a gate",
            false => "",
        };
        text += &format!("  {key}:\n    takes: {}s{comment}\n", measured.seconds);
    }
    text
}

/// A line for each reason.
pub fn takes_left_out(takes: &Takes) -> String {
    let mut text = String::new();
    for (why, references) in &takes.left_out {
        let names = words::some_of(references.iter(), MOST_NAMES);
        text += &(printable(&format!("Left out {names}: {why}.")) + "\n");
    }
    text
}

//! Measured durations as a part of the settings file.

use super::phrases::MOST_NAMES;
use crate::cluster::status::takes::Takes;
use crate::finding::words;
use crate::report::escape::printable;
use crate::yaml::quoted;

pub fn block(takes: &Takes) -> String {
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
pub fn left_out(takes: &Takes) -> String {
    let mut text = String::new();
    for (why, references) in &takes.left_out {
        let names = words::some_of(references.iter(), MOST_NAMES);
        text += &(printable(&format!("Left out {names}: {why}.")) + "\n");
    }
    text
}

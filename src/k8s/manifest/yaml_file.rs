//! Argo CD's rule for a YAML file of a plain directory: it is passed over if Go fails before its
//! first object, unless its text looks like a manifest.
//!
//! What is left out here is pruned from the cluster, so in doubt a file is read, and fails.

use std::sync::Arc;

use super::extract::is_decodable;
use crate::finding::{Code, Finding, Span, Text};
use crate::yaml::{self, Detail, Entry, Stream};

const KEYS: [&str; 3] = ["apiVersion", "kind", "metadata"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Read,
    PassOver,
    /// We can't read the file, and it would be an object if Go could.
    Doubtful,
}

/// Decides whether Argo CD reads a file. It parses outside the run's budget, which a file that is
/// passed over must not use up.
pub fn judge(stream: &Stream, detail: Detail) -> Verdict {
    let text = stream.text();
    // Argo CD's own test.
    if KEYS
        .iter()
        .all(|key| text.body.contains(&format!("{key}:")))
    {
        return Verdict::Read;
    }
    // Keys in quotes fail that test, so here the words alone count.
    let if_unreadable = if KEYS.iter().all(|key| text.body.contains(key)) {
        Verdict::Doubtful
    } else {
        Verdict::PassOver
    };

    for range in stream.unchecked_ranges() {
        let parsed = match yaml::parse(text, range.clone(), detail) {
            Ok(parsed) => parsed,
            Err(error) if error.is_syntax() => return if_unreadable,
            // The limits are ours, not Go's.
            Err(_) => return Verdict::Read,
        };
        let root = parsed.document.root();
        if root.is_null() {
            continue;
        }
        if is_decodable(root) || root.entries().iter().any(Entry::has_binary_key) {
            return Verdict::Read;
        }
        if !stream.has_bad_separator() {
            return Verdict::PassOver;
        }
        break;
    }
    // Go may fail at such a separator, or may read an object from its line.
    if stream.has_bad_separator() {
        return if_unreadable;
    }
    Verdict::Read
}

/// A file that Argo CD passes over in silence, although someone wrote a declaration in it.
pub fn ignored_declaration(text: &Arc<Text>) -> Option<Finding> {
    let offset = text.body.find("argocd-dag/")?;
    if !text.body.contains("apiVersion") && !text.body.contains("kind") {
        return None;
    }
    let message = format!("{} is left out: it is not a valid manifest", text.name);
    let finding = Finding::warning(Code::IgnoredFile, message)
        .at(Span::point(text, offset))
        .help("render that file alone to see what is wrong with it");
    Some(finding)
}

//! Reads one input into documents, by Argo CD's rules for a stream, a YAML file or a JSON file.
//!
//! Argo CD passes over a YAML file of a plain directory if Go fails before its first object, unless
//! its text looks like a manifest. What is left out here is pruned from the cluster, so in doubt a
//! file is read, and its faults are errors.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::object::is_decodable;
use crate::finding::{Code, Finding, Severity, Span, Text};
use crate::yaml::{self, Budget, Detail, Entry, File, ParseError, Parsed, Stream, json_values};

/// A file, or the output of a renderer.
#[derive(Clone)]
pub struct Input {
    /// What messages call it.
    pub name: String,
    pub bytes: Vec<u8>,
    pub kind: InputKind,
}

/// How Argo CD would read an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    /// Documents, all of which must be objects.
    Stream,
    /// A YAML file of a plain directory: passed over if it can't be read and doesn't look like a
    /// manifest.
    YamlFile,
    /// A JSON file of a plain directory: exactly one object.
    JsonFile,
}

/// CRD schemas and ConfigMap data are most of the bytes of a real stream, and no rule reads them.
pub const MANIFEST_DETAIL: Detail = Detail::Skim(&["openAPIV3Schema", "data"]);

pub struct ReadInput {
    /// `None` for a file that Argo CD passes over.
    pub file: Option<File>,
    pub findings: Vec<Finding>,
}

pub fn read_input(input: Input, budget: &Budget) -> ReadInput {
    let stream = Stream::new(input.name, input.bytes);
    let text = stream.text();
    let verdict = match input.kind {
        InputKind::YamlFile => judge(&stream, MANIFEST_DETAIL),
        InputKind::Stream | InputKind::JsonFile => Verdict::Read,
    };
    if verdict == Verdict::PassOver {
        // Without a parent span, the line reads the same on every thread.
        tracing::info!(parent: None, "skipping {}: it is not a manifest", text.name);
        return ReadInput {
            file: None,
            findings: ignored_declaration(text).into_iter().collect(),
        };
    }

    let mut findings = Vec::new();
    let results: Vec<Result<Parsed, ParseError>> =
        document_ranges(&stream, input.kind, &mut findings)
            .par_iter()
            .filter_map(|range| budget.parse(text, range.clone(), MANIFEST_DETAIL))
            .collect();
    let documents = yaml::collect_documents(text, results, &mut findings);
    if verdict == Verdict::Doubtful
        && let Some(error) = findings.iter_mut().find(|finding| finding.is_error())
    {
        let help = "if the file is not a manifest, name it in `directory.exclude`";
        error.help.push(help.to_owned());
    }
    let file = File {
        text: Arc::clone(text),
        documents: documents.into_iter().map(Arc::new).collect(),
    };
    ReadInput {
        file: Some(file),
        findings,
    }
}

/// Where the documents are. Reports what is wrong with the input as a whole.
fn document_ranges<'a>(
    stream: &'a Stream,
    kind: InputKind,
    findings: &mut Vec<Finding>,
) -> &'a [Range<usize>] {
    if let Some(mut finding) = stream.encoding_error() {
        if kind != InputKind::Stream {
            finding.severity = Severity::Warning;
            finding = finding.note("as in Argo CD, each invalid byte is read as U+FFFD");
        }
        findings.push(finding);
    }
    if kind == InputKind::JsonFile
        && let Some(finding) = json_file_error(stream.text())
    {
        findings.push(finding);
        return &[];
    }
    stream.document_ranges(findings)
}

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
fn ignored_declaration(text: &Arc<Text>) -> Option<Finding> {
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

#[derive(Debug, thiserror::Error)]
enum JsonFileError {
    #[error("{0}")]
    Syntax(serde_json::Error),
    #[error("the file is empty")]
    Empty,
    #[error("the file holds more than one object")]
    SecondValue { offset: usize },
}

impl JsonFileError {
    fn offset(&self, body: &str) -> usize {
        match self {
            Self::Syntax(error) => {
                // serde_json counts lines and columns from 1.
                let lines = body.split_inclusive('\n');
                let lines_before = lines.take(error.line().saturating_sub(1));
                let line_start: usize = lines_before.map(str::len).sum();
                line_start + error.column().saturating_sub(1)
            }
            Self::Empty => 0,
            Self::SecondValue { offset } => *offset,
        }
    }
}

/// The finding for a file that breaks the rule.
fn json_file_error(text: &Arc<Text>) -> Option<Finding> {
    let error = check_single_value(&text.body).err()?;
    let help = "Argo CD takes exactly one object from a .json file; fix the file, or set \
         `directory.exclude`";
    let finding = Finding::error(Code::Syntax, format!("invalid JSON: {error}"))
        .at(Span::point(text, error.offset(&text.body)))
        .help(help);
    Some(finding)
}

fn check_single_value(body: &str) -> Result<(), JsonFileError> {
    let json = json_values(body);
    if let Some(error) = json.error {
        return Err(JsonFileError::Syntax(error));
    }
    match json.values.as_slice() {
        [] => Err(JsonFileError::Empty),
        [_] => Ok(()),
        [_, second, ..] => Err(JsonFileError::SecondValue {
            offset: second.start,
        }),
    }
}

//! Reads the inputs of one run into objects, and writes them out again with changes.

use std::collections::HashMap;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::complaint::{self, explain, ignored_declaration, leftover, refused, too_many_objects};
use super::object::{self, Object};
use super::parse::{Detail, Fault, Parsed, Problem};
use super::spent::Spent;
use super::splice::{Change, Edit};
use super::tree::Document;
use super::{decode, json, split, verify};
use crate::finding::{Code, Fallible, Finding, Severity, Text};
use crate::limits;

/// A file, or the output of a renderer.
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
    /// A YAML file of a plain directory: passed over if it can't be read and doesn't look like a manifest.
    YamlFile,
    /// A JSON file of a plain directory: exactly one object.
    JsonFile,
}

struct File {
    text: Arc<Text>,
    documents: Vec<Arc<Document>>,
}

#[derive(Default)]
pub struct Manifests {
    files: Vec<File>,
    /// The object count so far.
    objects: usize,
    spent: Spent,
}

/// The new text of each edited document, in the order of the manifests.
pub struct Edited(Vec<Option<String>>);

impl Manifests {
    /// Takes in more inputs, and returns their objects in order.
    pub fn read(&mut self, inputs: Vec<Input>, findings: &mut Vec<Finding>) -> Vec<Object> {
        let read: Vec<_> = inputs
            .into_par_iter()
            .map(|input| self.read_input(input))
            .collect();
        let mut objects = Vec::new();
        for (file, mut found) in read {
            findings.append(&mut found);
            for document in file.iter().flat_map(|file| &file.documents) {
                self.objects += document
                    .root()
                    .get("items")
                    .map_or(0, |items| items.items().count())
                    .max(1);
                if self.objects <= limits::OBJECTS {
                    objects.append(&mut object::objects(document, findings));
                }
            }
            self.files.extend(file);
        }

        if self.objects > limits::OBJECTS {
            findings.push(too_many_objects());
        }
        objects
    }

    fn read_input(&self, input: Input) -> (Option<File>, Vec<Finding>) {
        let mut findings = Vec::new();
        let (text, ranges) = open(input.name, input.bytes, input.kind, &mut findings);
        let one = |range| self.spent.parse(&text, range, Detail::Lean);
        let parsed: Vec<Result<Parsed, Fault>> = ranges.into_par_iter().filter_map(one).collect();

        let first_bad_separator =
            findings.iter().any(|finding| finding.code == Code::Syntax) && parsed.len() < 2;
        let first = parsed.iter().find(|parsed| {
            !parsed
                .as_ref()
                .is_ok_and(|parsed| parsed.document.root().is_null())
        });
        let undecodable = first.map_or(first_bad_separator, |first| match first {
            Ok(parsed) => !object::is_decodable(parsed.document.root()),
            Err(fault) => matches!(fault.problem, Problem::Syntax(_)),
        });
        let manifest_like = || {
            ["apiVersion:", "kind:", "metadata:"]
                .iter()
                .all(|word| text.body.contains(word))
        };
        if input.kind == InputKind::YamlFile && undecodable && !manifest_like() {
            tracing::info!("passing over {}: it is not a manifest", text.name);
            return (None, ignored_declaration(&text).into_iter().collect());
        }

        let documents = sort_out(&text, parsed, &mut findings)
            .into_iter()
            .map(Arc::new)
            .collect();
        (Some(File { text, documents }), findings)
    }

    fn documents(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.files.iter().flat_map(|file| &file.documents)
    }

    /// Splices in the changes, and proves of each edited document that nothing else changed.
    pub fn edit(&self, changes: Vec<(&Object, Vec<Change>)>) -> Result<Edited, Vec<Finding>> {
        let mut edits: HashMap<usize, (&Object, Vec<Edit>)> = HashMap::new();
        let address = |document: &Arc<Document>| Arc::as_ptr(document).addr();
        for (object, changes) in changes
            .into_iter()
            .filter(|(_, changes)| !changes.is_empty())
        {
            let edit = Edit {
                item: object.item,
                changes,
            };
            edits
                .entry(address(&object.document))
                .or_insert((object, Vec::new()))
                .1
                .push(edit);
        }
        let edit = |document: &Arc<Document>| -> Fallible<Option<String>> {
            let Some((object, edits)) = edits.get(&address(document)) else {
                return Ok(None);
            };
            verify::checked_splice(document, edits)
                .map(Some)
                .ok_or_else(|| refused(object).into())
        };
        let results: Vec<_> = self
            .documents()
            .collect::<Vec<_>>()
            .into_par_iter()
            .map(edit)
            .collect();
        let faults: Vec<Finding> = results
            .iter()
            .filter_map(|result| result.as_ref().err())
            .map(|f| (**f).clone())
            .collect();
        if faults.is_empty() {
            Ok(Edited(results.into_iter().flatten().collect()))
        } else {
            Err(faults)
        }
    }

    /// One input comes out as it went in, but for the edits. Several are joined into one YAML stream.
    pub fn write(&self, edited: &Edited, out: &mut dyn Write) -> io::Result<()> {
        let mut edited = edited.0.iter();
        let joined = self.files.len() > 1;
        for (number, file) in self.files.iter().enumerate() {
            let body = file.text.body.as_str();
            // Go takes JSON objects side by side only in a stream that holds nothing else, and older releases of it
            // read no YAML after a first `{`.
            let apart = joined && body.trim_start().starts_with('{');
            if number > 0 && !apart && !body.starts_with("---") {
                out.write_all(b"---\n")?;
            }
            let mut from = 0;
            for document in &file.documents {
                let source = edited
                    .next()
                    .and_then(Option::as_deref)
                    .unwrap_or(document.source());
                if apart {
                    write!(
                        out,
                        "---\n{source}{}",
                        if source.ends_with('\n') { "" } else { "\n" }
                    )?;
                } else {
                    out.write_all(&body.as_bytes()[from..document.range.start])?;
                    out.write_all(source.as_bytes())?;
                }
                from = document.range.end;
            }
            if !apart {
                out.write_all(&body.as_bytes()[from..])?;
                if joined && !body.is_empty() && !body.ends_with('\n') {
                    out.write_all(b"\n")?;
                }
            }
        }
        Ok(())
    }
}

/// The documents of a file that is not a manifest, such as the settings, with nothing opaque.
pub fn read_whole(name: String, bytes: Vec<u8>) -> Result<Vec<Document>, Vec<Finding>> {
    let mut findings = Vec::new();
    let (text, ranges) = open(name, bytes, InputKind::Stream, &mut findings);
    let spent = Spent::default();
    let parsed = ranges
        .into_iter()
        .filter_map(|range| spent.parse(&text, range, Detail::Whole));
    let documents = sort_out(&text, parsed, &mut findings);
    findings
        .iter_mut()
        .for_each(|finding| finding.severity = Severity::Error);
    if findings.is_empty() {
        Ok(documents)
    } else {
        Err(findings)
    }
}

/// Keeps the documents that hold something, and reports the faults.
fn sort_out(
    text: &Arc<Text>,
    all: impl IntoIterator<Item = Result<Parsed, Fault>>,
    findings: &mut Vec<Finding>,
) -> Vec<Document> {
    let mut documents = Vec::new();
    for parsed in all {
        match parsed {
            Ok(parsed) => {
                findings.extend(
                    parsed
                        .leftover
                        .map(|offset| leftover(&parsed.document, offset)),
                );
                documents
                    .extend(Some(parsed.document).filter(|document| !document.root().is_null()));
            }
            Err(fault) => findings.push(explain(text, fault)),
        }
    }
    documents
}

/// Decodes an input and finds its documents.
fn open(
    name: String,
    bytes: Vec<u8>,
    rules: InputKind,
    findings: &mut Vec<Finding>,
) -> (Arc<Text>, Vec<Range<usize>>) {
    let decode::Decoded { mut body, invalid } = decode::decode(bytes);
    let mut split = split::split(&body);
    if let Some(respelt) = split::respell(&body, &split.documents) {
        body = respelt;
        split = split::split(&body);
    }
    let text = Text::new(name, body);
    findings.extend(invalid.map(|offset| complaint::encoding(&text, offset, rules)));

    let fatal = match rules {
        InputKind::JsonFile => complaint::json_file(&text, json::values(&text.body)),
        _ if split.is_too_long() => Some(too_many_objects()),
        _ => split
            .bad_json
            .map(|offset| complaint::json_stream(&text, offset)),
    };
    if let Some(fatal) = fatal {
        findings.push(fatal);
        return (text, Vec::new());
    }
    findings.extend(
        split
            .bad_separators
            .iter()
            .map(|&offset| complaint::separator(&text, offset)),
    );
    (text, split.documents)
}

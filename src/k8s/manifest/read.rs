//! Reads one input into documents, by Argo CD's rules for its kind.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::extract::is_decodable;
use super::input::{Input, InputKind};
use super::json_file::json_file_error;
use crate::finding::{Code, Finding, Severity, Span, Text};
use crate::yaml::{self, Budget, Detail, File, ParseError, Parsed, Stream};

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
    let mut findings = Vec::new();
    let results: Vec<Result<Parsed, ParseError>> =
        document_ranges(&stream, input.kind, &mut findings)
            .par_iter()
            .filter_map(|range| budget.parse(text, range.clone(), MANIFEST_DETAIL))
            .collect();

    if input.kind == InputKind::YamlFile
        && starts_undecodable(&results, &findings)
        && !looks_like_manifest(&text.body)
    {
        // With no parent, the line reads the same on a thread that is inside a span as on any
        // other.
        tracing::info!(parent: None, "passing over {}: it is not a manifest", text.name);
        return ReadInput {
            file: None,
            findings: ignored_declaration(text).into_iter().collect(),
        };
    }

    let documents = yaml::collect_documents(text, results, &mut findings);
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

/// Whether Go would fail before it has decoded any object of the file.
fn starts_undecodable(results: &[Result<Parsed, ParseError>], findings: &[Finding]) -> bool {
    for result in results {
        match result {
            Ok(parsed) if parsed.document.root().is_null() => {}
            Ok(parsed) => return !is_decodable(parsed.document.root()),
            // The limits are ours, not Go's.
            Err(error) => return error.is_syntax(),
        }
    }
    // No document holds anything, but Go may have failed to split the first from the rest.
    results.len() < 2 && findings.iter().any(|finding| finding.code == Code::Syntax)
}

/// Argo CD's test of whether a file that it can't decode was meant as a manifest.
fn looks_like_manifest(body: &str) -> bool {
    body.contains("apiVersion:") && body.contains("kind:") && body.contains("metadata:")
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

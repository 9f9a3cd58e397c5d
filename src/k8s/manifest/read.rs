//! Reads one input into documents, by Argo CD's rules for its kind.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::input::{Input, InputKind};
use super::json_file::json_file_error;
use super::yaml_file::{Verdict, ignored_declaration, judge};
use crate::finding::{Finding, Severity};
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
    let verdict = match input.kind {
        InputKind::YamlFile => judge(&stream, MANIFEST_DETAIL),
        InputKind::Stream | InputKind::JsonFile => Verdict::Read,
    };
    if verdict == Verdict::PassOver {
        // Without a parent span, the line reads the same on every thread.
        tracing::info!(parent: None, "passing over {}: it is not a manifest", text.name);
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

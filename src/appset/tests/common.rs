//! Small sets, and checks of what they give.

use std::path::Path;

use crate::appset::expand::{Expansion, expand};
use crate::appset::{Checkouts, application};
use crate::finding::{Code, Severity};
use crate::yaml::{Budget, Detail, Document, Stream};

pub const ONE: &str = "{list: {elements: [{id: a}]}}";

/// Skimmed, as the manifests of a render are.
pub fn document(text: &str) -> Document {
    let stream = Stream::new("set.yaml".to_owned(), text.into());
    let parsed = Budget::default().parse(stream.text(), 0..text.len(), Detail::Skim(&["data"]));
    parsed.unwrap().ok().unwrap().document
}

/// The generators are on line 4, and the name on line 7.
pub fn set(generators: &str, name: &str) -> String {
    format!(
        "metadata: {{name: demo}}
spec:
  goTemplate: true
  generators: [{generators}]
  template:
    metadata:
      name: '{name}'
    spec: {{project: default, destination: {{name: in-cluster}}}}
"
    )
}

pub fn expand_in(text: &str, root: Option<&Path>) -> Expansion {
    let checkout = |url: &str, _: &str| root.map(Path::to_owned).ok_or(format!("{url} is far"));
    expand(document(text).root(), &[], &Checkouts::new(checkout))
}

pub fn names(expansion: &Expansion) -> Vec<&str> {
    expansion
        .applications
        .iter()
        .map(application::name)
        .collect()
}

#[track_caller]
pub fn assert_finding(
    expansion: &Expansion,
    severity: Severity,
    code: Code,
    line: usize,
    words: &str,
) {
    let [finding] = expansion.findings.as_slice() else {
        panic!("{:#?}", expansion.findings);
    };
    assert!(finding.message.contains(words), "{}", finding.message);
    let found = (
        finding.severity,
        finding.code,
        finding.labels[0].span.line(),
    );
    assert_eq!(found, (severity, code, line), "{}", finding.message);
}

pub fn list(key: &str, count: usize) -> String {
    let elements: Vec<String> = (0..count).map(|at| format!("{{{key}: x{at}}}")).collect();
    format!("{{list: {{elements: [{}]}}}}", elements.join(", "))
}

pub fn matrix(first: &str, second: &str) -> String {
    format!("{{matrix: {{generators: [{first}, {second}]}}}}")
}

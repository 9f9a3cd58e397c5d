//! From a place in the output of Helm or Kustomize to the file that the user edits.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::checkout::Checkout;
use super::files::Files;
use super::helm::{Template, dependencies};
use super::kustomize::{Locator, Root};
use crate::finding::{Finding, Span, Text, sort_findings};

/// Maps rendered output back to the user's files. It reads files only when it is asked, so a render
/// without findings pays nothing for it. Ask while the checkout is still there.
pub struct SourceMap {
    checkout: Checkout,
    /// By the name of the input.
    outputs: HashMap<String, Output>,
}

enum Output {
    Helm {
        /// A real path.
        chart: PathBuf,
        template: PathBuf,
        /// What messages call the template's file.
        file: OnceLock<Option<String>>,
    },
    Kustomize {
        root: Box<Root>,
        locator: OnceLock<Locator>,
    },
}

/// The copies of inputs that bear their template's name, by the address of the input's text.
type Copies = HashMap<usize, Arc<Text>>;

impl SourceMap {
    pub fn new(checkout: &Checkout) -> Self {
        Self {
            checkout: checkout.clone(),
            outputs: HashMap::new(),
        }
    }

    pub fn add_template(&mut self, template: &Template, chart: PathBuf) {
        let output = Output::Helm {
            chart,
            template: template.path.clone(),
            file: OnceLock::new(),
        };
        self.outputs.insert(template.output.name.clone(), output);
    }

    pub fn add_kustomization(&mut self, input_name: &str, root: Root) {
        let output = Output::Kustomize {
            root: Box::new(root),
            locator: OnceLock::new(),
        };
        self.outputs.insert(input_name.to_owned(), output);
    }

    /// Moves each label to where its text was written, and keeps the findings in order of place.
    pub fn relocate(&self, findings: &mut [Finding]) {
        if self.outputs.is_empty() {
            return;
        }
        let mut spans = Vec::new();
        for finding in findings.iter_mut() {
            spans.extend(finding.labels.iter_mut().map(|label| &mut label.span));
        }
        self.relocate_spans(spans);
        sort_findings(findings);
    }

    /// Where a span's text was written. If that can't be told, it is the span itself.
    pub fn locate(&self, span: &Span) -> Span {
        self.find(span, &mut Copies::new())
            .unwrap_or_else(|| span.clone())
    }

    /// Like `locate` for many spans, which is much cheaper than one at a time.
    pub fn relocate_spans(&self, spans: Vec<&mut Span>) {
        let mut copies = Copies::new();
        // The old spans are kept until the end, so that no address is used twice.
        let located: Vec<_> = spans
            .iter()
            .map(|span| self.find(span, &mut copies))
            .collect();
        for (span, located) in spans.into_iter().zip(located) {
            if let Some(located) = located {
                *span = located;
            }
        }
    }

    fn find(&self, span: &Span, copies: &mut Copies) -> Option<Span> {
        let text = span.text();
        match self.outputs.get(span.file())? {
            Output::Kustomize { root, locator } => locator
                .get_or_init(|| Locator::new(root, &self.checkout, &text.body))
                .locate(span),
            Output::Helm {
                chart,
                template,
                file,
            } => {
                let file = file.get_or_init(|| {
                    let mut files = Files::new(&self.checkout, None);
                    let file = dependencies::find_template_file(chart, template, &mut files)?;
                    Some(self.checkout.short_name(&file))
                });
                let file = file.as_ref()?;
                let copy = copies
                    .entry(Arc::as_ptr(text).addr())
                    .or_insert_with(|| Text::of_template(file, text.body.clone()));
                Some(Span::new(copy, span.range()))
            }
        }
    }
}

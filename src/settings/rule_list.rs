//! The `rules` of a settings file, or of the operator's file. `rules` parses the rows.

use std::sync::Arc;

use crate::finding::{Code, Finding};
use crate::yaml::{self, Document, Value};

pub const KEY: &str = "rules";

/// A list of rows, not yet parsed. It keeps its document, so that a fault in a row can name its
/// line.
#[derive(Clone, Debug)]
pub struct RuleList(Arc<Document>);

impl RuleList {
    pub(super) fn of(document: &Arc<Document>) -> Self {
        Self(Arc::clone(document))
    }

    /// A file that holds nothing but `rules`.
    pub fn read_file(name: String, bytes: Vec<u8>, findings: &mut Vec<Finding>) -> Vec<Self> {
        let documents = match yaml::read_whole(name, bytes) {
            Ok(documents) => documents,
            Err(errors) => {
                findings.extend(errors);
                return Vec::new();
            }
        };
        let mut lists = Vec::new();
        for document in documents {
            let root = document.root();
            let other_key = root.entries().into_iter().find(|entry| entry.name() != KEY);
            if root.is_map() && other_key.is_none() {
                lists.push(Self(Arc::new(document)));
                continue;
            }
            let span = other_key.map_or_else(|| root.span().start(), |entry| entry.key.span());
            let message = "the installation's file of rules may hold only `rules`";
            let help = "start it with `rules:`, and list the rows beneath that";
            findings.push(
                Finding::error(Code::BadSetting, message)
                    .at(span)
                    .help(help),
            );
        }
        lists
    }

    /// The value of `rules`, which should be a list.
    pub fn value(&self) -> Option<Value<'_>> {
        self.0.root().get(KEY)
    }
}

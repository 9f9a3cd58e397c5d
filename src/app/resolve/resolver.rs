//! Resolves references, and reports those that don't mean one thing.

use super::found::Found;
use super::lookup::{Answer, Lookup};
use super::messages::{self, Question};
use crate::app::catalog::{Catalog, Naming, Referable};
use crate::app::resource::Resource;
use crate::declare::reference::{Reference, ReferenceError};
use crate::finding::{Finding, Severity};
use crate::k8s::selector::Selector;
use crate::limits;
use crate::settings::MissingRefs;

pub struct Resolver<'a, R = Resource> {
    lookup: Lookup<'a, R>,
    /// The severity of a finding about a reference that matches nothing.
    pub missing_severity: Severity,
    /// The catalog is of the Applications of a cluster, and not of one app's objects.
    pub is_cluster: bool,
    missing_count: usize,
}

impl<'a, R: Referable> Resolver<'a, R> {
    pub fn new(catalog: &'a Catalog<R>, missing_refs: MissingRefs) -> Self {
        let missing_severity = match missing_refs {
            MissingRefs::Error => Severity::Error,
            MissingRefs::Warn => Severity::Warning,
        };
        Self {
            lookup: Lookup::new(catalog),
            missing_severity,
            is_cluster: false,
            missing_count: 0,
        }
    }

    /// How many objects were looked at so far.
    pub fn comparisons(&self) -> usize {
        self.lookup.comparisons
    }

    /// The objects, in any namespace, whose labels match.
    pub fn select(&mut self, selector: &Selector) -> Found {
        self.lookup.select(selector)
    }

    /// The objects that a reference means. Where it means none, or is ambiguous, that is reported.
    ///
    /// A glob's or an id's matches may include the object that asks. If they are that object alone,
    /// it names itself.
    pub fn require(
        &mut self,
        reference: &Result<Reference, ReferenceError>,
        question: &Question,
        findings: &mut Vec<Finding>,
    ) -> Found {
        let catalog = self.lookup.catalog;
        let reference = match reference {
            Ok(reference) => reference,
            Err(error) => {
                findings.push(messages::malformed(
                    catalog,
                    question,
                    error,
                    self.missing_severity,
                ));
                return Found::default();
            }
        };
        let Some(Answer { found, naming }) = self.lookup.resolve(reference, question.asker) else {
            if !reference.optional {
                findings.push(self.missing(reference, question));
            }
            return Found::default();
        };
        let includes_asker = question.asker.is_some_and(|asker| found.has(asker));
        let others = found.len() - usize::from(includes_asker);
        if others > 1 && !reference.is_glob() && naming != Naming::Id {
            let others = found.iter().filter(|&&id| Some(id) != question.asker);
            findings.push(messages::ambiguous(
                catalog,
                question,
                others.map(|&id| &catalog[id]),
            ));
            return Found::default();
        }
        found
    }

    fn missing(&mut self, reference: &Reference, question: &Question) -> Finding {
        self.missing_count += 1;
        // The search for near names looks at every object, so it is made only for as many findings
        // as people read.
        let mut suggestion = None;
        if self.missing_count <= 2 * limits::FINDINGS_SHOWN {
            suggestion = messages::suggestion(&mut self.lookup, reference, question.asker);
        }
        if self.is_cluster {
            return messages::missing_from_cluster(self.lookup.catalog, question, suggestion);
        }
        messages::missing(
            self.lookup.catalog,
            question,
            suggestion,
            self.missing_severity,
        )
    }
}

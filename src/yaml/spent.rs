//! Counts what documents cost against the limits that hold for a whole run. Documents are read side by side.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::parse::{Detail, Fault, Parsed, Problem, parse};
use crate::finding::Text;
use crate::limits;

#[derive(Default)]
pub struct Spent {
    alias_bytes: AtomicUsize,
    values: AtomicUsize,
    is_over: AtomicBool,
}

impl Spent {
    /// Parses a document. Once one has passed a limit, the rest give `None`.
    pub fn parse(
        &self,
        text: &Arc<Text>,
        range: Range<usize>,
        detail: Detail,
    ) -> Option<Result<Parsed, Fault>> {
        if self.is_over.load(Relaxed) {
            return None;
        }
        let offset = range.start;
        let passes = |count: &AtomicUsize, more: usize, limit: usize| {
            count.fetch_add(more, Relaxed) + more > limit
        };
        let parsed = parse(text, range, detail).and_then(|parsed| {
            let problem = match () {
                () if passes(&self.alias_bytes, parsed.alias_bytes, limits::ALIAS_BYTES) => {
                    Problem::Aliases
                }
                () if passes(&self.values, parsed.document.nodes.len(), limits::VALUES) => {
                    Problem::Values
                }
                () => return Ok(parsed),
            };
            Err(Fault { offset, problem })
        });
        let is_over = parsed
            .as_ref()
            .is_err_and(|fault| matches!(fault.problem, Problem::Aliases | Problem::Values));
        (!is_over || !self.is_over.swap(true, Relaxed)).then_some(parsed)
    }
}

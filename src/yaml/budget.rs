//! Counts what documents cost against the limits that hold for a whole run.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::error::{ParseError, ParseErrorKind};
use super::parse::{Parsed, parse};
use super::tree::Detail;
use crate::finding::Text;
use crate::limits;

/// What a run has used so far. The counters are atomic because documents are read side by side.
#[derive(Default)]
pub struct Budget {
    alias_bytes: AtomicUsize,
    values: AtomicUsize,
    is_exhausted: AtomicBool,
}

impl Budget {
    /// Parses a document. Once one has passed a limit, the rest give `None`.
    pub fn parse(
        &self,
        text: &Arc<Text>,
        range: Range<usize>,
        detail: Detail,
    ) -> Option<Result<Parsed, ParseError>> {
        if self.is_exhausted.load(Relaxed) {
            return None;
        }
        let result = parse(text, range, detail).and_then(|parsed| self.charge(parsed));
        if let Err(error) = &result
            && let ParseErrorKind::AliasesTooLarge | ParseErrorKind::TooManyValues = error.kind
        {
            // Several threads may pass the limit at once. Only the first reports it.
            let was_exhausted = self.is_exhausted.swap(true, Relaxed);
            if was_exhausted {
                return None;
            }
        }
        Some(result)
    }

    fn charge(&self, mut parsed: Parsed) -> Result<Parsed, ParseError> {
        parsed.document.shrink_to_fit();
        let offset = parsed.document.range.start;
        if add(&self.alias_bytes, parsed.alias_bytes) > limits::ALIAS_BYTES {
            let kind = ParseErrorKind::AliasesTooLarge;
            return Err(ParseError { offset, kind });
        }
        if add(&self.values, parsed.document.nodes.len()) > limits::VALUES {
            let kind = ParseErrorKind::TooManyValues;
            return Err(ParseError { offset, kind });
        }
        Ok(parsed)
    }
}

/// Adds to a counter, and returns the new total.
fn add(counter: &AtomicUsize, amount: usize) -> usize {
    counter.fetch_add(amount, Relaxed) + amount
}

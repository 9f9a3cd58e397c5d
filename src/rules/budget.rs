//! A bound on the work of rows, which grows with rows times objects and with the lists in those.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::finding::{Code, Finding};
use crate::limits;

/// The work that rows may still do. The threads that read one app share it. Which of them runs out
/// plays no part, since the render then fails.
#[derive(Default)]
pub struct RowBudget {
    lookups: AtomicUsize,
    values: AtomicUsize,
}

impl RowBudget {
    /// Whether one more entry of a row may be held against an object.
    pub(super) fn take_lookup(&self) -> bool {
        take(&self.lookups, 1, limits::ROW_LOOKUPS)
    }

    pub(super) fn take_values(&self, count: usize) -> bool {
        take(&self.values, count, limits::ROW_VALUES)
    }

    /// The error, if it has run out.
    pub fn finding(&self) -> Option<Finding> {
        let (lookups, values) = (limits::ROW_LOOKUPS, limits::ROW_VALUES);
        let message = if self.lookups.load(Ordering::Relaxed) > lookups {
            format!("rows are held against objects more than the limit of {lookups} times")
        } else if self.values.load(Ordering::Relaxed) > values {
            format!("rows read more than the limit of {values} values")
        } else {
            return None;
        };
        let help = "under `rules`, give `of` fewer kinds and each name at most one list; \
                    or split the app";
        Some(Finding::error(Code::Limit, message).help(help))
    }
}

fn take(used: &AtomicUsize, count: usize, limit: usize) -> bool {
    let count = count.min(limit + 1);
    used.fetch_add(count, Ordering::Relaxed) + count <= limit
}

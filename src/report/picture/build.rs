//! The steps from an outcome to its picture.

use super::model::{ArrowKind, Picture};
use super::{draft, labels, lanes, simplify};
use crate::app::Outcome;
use crate::graph::ItemId;

impl Picture {
    /// With a focus, only those objects, what they wait for, and what waits for them. The focus
    /// must be sorted.
    pub fn of(outcome: &Outcome, focus: &[ItemId]) -> Self {
        let mut picture = draft::draw(outcome, focus);
        simplify::run(&mut picture);
        picture.finish()
    }

    /// The last steps, once it is settled which shapes and arrows there are.
    pub fn finish(mut self) -> Self {
        labels::assign(&mut self);
        lanes::assign(&mut self);
        // The arrows that matter most come last, and so are drawn on top.
        self.arrows.sort_by_key(|arrow| {
            let is_declared = arrow.kind == ArrowKind::Declared;
            (arrow.highlight, is_declared, arrow.from, arrow.to)
        });
        self
    }
}

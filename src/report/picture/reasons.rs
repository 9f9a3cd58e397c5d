//! The reasons of an arrow, which may stand for many edges.

use std::collections::BTreeSet;

const MAX_KEPT: usize = 3;

/// The first few reasons in alphabetical order, so that the order of merging plays no part.
#[derive(Clone, Default)]
pub struct Reasons {
    kept: BTreeSet<String>,
    has_more: bool,
}

impl Reasons {
    pub fn merge(&mut self, other: &Self) {
        self.has_more |= other.has_more;
        for reason in &other.kept {
            self.add(reason.clone());
        }
    }

    fn add(&mut self, reason: String) {
        self.kept.insert(reason);
        if self.kept.len() > MAX_KEPT {
            self.kept.pop_last();
            self.has_more = true;
        }
    }

    /// It is empty if there are none.
    pub fn words(&self) -> String {
        let mut reasons: Vec<&str> = self.kept.iter().map(String::as_str).collect();
        if self.has_more {
            reasons.push("and for other reasons");
        }
        reasons.join("; ")
    }
}

impl FromIterator<String> for Reasons {
    fn from_iter<T: IntoIterator<Item = String>>(texts: T) -> Self {
        let mut reasons = Self::default();
        for text in texts {
            reasons.add(text);
        }
        reasons
    }
}

//! Which renders a change to some files can reach.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct ChangedPaths<'a> {
    changed: HashSet<&'a Path>,
    /// The directories that hold those. For a render, a directory stands for its entries.
    parents: HashSet<&'a Path>,
}

impl<'a> ChangedPaths<'a> {
    /// The paths are absolute, and in the new revision's checkout.
    pub fn new(changed: &'a [PathBuf]) -> Self {
        Self {
            changed: changed.iter().map(PathBuf::as_path).collect(),
            parents: changed.iter().filter_map(|path| path.parent()).collect(),
        }
    }

    /// A render notes each path that it looks at, even in vain. If all of them are the same in the
    /// old revision, it would take the same course there. A directory above one may have been a
    /// link, or be a submodule.
    pub fn reach(&self, touched: &BTreeSet<PathBuf>) -> bool {
        touched.iter().any(|path| {
            self.parents.contains(path.as_path())
                || path.ancestors().any(|above| self.changed.contains(above))
        })
    }
}

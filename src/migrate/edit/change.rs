//! A file before and after.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::secrets::secret_lines;

#[derive(Clone, PartialEq, Eq)]
pub struct FileChange {
    /// A real path, so a link to the file stays a link.
    pub path: PathBuf,
    /// `None` for a new file.
    pub old: Option<String>,
    pub new: String,
}

impl FileChange {
    /// The lines of the old text and of the new that no output may show, counted from 0.
    pub fn secret_lines(&self) -> [BTreeSet<usize>; 2] {
        [self.old.as_deref().unwrap_or_default(), &self.new].map(|text| {
            let documents = crate::yaml::read_whole(String::new(), text.into());
            secret_lines(&documents.unwrap_or_default())
        })
    }
}

//! Files with some of their documents edited, in memory.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::change::FileChange;
use super::sources::{Place, SourceFile};
use crate::yaml::EditError;

#[derive(Default)]
pub struct Draft {
    files: BTreeMap<PathBuf, EditedFile>,
}

struct EditedFile {
    source: Rc<SourceFile>,
    /// The new text of documents, by their position.
    documents: BTreeMap<usize, String>,
}

impl Draft {
    /// Edits the document of a place, as earlier edits left it. A failure changes nothing.
    pub fn edit(
        &mut self,
        place: &Place,
        edit: impl FnOnce(&str) -> Result<String, EditError>,
    ) -> Result<(), EditError> {
        let source = &place.file;
        let file = self.files.entry(source.path.clone());
        let file = file.or_insert_with(|| EditedFile {
            source: Rc::clone(source),
            documents: BTreeMap::new(),
        });
        let edited = match file.documents.get(&place.document) {
            Some(text) => edit(text)?,
            None => edit(&source.body[source.documents[place.document].range()])?,
        };
        file.documents.insert(place.document, edited);
        Ok(())
    }

    pub fn into_changes(self) -> Vec<FileChange> {
        let mut changes = Vec::new();
        for (path, EditedFile { source, documents }) in self.files {
            let mut new = source.mark.to_owned();
            let mut copied_to = 0;
            for (position, text) in documents {
                let range = source.documents[position].range();
                new.extend([&source.body[copied_to..range.start], &text]);
                copied_to = range.end;
            }
            new += &source.body[copied_to..];
            let old = format!("{}{}", source.mark, source.body);
            if new != old {
                let old = Some(old);
                changes.push(FileChange { path, old, new });
            }
        }
        changes
    }
}

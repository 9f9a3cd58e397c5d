//! Reads the inputs of one run into objects, and writes them out again with changes.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::sync::Arc;

use rayon::prelude::*;

use super::object::{Change, LIST_ITEMS, Object, count_objects, extract_objects};
use super::read::{Input, MANIFEST_DETAIL, ReadInput, read_input};
use crate::finding::{Code, Finding, Text};
use crate::limits;
use crate::yaml::{self, Budget, Document, Edit, File};

/// All that a run has read.
#[derive(Default)]
pub struct Manifests {
    files: Vec<File>,
    object_count: usize,
    budget: Budget,
}

/// The new text of each edited document, in the order of the manifests.
pub struct Edited(Vec<Option<Arc<Text>>>);

impl Manifests {
    /// Takes in more inputs, and returns their objects in order.
    pub fn read(&mut self, inputs: Vec<Input>, findings: &mut Vec<Finding>) -> Vec<Object> {
        let _span = tracing::info_span!("read_manifests", inputs = inputs.len()).entered();
        let inputs: Vec<ReadInput> = inputs
            .into_par_iter()
            .map(|input| read_input(input, &self.budget))
            .collect();

        let mut objects = Vec::new();
        for input in inputs {
            findings.extend(input.findings);
            let Some(file) = input.file else { continue };
            for document in &file.documents {
                self.object_count += count_objects(document);
                if self.object_count <= limits::OBJECTS {
                    objects.extend(extract_objects(document, findings));
                }
            }
            self.files.push(file);
        }
        if self.object_count > limits::OBJECTS {
            findings.push(yaml::too_many_objects());
        }
        objects
    }

    /// Splices in the changes, and proves of each edited document that nothing else changed.
    pub fn edit(&self, changes: Vec<(&Object, Vec<Change>)>) -> Result<Edited, Vec<Finding>> {
        let _span = tracing::info_span!("edit_manifests").entered();
        // Each edit is dropped by the thread that makes it, as soon as it is made.
        let results: Vec<Result<Option<Arc<Text>>, &Object>> = self
            .group_by_document(changes)
            .into_par_iter()
            .map(|edit| edit.map(|edit| edit.apply()).transpose())
            .collect();

        let mut texts = Vec::with_capacity(results.len());
        let mut findings = Vec::new();
        for result in results {
            match result {
                Ok(text) => texts.push(text),
                Err(object) => findings.push(edit_refused(object)),
            }
        }
        if !findings.is_empty() {
            return Err(findings);
        }
        Ok(Edited(texts))
    }

    /// One input comes out as it went in, but for the edits. Several are joined into one stream.
    pub fn write(&self, edited: &Edited, out: &mut dyn Write) -> io::Result<()> {
        let _span = tracing::info_span!("write_manifests").entered();
        yaml::write_files(&self.files, &edited.0, out)
    }

    /// The objects of what `write` gives. Only the edited documents are read again.
    pub fn reread(&self, edited: &Edited, findings: &mut Vec<Finding>) -> Vec<Object> {
        let budget = Budget::default();
        let mut objects = Vec::with_capacity(self.object_count);
        for (document, new_text) in self.documents().zip(&edited.0) {
            let Some(text) = new_text else {
                objects.extend(extract_objects(document, findings));
                continue;
            };
            let result = budget.parse(text, 0..text.body.len(), MANIFEST_DETAIL);
            for document in yaml::collect_documents(text, result, findings) {
                objects.extend(extract_objects(&Arc::new(document), findings));
            }
        }
        objects
    }

    fn documents(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.files.iter().flat_map(|file| &file.documents)
    }

    /// An element for each document, in order.
    fn group_by_document<'a>(
        &self,
        changes: Vec<(&'a Object, Vec<Change>)>,
    ) -> Vec<Option<DocumentEdit<'a>>> {
        // A document is known by its address, which holds while the manifests keep it.
        let positions: HashMap<*const Document, usize> =
            self.documents().map(Arc::as_ptr).zip(0..).collect();
        let mut edits: Vec<Option<DocumentEdit>> = self.documents().map(|_| None).collect();
        for (object, changes) in changes {
            if !changes.is_empty() {
                edits[positions[&Arc::as_ptr(&object.document)]]
                    .get_or_insert_with(|| DocumentEdit::new(object))
                    .add(object, changes);
            }
        }
        edits
    }
}

/// The changes to all the objects of one document.
struct DocumentEdit<'a> {
    /// The object that an error message names.
    first_object: &'a Object,
    edit: Edit,
}

impl<'a> DocumentEdit<'a> {
    fn new(first_object: &'a Object) -> Self {
        let edit = match first_object.item {
            None => Edit::Root(Vec::new()),
            Some(_) => Edit::Items {
                list: LIST_ITEMS,
                changes: BTreeMap::new(),
            },
        };
        Self { first_object, edit }
    }

    fn add(&mut self, object: &Object, new_changes: Vec<Change>) {
        let changes = match (&mut self.edit, object.item) {
            (Edit::Root(changes), None) => changes,
            (Edit::Items { changes, .. }, Some(position)) => changes.entry(position).or_default(),
            _ => unreachable!("a document is either one object or a List"),
        };
        changes.extend(new_changes.into_iter().map(Change::into_key_change));
    }

    /// The document's new text, or else the object to report. The user can do only one thing about
    /// a refusal, whatever its cause.
    fn apply(&self) -> Result<Arc<Text>, &'a Object> {
        yaml::checked_splice(&self.first_object.document, &self.edit).map_err(|_| self.first_object)
    }
}

fn edit_refused(object: &Object) -> Finding {
    let kind = object.kind();
    let name = object.name_or_prefix();
    let message =
        format!("{kind}/{name} can't be edited without changing something else in its document");
    Finding::error(Code::EditRefused, message)
        .at(object.span())
        .help("write its `metadata` as plain `key: value` lines, and please report this")
}

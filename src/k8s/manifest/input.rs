//! What a run is given to read.

/// A file, or the output of a renderer.
#[derive(Clone)]
pub struct Input {
    /// What messages call it.
    pub name: String,
    pub bytes: Vec<u8>,
    pub kind: InputKind,
}

/// How Argo CD would read an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    /// Documents, all of which must be objects.
    Stream,
    /// A YAML file of a plain directory: passed over if it can't be read and doesn't look like a
    /// manifest.
    YamlFile,
    /// A JSON file of a plain directory: exactly one object.
    JsonFile,
}

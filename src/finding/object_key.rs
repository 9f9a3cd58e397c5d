//! How a finding names an object.

/// An object's identity as the user wrote it, which stays the same through every stage.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ObjectKey {
    pub group: String,
    pub kind: String,
    /// `None` for a cluster-scoped object.
    pub namespace: Option<String>,
    /// Its `name`, or else its `generateName`.
    pub name: String,
    /// Tells apart the objects that share a `generateName`. It is 0 for any other.
    pub occurrence: usize,
}

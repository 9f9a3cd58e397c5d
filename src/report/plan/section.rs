//! The part of a report that shows one wave.

pub struct Section {
    /// `Sync wave 2`
    pub title: String,
    /// How long the wave takes, and what it waits for.
    pub summary: String,
    pub rows: Vec<Row>,
    pub warning: Option<String>,
}

#[derive(Clone)]
pub struct Row {
    pub kind: RowKind,
    /// An object's title, or the number of objects in a folded row.
    pub title: String,
    /// A time, or what is done to the object.
    pub tag: String,
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowKind {
    Unmoved,
    Moved,
    /// The row stands for many objects.
    Folded,
    Created,
    Updated,
    Pruned,
}

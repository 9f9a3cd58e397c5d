//! The sorts of arrow, with what each one means.

use super::shapes::{ArrowKind, EdgeStyle, Highlight, Picture};

pub struct Entry {
    pub name: &'static str,
    pub meaning: &'static str,
    pub kind: ArrowKind,
    pub highlight: Highlight,
}

pub const ENTRIES: [Entry; 12] = [
    Entry::plain(
        ArrowKind::Declared,
        "An annotation or a setting orders the two.",
    ),
    Entry::plain(
        ArrowKind::Inferred,
        "A rule has found that the later object needs the earlier.",
    ),
    Entry::plain(
        ArrowKind::Gate,
        "A Job holds the sync until something is ready that no wave can wait for.",
    ),
    Entry::between_apps(
        EdgeStyle::Firm,
        "The controller makes the app wait for the one that it needs, on every commit.",
    ),
    Entry::between_apps(
        EdgeStyle::Creates,
        "The parent applies the child's Application or ApplicationSet. This arrow is not a need.",
    ),
    Entry::between_apps(
        EdgeStyle::FirstSync,
        "The app waits when both are new, as for a parent's waves or a gate. An update may come out \
         of order.",
    ),
    Entry::between_apps(
        EdgeStyle::Updates,
        "The controller makes the app wait once it has synced. Its first sync may come out of order.",
    ),
    Entry::between_apps(
        EdgeStyle::NotHeld,
        "The app needs the other, and nothing makes it wait. It may still succeed by retrying.",
    ),
    Entry::between_apps(
        EdgeStyle::Reversed,
        "The app needs the other, but the other is made to wait for it.",
    ),
    Entry::between_apps(
        EdgeStyle::Soft,
        "The app uses the other, but can sync and turn healthy without it.",
    ),
    Entry::highlighted(
        Highlight::CriticalPath,
        "critical path",
        "The slowest chain. The sync can't be shorter than this.",
    ),
    Entry::highlighted(
        Highlight::Cycle,
        "cycle",
        "These depend on each other, so none can go first. Here an arrow points at what is depended \
         on, as in the error's message.",
    ),
];

impl Entry {
    const fn plain(kind: ArrowKind, meaning: &'static str) -> Self {
        Self {
            name: kind.name(),
            meaning,
            kind,
            highlight: Highlight::None,
        }
    }

    const fn between_apps(style: EdgeStyle, meaning: &'static str) -> Self {
        Self::plain(ArrowKind::App(style), meaning)
    }

    const fn highlighted(highlight: Highlight, name: &'static str, meaning: &'static str) -> Self {
        Self {
            name,
            meaning,
            kind: ArrowKind::Declared,
            highlight,
        }
    }
}

impl Picture {
    /// Whether it has anything that an entry explains.
    pub(super) fn shows(&self, entry: &Entry) -> bool {
        match entry.highlight {
            Highlight::None => self.arrows.iter().any(|arrow| arrow.kind == entry.kind),
            highlight => self.has_highlight(highlight),
        }
    }
}

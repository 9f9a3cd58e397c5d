//! What a migration did, for people to read.

use super::declaration::{Basis, Declaration};
use crate::app::App;
use crate::argocd;
use crate::declare::key::Key;

#[derive(Default)]
pub struct Summary {
    /// Objects whose number is gone from the files.
    pub numbers_removed: usize,
    /// Objects whose number stays in the files, and no longer counts.
    pub numbers_overridden: usize,
    /// Hooks whose number stays, and still counts.
    pub numbers_kept: usize,
    /// How many items of `depends-on` have evidence.
    pub backed: usize,
    pub assumed: usize,
    /// How many items all other keys have.
    pub other_declarations: usize,
    pub given_up: Vec<GivenUp>,
    pub notes: Vec<Note>,
    pub plugin: Plugin,
}

/// An order that is lost: each of the later objects used to wait for each of the earlier.
pub struct GivenUp {
    pub later: Vec<String>,
    pub earlier: Vec<String>,
}

/// Whether Argo CD will render the app through the plugin.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Plugin {
    /// The app has no order.
    #[default]
    NotNeeded,
    /// No Application was given.
    Unknown,
    InUse,
    Switched,
}

/// Something that the user should know about the result. Objects are named by their labels.
#[derive(Clone, PartialEq, Eq)]
pub enum Note {
    /// `existing-waves: replace` was set before.
    AlreadyReplaced,
    /// The settings file names objects that a chart rendered with these values.
    FitsTheseValues,
    /// Another app's kustomization, which uses files of this one.
    SharedWith(String),
    ClaimJoinsPod {
        claim: String,
        pod: String,
    },
    /// A Namespace has a dependency, which is an error if it is the destination.
    MayBeDestination(String),
    /// The app's own Application is ahead of other objects, as it was.
    OwnApplicationIsEarly(String),
    /// None of the Applications is known to be the app's own.
    MayHoldItself,
    /// Applications got dependencies, which the controller reads too.
    SeenByController,
    /// A rule of kapp or werf names nothing in the app.
    UnmatchedRule {
        object: String,
        rule: String,
    },
    /// kapp only waits for this object, but Argo CD would apply it.
    KappPlaceholder(String),
}

impl Summary {
    pub(super) fn count_numbers(&mut self, before: &App, after: &App) {
        for (id, old) in before.catalog.iter().filter(|(_, it)| it.is_applied()) {
            let new = &after[id];
            if argocd::written_wave(&new.object).is_none() {
                self.numbers_removed += usize::from(argocd::written_wave(&old.object).is_some());
            } else if new.tier != 0 {
                self.numbers_kept += 1;
            } else if new.wave != 0 {
                self.numbers_overridden += 1;
            }
        }
    }

    pub(super) fn count_declarations<'a>(&mut self, all: impl Iterator<Item = &'a Declaration>) {
        for declaration in all {
            for item in &declaration.items {
                match (declaration.key, &item.basis) {
                    (Key::DependsOn, Basis::Assumed(_)) => self.assumed += 1,
                    (Key::DependsOn, _) => self.backed += 1,
                    _ => self.other_declarations += 1,
                }
            }
        }
    }
}

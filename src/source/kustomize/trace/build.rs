//! The objects of a build, and the steps that Kustomize takes them through.

use std::ops::Range;

use super::identity::{Identity, Rename};
use super::patch::Patch;
use super::target::Applies;
use super::write::Write;

#[derive(Default)]
pub struct Build {
    pub origins: Vec<Origin>,
    /// The transformations, in the order in which Kustomize applies them.
    pub transformations: Vec<Transformation>,
}

/// Where objects enter a build.
pub enum Origin {
    /// One object, with its manifest or its entry in a generator.
    Local {
        identity: Identity,
        definition: Box<Write>,
        is_generated: bool,
    },
    /// Any number of objects that no local file shows: a remote base's, a chart's or a plugin's.
    Foreign,
}

pub struct Transformation {
    /// The positions of the origins whose objects it is given.
    pub origins: Range<usize>,
    pub action: Action,
}

pub enum Action {
    Rename(Rename),
    Patch(Patch),
    /// A transformer that is not traced. It may set any field that this text mentions, or without a
    /// text any field at all.
    Other(Option<String>),
}

/// One object's way through a build.
pub struct Journey<'a> {
    /// Each identity that it has had, oldest first.
    pub history: Vec<Identity>,
    /// The steps that it may have gone through, in order.
    pub actions: Vec<(&'a Action, Applies)>,
}

impl Build {
    /// `None` if the object is deleted on the way.
    pub fn follow(&self, origin: usize, first: Identity) -> Option<Journey<'_>> {
        let mut history = vec![first];
        let mut actions = Vec::new();
        for action in self.actions(origin) {
            let applies = match action {
                Action::Patch(patch) => patch.target.applies(&history),
                Action::Rename(_) | Action::Other(_) => Applies::Yes,
            };
            if applies == Applies::No {
                continue;
            }
            actions.push((action, applies));
            let current = history.last()?;
            let renamed = match action {
                Action::Rename(rename) => Some(rename.apply(current)),
                Action::Patch(patch) if applies == Applies::Yes && patch.deletes => return None,
                Action::Patch(patch) if applies == Applies::Yes => patch.rename(current),
                Action::Patch(_) | Action::Other(_) => None,
            };
            history.extend(renamed);
        }
        Some(Journey { history, actions })
    }

    /// The way of each local object, with the position of its origin.
    pub fn local_journeys(&self) -> impl Iterator<Item = (usize, Journey<'_>)> {
        self.origins
            .iter()
            .enumerate()
            .filter_map(|(position, origin)| match origin {
                Origin::Local { identity, .. } => {
                    Some((position, self.follow(position, identity.clone())?))
                }
                Origin::Foreign => None,
            })
    }

    /// The way of a rendered object, supposing that it comes from a foreign origin. `None` if its
    /// name shows that it doesn't.
    pub fn follow_back(&self, origin: usize, rendered: &Identity) -> Option<Journey<'_>> {
        let mut first = rendered.clone();
        for action in self.actions(origin).rev() {
            if let Action::Rename(rename) = action {
                first = rename.undo(first)?;
            }
        }
        self.follow(origin, first)
    }

    fn actions(&self, origin: usize) -> impl DoubleEndedIterator<Item = &Action> {
        self.transformations
            .iter()
            .filter(move |transformation| transformation.origins.contains(&origin))
            .map(|transformation| &transformation.action)
    }
}

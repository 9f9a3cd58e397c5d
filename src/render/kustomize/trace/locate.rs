//! From a place in a build's output to the place where it was written.

use std::collections::{HashMap, HashSet};

use super::build::{Action, Applies, Build, Identity, Journey, Origin};
use super::field::{Assignment, Field, Write, entries_at};
use super::read::{Root, read};
use crate::finding::Span;
use crate::render::checkout::Checkout;
use crate::render::files;
use crate::yaml::{Document, Value};

pub struct Locator {
    build: Build,
    output: Vec<Document>,
    /// The positions of the local origins, by the identity that their objects have in the output.
    local: HashMap<Identity, Vec<usize>>,
}

impl Locator {
    pub fn new(root: &Root, checkout: &Checkout, output: &str) -> Self {
        let _span = tracing::info_span!("retrace").entered();
        let build = read(root, checkout);
        let output = files::parse_yaml(String::new(), output.into()).unwrap_or_default();
        let rendered: HashSet<Identity> = output
            .iter()
            .map(|document| Identity::of(document.root()))
            .collect();
        let mut local: HashMap<Identity, Vec<usize>> = HashMap::new();
        for (position, mut journey) in build.local_journeys() {
            let Some(mut last) = journey.history.pop() else {
                continue;
            };
            // Kustomize gives no namespace to a kind that it knows to be cluster-scoped.
            let unscoped = Identity {
                namespace: String::new(),
                ..last.clone()
            };
            if !rendered.contains(&last) && rendered.contains(&unscoped) {
                last = unscoped;
            }
            local.entry(last).or_default().push(position);
        }
        Self {
            build,
            output,
            local,
        }
    }

    /// Where a span of the output was written. `None` unless exactly one place is sure to have
    /// given it.
    pub fn locate(&self, span: &Span) -> Option<Span> {
        let after = self
            .output
            .partition_point(|document| document.root().span().range().start <= span.range().start);
        let object = self.output.get(after.checked_sub(1)?)?.root();
        let field = Field::at(object, span)?;
        if field.is_identity() {
            return self.locate_identity(&Identity::of(object), &field);
        }
        let assignment = self.find_assignment(object, &field)?;
        if span.quote().is_empty() {
            return Some(assignment.span?.start());
        }
        if field.entry.key.span().contains(span) {
            return assignment.key_span;
        }
        assignment.span
    }

    fn locate_identity(&self, rendered: &Identity, field: &Field) -> Option<Span> {
        let [position] = self.local_origins(rendered) else {
            return None;
        };
        let Origin::Local {
            definition,
            is_generated,
            ..
        } = &self.build.origins[*position]
        else {
            return None;
        };
        let root = definition.value.value();
        if *is_generated {
            return Some(root.entry("name")?.span());
        }
        let entry = entries_at(root, &field.path).pop()?;
        // A name stands for its object, whatever became of it.
        let is_name = entry.name() == "name";
        (is_name || field.has_value(entry.value)).then(|| entry.span())
    }

    fn find_assignment(&self, object: Value, field: &Field) -> Option<Assignment<'_>> {
        let entries = entries_at(object, &field.path);
        // Items of a list are told apart only by this value.
        if entries
            .iter()
            .filter(|entry| field.has_value(entry.value))
            .count()
            > 1
        {
            return None;
        }
        let rendered = Identity::of(object);
        let position = match self.local_origins(&rendered) {
            [] => return self.find_foreign_assignment(&rendered, field),
            [position] => *position,
            _ => return None,
        };
        let Origin::Local {
            identity,
            definition,
            ..
        } = &self.build.origins[position]
        else {
            return None;
        };
        let journey = self.build.follow(position, identity.clone())?;
        last_assignment(&journey, Some(definition), field)
    }

    /// The patch that sets a field, whichever foreign origin the object comes from.
    fn find_foreign_assignment(
        &self,
        rendered: &Identity,
        field: &Field,
    ) -> Option<Assignment<'_>> {
        let mut found: Option<Assignment> = None;
        for (position, origin) in self.build.origins.iter().enumerate() {
            if !matches!(origin, Origin::Foreign) {
                continue;
            }
            let Some(journey) = self.build.follow_back(position, rendered) else {
                continue;
            };
            let assignment = last_assignment(&journey, None, field)?;
            if found.is_some_and(|earlier| !is_same_place(&earlier, &assignment)) {
                return None;
            }
            found = Some(assignment);
        }
        found
    }

    fn local_origins(&self, rendered: &Identity) -> &[usize] {
        if let Some(positions) = self.local.get(rendered) {
            return positions;
        }
        let is_generated = |position: &usize| {
            matches!(
                self.build.origins[*position],
                Origin::Local {
                    is_generated: true,
                    ..
                }
            )
        };
        match rendered
            .unhashed()
            .and_then(|unhashed| self.local.get(&unhashed))
        {
            Some(positions) if positions.iter().all(is_generated) => positions,
            _ => &[],
        }
    }
}

/// The assignment that gave a field its rendered value. Steps are undone from the last, up to one
/// that is sure to have set the field. Of those met on the way, just one must have that value.
///
/// A foreign object has no `definition`.
fn last_assignment<'a>(
    journey: &Journey<'a>,
    definition: Option<&'a Write>,
    field: &Field,
) -> Option<Assignment<'a>> {
    let mut candidates = Vec::new();
    for &(action, applies) in journey.actions.iter().rev() {
        let patch = match action {
            Action::Patch(patch) => patch,
            Action::Other(Some(text)) if !field.is_mentioned_in(text) => continue,
            Action::Other(_) => return None,
            Action::Rename(_) => continue,
        };
        for write in patch.writes.iter().rev() {
            let assignments = write.assignments(field);
            // A patch to a list may be for another item.
            let is_sure = applies == Applies::Yes && !field.is_in_list && !assignments.is_empty();
            candidates.extend(assignments);
            if is_sure {
                return only_one_with_value(candidates, field);
            }
        }
    }
    candidates.extend(definition?.assignments(field));
    only_one_with_value(candidates, field)
}

fn only_one_with_value<'a>(
    mut candidates: Vec<Assignment<'a>>,
    field: &Field,
) -> Option<Assignment<'a>> {
    candidates.retain(|assignment| field.has_value(assignment.value));
    let last = candidates.pop()?;
    candidates.is_empty().then_some(last)
}

fn is_same_place(one: &Assignment, other: &Assignment) -> bool {
    match (&one.span, &other.span) {
        (Some(one), Some(other)) => one.file() == other.file() && one.line() == other.line(),
        _ => false,
    }
}

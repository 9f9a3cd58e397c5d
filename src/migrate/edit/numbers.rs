//! Finds the hand-written numbers in the app's own files, and takes them out.

use std::collections::BTreeMap;

use super::annotate::{OBJECT, change_keys};
use super::files::{Draft, Place};
use super::finder::Finder;
use crate::argocd::phase::{Phase, Phases};
use crate::argocd::{HELM_WEIGHT, SYNC_WAVE};
use crate::k8s::manifest::Object;
use crate::waves::{App, Resource};
use crate::yaml::splice::{self, Comments, Segment};
use crate::yaml::{EditError, KeyChange, Value};

pub const WAVE_KEYS: [&str; 2] = [SYNC_WAVE, HELM_WEIGHT];

/// What a wave number is written in. The later variants may affect more than one object's wave.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Definition,
    Patch,
    /// These reach pod templates too.
    CommonAnnotations,
}

#[derive(Clone)]
struct Cut {
    reach: Reach,
    key: &'static str,
    /// The entry or the operation to remove, or the string that holds it.
    place: Place,
    /// The path within that string.
    inline: Option<Vec<Segment>>,
}

/// A set of numbers to remove.
#[derive(Default)]
pub struct Cuts(Vec<Cut>);

impl Cuts {
    /// The sets to try, from the largest. The empty set is not among them.
    pub fn choices(app: &App, finder: &mut Finder) -> Vec<Self> {
        let mut found = Vec::new();
        for (_, resource) in app.catalog.iter().filter(|(_, it)| it.is_applied()) {
            let mut cuts = cuts_of(&resource.object, finder);
            if let Some(cuts) = &mut cuts {
                for copy in &resource.duplicates {
                    cuts.extend(cuts_of(copy, finder).unwrap_or_default());
                }
            }
            found.push((resource, cuts));
        }
        let mut choices: Vec<Self> = [Reach::CommonAnnotations, Reach::Patch, Reach::Definition]
            .map(|reach| within(reach, &found))
            .into();
        choices.dedup_by_key(|cuts| cuts.0.len());
        choices.retain(|cuts| !cuts.0.is_empty());
        choices
    }

    /// Removes the numbers from the draft. A document in which that fails keeps them, which the
    /// render of the draft shows.
    pub fn apply(&self, draft: &mut Draft) {
        let mut by_document: BTreeMap<_, Vec<&Cut>> = BTreeMap::new();
        for cut in &self.0 {
            let key = cut.place.document_key();
            by_document.entry(key).or_default().push(cut);
        }
        for cuts in by_document.values() {
            if let Err(error) = draft.edit(&cuts[0].place, |text| cut_document(text, cuts)) {
                let file = cuts[0].place.file.path.display();
                tracing::info!("a number stays in {file}: {error}");
            }
        }
    }
}

/// The cuts of the objects that need none of a wider reach.
///
/// A hook's number counts as long as it is there, so the numbers of PreSync, and those of PostSync,
/// go all or none. A hook of several phases keeps its number, since it has one wave for them all.
fn within(reach: Reach, found: &[(&Resource, Option<Vec<Cut>>)]) -> Cuts {
    let can_go = |resource: &Resource, cuts: &Option<Vec<Cut>>| {
        let is_in_reach = |cuts: &Vec<Cut>| cuts.iter().all(|cut| cut.reach <= reach);
        resource.phases.iter().count() == 1 && cuts.as_ref().is_some_and(is_in_reach)
    };
    let staying: Phases = found
        .iter()
        .filter(|(resource, cuts)| !can_go(resource, cuts))
        .flat_map(|(resource, _)| resource.phases.iter())
        .filter(|&phase| phase != Phase::Sync)
        .collect();
    let mut chosen = Vec::new();
    for (resource, cuts) in found {
        if can_go(resource, cuts) && !resource.phases.overlaps(staying) {
            chosen.extend(cuts.iter().flatten().cloned());
        }
    }
    Cuts(chosen)
}

/// `None` if a number of the object is out of reach.
fn cuts_of(object: &Object, finder: &mut Finder) -> Option<Vec<Cut>> {
    let mut cuts = Vec::new();
    for key in WAVE_KEYS {
        let Some(entry) = object.annotation_entry(key) else {
            continue;
        };
        let definition = finder.definition(object);
        let own = definition.map(|place| place.join(OBJECT).join(&[key]));
        // A patch may hide the object's own number, which would come to light once the patch is
        // cut.
        let own = own.filter(|place| place.value().is_some());
        let own_text = own.as_ref().and_then(|place| place.value()?.text());
        let located = finder.locate(&entry.span());
        let is_in_definition = match (&own, &located) {
            (Some(own), Some((place, _))) => own.document_key() == place.document_key(),
            (Some(_), None) => own_text == entry.value.text(),
            (None, _) => false,
        };
        if !is_in_definition {
            let (place, offset) = located?;
            cuts.push(in_kustomize_file(key, place, offset)?);
        }
        cuts.extend(own.map(|place| Cut {
            reach: Reach::Definition,
            key,
            place,
            inline: None,
        }));
    }
    Some(cuts)
}

fn in_kustomize_file(key: &'static str, mut place: Place, offset: usize) -> Option<Cut> {
    if place.is_near_secret() {
        return None;
    }
    let is_common = place.path.first()?.is_key("commonAnnotations");
    let mut inline = None;
    match splice::literal_lines(place.value()?) {
        Some(lines) => {
            let patch = splice::parse_text(&place.file.body[lines.clone()]).ok()?;
            let path = splice::path_to(patch.root(), offset.checked_sub(lines.start)?);
            inline = Some(removable(key, path)?);
        }
        None => place.path = removable(key, place.path)?,
    }
    let reach = if is_common {
        Reach::CommonAnnotations
    } else {
        Reach::Patch
    };
    Some(Cut {
        reach,
        key,
        place,
        inline,
    })
}

/// What to remove for a number at this path: its entry, or its operation in a JSON patch.
fn removable(key: &str, path: Vec<Segment>) -> Option<Vec<Segment>> {
    match path.as_slice() {
        [operation @ Segment::Item(_), value] if value.is_key("value") => {
            Some(vec![operation.clone()])
        }
        // An operation that sets all annotations also clears the others.
        [Segment::Item(_), ..] => None,
        [.., last] if last.is_key(key) => Some(path),
        _ => None,
    }
}

fn cut_document(text: &str, cuts: &[&Cut]) -> Result<String, EditError> {
    let mut text = text.to_owned();
    let mut paths = Vec::new();
    let mut by_string: BTreeMap<&[Segment], Vec<Vec<Segment>>> = BTreeMap::new();
    for cut in cuts {
        match &cut.inline {
            Some(inner) => by_string
                .entry(&cut.place.path)
                .or_default()
                .push(inner.clone()),
            None => paths.push(cut.place.path.clone()),
        }
    }
    for (string, inner_paths) in by_string {
        let document = splice::parse_text(&text)?;
        let lines = splice::value_at(document.root(), string).and_then(splice::literal_lines);
        let lines = lines.ok_or(EditError::NoSuchItem)?;
        match cut_patch(&text[lines.clone()], &inner_paths)? {
            Some(patch) => text.replace_range(lines, &patch),
            // The item of `patches` goes, with its target.
            None => paths.push(string.iter().take(2).cloned().collect()),
        }
    }
    match splice::cut(&text, &paths, Comments::Keep) {
        Err(_) if cuts.iter().all(|cut| cut.reach == Reach::Definition) => unshare(&text, cuts),
        result => result,
    }
}

/// `None` if the patch would do nothing any more.
fn cut_patch(patch: &str, paths: &[Vec<Segment>]) -> Result<Option<String>, EditError> {
    let rest = match splice::cut(patch, paths, Comments::Keep) {
        Err(EditError::NothingLeft) => return Ok(None),
        result => result?,
    };
    let document = splice::parse_text(&rest)?;
    let has_only = |map: Value, keys: &[&str]| {
        map.is_map() && map.entries().iter().all(|it| keys.contains(&&*it.name()))
    };
    let root = document.root();
    let only_names = has_only(root, &["apiVersion", "kind", "metadata"])
        && root
            .get("metadata")
            .is_none_or(|metadata| has_only(metadata, &["name", "namespace"]));
    Ok((!only_names).then_some(rest))
}

/// Removes numbers that an anchor shares, or that are written twice.
fn unshare(text: &str, cuts: &[&Cut]) -> Result<String, EditError> {
    let mut changes = Vec::new();
    for cut in cuts {
        let path = &cut.place.path;
        let change = KeyChange {
            map: OBJECT,
            key: cut.key,
            value: None,
        };
        changes.push((&path[..path.len() - OBJECT.len() - 1], change));
    }
    change_keys(text, changes)
}

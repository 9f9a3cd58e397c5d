//! Applies the `objects` of the settings file: annotations for objects that the user can't edit.

use crate::app::catalog::Catalog;
use crate::app::resolve::{Question, Resolver};
use crate::app::resource::Resource;
use crate::declare::declarations::Declarations;
use crate::declare::key::{self, Key};
use crate::declare::reference::Reference;
use crate::declare::written::RawValue;
use crate::finding::{Code, Finding, has_errors};
use crate::graph::{ByItem, ItemId};
use crate::limits;
use crate::settings::OrderSettings;

/// The objects that one entry is for.
struct Matched {
    ids: Vec<ItemId>,
    /// Whether it names them by a glob or a shared id.
    under_glob: bool,
}

/// `item_count` counts what has been declared. Past the limit nothing more is applied.
pub fn apply(
    catalog: Catalog,
    settings: &OrderSettings,
    item_count: &mut usize,
    findings: &mut Vec<Finding>,
) -> Catalog {
    let matched = match_entries(&catalog, settings, findings);
    catalog.revised(|resources| {
        for (entry, matched) in settings.objects.iter().zip(matched) {
            for annotation in &entry.annotations {
                let raw = RawValue {
                    owner: &entry.reference,
                    text: &annotation.text,
                    span: annotation.span.clone(),
                    under_glob: matched.under_glob,
                };
                match Key::named(&annotation.key) {
                    Some(key) if key.is_for_controller() => findings.push(unwritten(key, &raw)),
                    Some(key) => declare(resources, &matched.ids, key, &raw, item_count, findings),
                    None => findings.push(unknown_key(&annotation.key, &raw)),
                }
            }
        }
    })
}

fn match_entries(
    catalog: &Catalog,
    settings: &OrderSettings,
    findings: &mut Vec<Finding>,
) -> Vec<Matched> {
    let mut resolver = Resolver::new(catalog, settings.missing_refs);
    let mut matched = Vec::new();
    for entry in &settings.objects {
        let reference = Reference::parse(&entry.reference);
        let question = Question {
            lead_in: "`objects` names",
            text: &entry.reference,
            span: Some(&entry.span),
            asker: None,
        };
        let ids = resolver.require(&reference, &question, findings).to_vec();
        let under_glob = ids.len() > 1 || reference.is_ok_and(|reference| reference.is_glob());
        matched.push(Matched { ids, under_glob });
    }
    matched
}

fn declare(
    resources: &mut ByItem<Resource>,
    ids: &[ItemId],
    key: Key,
    raw: &RawValue,
    item_count: &mut usize,
    findings: &mut Vec<Finding>,
) {
    // Tried once on its own, so that a fault is reported once however many objects match.
    let mut trial = Declarations::default();
    let mut faults = Vec::new();
    trial.add(key, raw, &mut faults);
    *item_count += trial.item_count().max(1) * ids.len();
    if !has_errors(&faults) && *item_count <= limits::DECLARED_ITEMS {
        for &id in ids {
            resources[id].declared.add(key, raw, findings);
            // `last: false` here is the way to keep a nameless object in its wave.
            if key == Key::Last && !raw.text.trim().is_empty() {
                resources[id].implied.last = None;
            }
        }
    }
    findings.append(&mut faults);
}

fn unwritten(key: Key, raw: &RawValue) -> Finding {
    let message = format!("the controller can't see `{key}` in the settings file");
    let finding = Finding::error(Code::BadSetting, message).at(raw.span.clone());
    finding.help("write it as an annotation of the Application")
}

fn unknown_key(word: &str, raw: &RawValue) -> Finding {
    Finding::error(
        Code::BadSetting,
        format!("unknown key `{word}` for {}", raw.owner),
    )
    .at(raw.span.clone())
    .help(key::suggest(word, ""))
}

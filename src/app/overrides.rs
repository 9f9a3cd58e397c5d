//! Applies the `objects` of the settings file: annotations for objects that the user can't edit.

use super::declared::{self, Declared, Source};
use super::index::Index;
use super::keys::DECLARATIONS;
use super::reference::Reference;
use super::resolve::{Found, Resolver};
use super::{App, missing};
use crate::finding::{Code, Finding, has_errors};
use crate::limits;
use crate::settings::file::ObjectRule;

/// `items` counts what has been declared. Past the limit nothing more is applied.
pub fn apply(app: &mut App, items: &mut usize, findings: &mut Vec<Finding>) {
    let rules = std::mem::take(&mut app.settings.order.objects);
    let mut resolver = Resolver::new(app);
    let matches: Vec<_> = rules
        .iter()
        .map(|rule| matching(&mut resolver, rule, findings))
        .collect();
    for (rule, (ids, under_glob)) in rules.iter().zip(matches) {
        for annotation in &rule.annotations {
            let (key, span) = (annotation.key.as_str(), annotation.span.clone());
            if !DECLARATIONS.contains(&key) {
                let finding = Finding::error(
                    Code::BadSetting,
                    format!("unknown key `{key}` for {}", rule.reference),
                );
                findings.push(finding.at(span).help(declared::nearest_key(key, "")));
                continue;
            }
            // Tried once on its own, so that a fault is reported once however many objects match.
            let source = Source {
                owner: &rule.reference,
                text: &annotation.text,
                span,
                under_glob,
            };
            let (mut trial, mut faults) = (Declared::default(), Vec::new());
            trial.add(key, &source, &mut faults);
            *items += trial.items().max(1) * ids.len();
            for &id in ids
                .iter()
                .take_while(|_| !has_errors(&faults) && *items <= limits::DECLARED_ITEMS)
            {
                app.resources[id].declared.add(key, &source, findings);
            }
            findings.append(&mut faults);
        }
    }
    if !rules.is_empty() {
        app.index = Index::new(&app.resources);
    }
}

/// The objects that a rule is for, and whether it names them by a glob or a shared id.
fn matching(
    resolver: &mut Resolver,
    rule: &ObjectRule,
    findings: &mut Vec<Finding>,
) -> (Found, bool) {
    let reference = Reference::parse(&rule.reference);
    let asked = missing::Asked {
        who: "`objects` names",
        text: &rule.reference,
        span: Some(&rule.span),
        from: None,
    };
    let found = resolver.require(&reference, &asked, findings);
    let under_glob = found.len() > 1 || reference.is_ok_and(|reference| reference.is_glob());
    (found, under_glob)
}

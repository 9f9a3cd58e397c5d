//! Applies the `objects` of the settings file: annotations for objects that the user can't edit.

use super::declared::{self, Declared, Source};
use super::index::Index;
use super::keys::DECLARATIONS;
use super::reference::Reference;
use super::resolve::Resolver;
use super::{App, Id, missing};
use crate::finding::{Code, Finding, has_errors};
use crate::settings::file::ObjectRule;

pub fn apply(app: &mut App, findings: &mut Vec<Finding>) {
    let rules = std::mem::take(&mut app.settings.objects);
    let mut resolver = Resolver::new(app);
    let matches: Vec<_> = rules.iter().map(|rule| matching(&mut resolver, rule, findings)).collect();
    for (rule, (ids, under_glob)) in rules.iter().zip(matches) {
        for annotation in &rule.annotations {
            let (key, span) = (annotation.key.as_str(), annotation.span.clone());
            if !DECLARATIONS.contains(&key) {
                let finding = Finding::error(Code::BadSetting, format!("unknown key `{key}` for {}", rule.reference));
                findings.push(finding.at(span).help(declared::nearest_key(key, "")));
                continue;
            }
            // Tried once on its own, so that a fault is reported once however many objects match.
            let source = Source { owner: &rule.reference, text: &annotation.text, span, under_glob };
            let mut faults = Vec::new();
            Declared::default().add(key, &source, &mut faults);
            for &id in ids.iter().filter(|_| !has_errors(&faults)) {
                app.resources[id].declared.add(key, &source, findings);
            }
            findings.append(&mut faults);
        }
    }
    if !rules.is_empty() {
        app.index = Index::new(&app.resources);
    }
}

/// The objects that a rule is for, and whether it names them by a glob.
fn matching(resolver: &mut Resolver, rule: &ObjectRule, findings: &mut Vec<Finding>) -> (Vec<Id>, bool) {
    let reference = Reference::parse(&rule.reference);
    let asked = missing::Asked { who: "`objects` names", text: &rule.reference, span: Some(&rule.span), from: None };
    let found = resolver.require(&reference, &asked, findings);
    (found.to_vec(), found.len() > 1 || reference.is_ok_and(|reference| reference.is_glob()))
}

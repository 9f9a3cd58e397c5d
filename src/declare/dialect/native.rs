//! `argocd-dag/…`

use super::annotation;
use crate::declare::declarations::Declarations;
use crate::declare::generated::{GENERATED, REASON, WARNING};
use crate::declare::key::{self, Key, PREFIX};
use crate::finding::{Code, Finding};
use crate::yaml::Entry;

pub fn read(
    entry: Entry,
    owner: &str,
    declarations: &mut Declarations,
    findings: &mut Vec<Finding>,
) {
    let name = entry.key.text().unwrap_or_default();
    if [REASON, WARNING, GENERATED].contains(&name) {
        return;
    }
    let word = name.strip_prefix(PREFIX).unwrap_or(name);
    let Some(key) = Key::named(word) else {
        let message = format!("{owner} has an unknown annotation `{name}`");
        let finding = Finding::error(Code::UnknownAnnotation, message).at(entry.key.span());
        findings.push(finding.help(key::suggest(word, PREFIX)));
        return;
    };
    if let Some(raw) = annotation::value(entry, owner, findings) {
        declarations.add(key, &raw, findings);
    }
}

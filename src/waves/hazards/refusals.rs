//! Objects that the API server will refuse in any order: those in a version that their CRD doesn't
//! serve, and those that are too large for client-side apply.

use std::collections::BTreeMap;

use crate::argocd::SyncOption;
use crate::argocd::handling::Apply;
use crate::finding::{Code, Finding, Severity, words};
use crate::k8s::json;
use crate::k8s::kind::{Kind, KindId};
use crate::waves::app::App;
use crate::waves::resource::Resource;

/// How many objects a message names.
const NAMED: usize = 4;
/// What Kubernetes allows for all the annotations of an object.
const ANNOTATION_BYTES: usize = 256 << 10;

/// One finding for each kind and version.
pub fn unserved_versions(app: &App) -> Vec<Finding> {
    let mut users: BTreeMap<(KindId, &str), Vec<&Resource>> = BTreeMap::new();
    for (_, resource) in app.catalog.iter() {
        let (kind, version) = (
            &app.catalog.kinds[resource.kind_id],
            resource.object.version(),
        );
        if resource.is_applied() && kind.is_custom() && kind.lacks_version(version) {
            let key = (resource.kind_id, version);
            users.entry(key).or_default().push(resource);
        }
    }
    let mut findings = Vec::new();
    for ((kind, version), users) in users {
        let labels = words::some_of(users.iter().map(|user| &user.label), NAMED);
        let mut finding =
            unserved_version(&app.catalog.kinds[kind], version, &labels).at(users[0].object.span());
        for user in users {
            finding = finding.about(user.key(), version.to_owned());
        }
        findings.push(finding);
    }
    findings
}

/// `users` names the objects that are written in that version.
pub fn unserved_version(kind: &Kind, version: &str, users: &str) -> Finding {
    let message = format!(
        "the CRD of {} doesn't serve `{}/{version}`, so the sync of {users} fails",
        kind.kind, kind.group
    );
    Finding::warning(Code::UnservedVersion, message).help(how_to_update(kind))
}

pub fn how_to_update(kind: &Kind) -> String {
    let served = kind.versions.iter().flatten();
    let served = Vec::from_iter(served.map(|version| format!("`{}/{version}`", kind.group)));
    match served.as_slice() {
        [] => "give a version of the CRD `served: true`".to_owned(),
        _ => format!("change `apiVersion` to {}", served.join(" or ")),
    }
}

pub fn large_objects(app: &App) -> Vec<Finding> {
    let mut large = Vec::new();
    for (_, resource) in app.catalog.iter() {
        if resource.is_applied()
            && app.handling(resource).apply == Apply::ClientSide
            && is_too_large(resource)
        {
            large.push(resource);
        }
    }
    let Some(first) = large.first() else {
        return Vec::new();
    };
    let labels = words::some_of(large.iter().map(|resource| &resource.label), NAMED);
    let verb = if large.len() == 1 { "is" } else { "are" };
    let message = format!("{labels} {verb} too large for client-side apply");
    let option = SyncOption::ServerSideApply.text();
    let mut finding = Finding::warning(Code::TooLarge, message)
        .at(first.object.span())
        .note(
            "client-side apply copies the object into an annotation, and annotations are limited \
             to 262,144 bytes",
        )
        .help(format!(
            "give the Application or the object the sync option `{option}`"
        ));
    if !app.settings.context.has_application {
        finding.severity = Severity::Note;
        finding = finding.help("if the Application has it, `--application` lets this check see it");
    }
    for resource in large {
        finding = finding.about(resource.key(), None);
    }
    vec![finding]
}

/// The object's own annotations count twice: as themselves, and in the copy.
fn is_too_large(resource: &Resource) -> bool {
    // Most objects are spared the conversion. Escapes and the annotations may add this much.
    if resource.object.root().span().range().len() < ANNOTATION_BYTES / 4 {
        return false;
    }
    let object = resource.object.root().to_json();
    let copy = object.to_string();
    // Go writes each of these as an escape of six bytes.
    let escapes = copy.matches(['<', '>', '&']).count() * 5;
    let annotations = json::pairs(&object["metadata"]["annotations"]);
    let own: usize = annotations.map(|(key, text)| key.len() + text.len()).sum();
    copy.len() + escapes + own > ANNOTATION_BYTES
}

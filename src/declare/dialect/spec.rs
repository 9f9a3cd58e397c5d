//! An Application's `spec.dependsOn`, as Flux writes it.

use crate::argocd::kinds::APPLICATION;
use crate::declare::declarations::Declarations;
use crate::declare::key::Key;
use crate::declare::written::RawValue;
use crate::finding::{Code, Finding};
use crate::k8s::manifest::Object;
use crate::yaml::Value;

pub fn read_spec(
    object: &Object,
    owner: &str,
    declarations: &mut Declarations,
    findings: &mut Vec<Finding>,
) {
    if !APPLICATION.matches(object.group(), object.kind()) {
        return;
    }
    let Some(entry) = object
        .root()
        .get("spec")
        .and_then(|spec| spec.entry("dependsOn"))
    else {
        return;
    };
    let items = references(entry.value).unwrap_or_else(|| {
        let message = format!("{owner} has an invalid `spec.dependsOn`");
        let help = "each item is a reference, or `name` with an optional `namespace`";
        findings.push(
            Finding::error(Code::BadAnnotation, message)
                .at(entry.span())
                .help(help),
        );
        Vec::new()
    });
    let raw = RawValue {
        owner,
        text: &items.join(","),
        span: entry.span(),
        under_glob: false,
    };
    declarations.add(Key::DependsOn, &raw, findings);
    declarations.in_spec = Some(items);
}

/// The items as the annotation takes them, or `None` if one is invalid.
fn references(value: Value) -> Option<Vec<String>> {
    let items: Vec<Value> = if value.is_list() {
        value.items().collect()
    } else {
        vec![value]
    };
    items
        .into_iter()
        .filter(|item| !item.is_null())
        .map(reference)
        .collect()
}

fn reference(item: Value) -> Option<String> {
    if let Some(text) = item.text() {
        return Some(text.to_owned());
    }
    if !item
        .entries()
        .iter()
        .all(|field| matches!(&*field.name(), "name" | "namespace"))
    {
        return None;
    }
    let name = item.text_at("name")?;
    match item.text_at("namespace") {
        Some(namespace) => Some(format!("Application/{namespace}/{name}")),
        None => Some(name.to_owned()),
    }
}

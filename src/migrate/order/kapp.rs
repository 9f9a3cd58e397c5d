//! kapp's `change-group` and `change-rule`. Only the rules about applying count.

use std::collections::HashMap;

use crate::app::{App, Resource};
use crate::graph::ItemId;
use crate::k8s::well_known::{CRD, NAMESPACE};
use crate::yaml::Entry;

const GROUP: &str = "kapp.k14s.io/change-group";
const RULE: &str = "kapp.k14s.io/change-rule";
pub const EXISTS: &str = "kapp.k14s.io/exists";

pub const RULE_HELP: &str = "write it as in `upsert after upserting GROUP`";

/// A rule that makes an object wait, or be waited for.
pub struct Rule {
    pub is_after: bool,
    pub group: String,
}

pub struct Malformed;

/// The members of each group, with kapp's own groups for CRDs and Namespaces.
pub fn groups(app: &App) -> HashMap<String, Vec<ItemId>> {
    let mut groups: HashMap<String, Vec<ItemId>> = HashMap::new();
    for (id, resource) in app.catalog.iter() {
        let written = entries(resource, GROUP);
        let mut names: Vec<&str> = written.iter().filter_map(|it| it.value.text()).collect();
        if resource.is(&CRD) {
            names.push("change-groups.kapp.k14s.io/crds");
            names.push("change-groups.kapp.k14s.io/crds-{crd-group}-{crd-kind}");
        } else if resource.is(&NAMESPACE) {
            names.push("change-groups.kapp.k14s.io/namespaces");
            names.push("change-groups.kapp.k14s.io/namespaces-{name}");
        }
        for name in names {
            groups.entry(fill_in(name, resource)).or_default().push(id);
        }
    }
    groups
}

pub fn rules(resource: &Resource) -> Vec<Entry<'_>> {
    entries(resource, RULE)
}

/// `None` for a rule about deletion.
pub fn parse(text: &str, resource: &Resource) -> Result<Option<Rule>, Malformed> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let [
        own @ ("upsert" | "delete"),
        timing @ ("after" | "before"),
        other @ ("upserting" | "deleting"),
        group,
    ] = words[..]
    else {
        return Err(Malformed);
    };
    Ok((own == "upsert" && other == "upserting").then(|| Rule {
        is_after: timing == "after",
        group: fill_in(group, resource),
    }))
}

/// A key may be repeated with a suffix, as in `change-rule.1`.
fn entries<'a>(resource: &'a Resource, key: &str) -> Vec<Entry<'a>> {
    let mut entries = resource.object.annotations();
    entries.retain(|entry| {
        let name = entry.name();
        let suffix = name.strip_prefix(key);
        suffix.is_some_and(|suffix| suffix.is_empty() || suffix.starts_with('.'))
    });
    entries
}

fn fill_in(name: &str, resource: &Resource) -> String {
    let field = |path| resource.object.root().text_at(path).unwrap_or_default();
    let placeholders = [
        ("{api-group}", &*resource.group),
        ("{kind}", &resource.kind),
        ("{name}", &resource.written_name),
        ("{namespace}", resource.scope()),
        ("{crd-kind}", field("spec.names.kind")),
        ("{crd-group}", field("spec.group")),
    ];
    let mut name = name.trim().to_owned();
    for (placeholder, value) in placeholders {
        name = name.replace(placeholder, value);
    }
    name
}

//! werf's `werf.io/weight` and `werf.io/deploy-dependency-*`.

use crate::app::Resource;
use crate::argocd::HELM_WEIGHT;
use crate::k8s::well_known::{CRD, NAMESPACE};
use crate::yaml::Entry;

pub const WEIGHT: &str = "werf.io/weight";
const DEPENDENCY: &str = "werf.io/deploy-dependency-";

pub const DEPENDENCY_HELP: &str = "write it as in `state=ready,kind=StatefulSet,name=db`";

/// Each field that is given must fit.
#[derive(Default)]
pub struct Selector<'a> {
    name: Option<&'a str>,
    namespace: Option<&'a str>,
    kind: Option<&'a str>,
    group: Option<&'a str>,
    version: Option<&'a str>,
    /// werf waits only until the object exists.
    pub is_present_enough: bool,
}

pub fn dependencies(resource: &Resource) -> Vec<Entry<'_>> {
    let mut entries = resource.object.annotations();
    entries.retain(|entry| entry.name().starts_with(DEPENDENCY));
    entries
}

/// `None` for an object that weights don't order: one with a dependency, and by default a CRD or a
/// Namespace, which come first in any case. The error is the entry that holds no number.
pub fn weight(resource: &Resource) -> Result<Option<i64>, Entry<'_>> {
    if !dependencies(resource).is_empty() {
        return Ok(None);
    }
    let number = |entry: Entry| entry.value.text()?.trim().parse().ok();
    if let Some(entry) = resource.object.annotation_entry(WEIGHT) {
        return number(entry).map(Some).ok_or(entry);
    }
    if resource.is(&CRD) || resource.is(&NAMESPACE) {
        return Ok(None);
    }
    let hook_weight = resource.object.annotation_entry(HELM_WEIGHT);
    Ok(Some(hook_weight.and_then(number).unwrap_or(0)))
}

impl<'a> Selector<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut selector = Self::default();
        let mut names_something = false;
        for pair in text.split(',').filter(|pair| !pair.trim().is_empty()) {
            let (key, value) = pair.split_once('=')?;
            let value = value.trim().trim_matches(['"', '\'']);
            let field = match (key.trim(), value) {
                ("state", "ready" | "present") => {
                    selector.is_present_enough = value == "present";
                    continue;
                }
                // Whether the object is in the release is plain from the app itself.
                ("external", _) => continue,
                ("name", _) => &mut selector.name,
                ("namespace", _) => &mut selector.namespace,
                ("kind", _) => &mut selector.kind,
                ("group", _) => &mut selector.group,
                ("version", _) => &mut selector.version,
                _ => return None,
            };
            *field = Some(value);
            names_something = true;
        }
        names_something.then_some(selector)
    }

    pub fn matches(&self, resource: &Resource) -> bool {
        let api_version = resource.object.root().text_at("apiVersion");
        let version = api_version.and_then(|text| text.rsplit('/').next());
        let fits = |wanted: Option<&str>, own: &str| wanted.is_none_or(|wanted| wanted == own);
        fits(self.name, &resource.written_name)
            && fits(self.kind, &resource.kind)
            && fits(self.group, &resource.group)
            && fits(self.version, version.unwrap_or_default())
            // Without a destination, an object that names no namespace may be in any.
            && (fits(self.namespace, resource.scope()) || resource.namespace.as_deref() == Some(""))
    }
}

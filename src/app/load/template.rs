//! The declarations in an ApplicationSet's template. The controller reads them on the apps.

use crate::app::resource::Resource;
use crate::argocd::kinds::APPLICATION_SET;
use crate::declare::dialect;
use crate::finding::{Code, Finding, Severity};
use crate::settings::{OrderApps, OrderSettings};

/// Reports the malformed declarations in a set's template. What a reference means is known only in
/// the cluster.
pub fn check_set_template(
    resource: &Resource,
    settings: &OrderSettings,
    findings: &mut Vec<Finding>,
) {
    if !resource.is(&APPLICATION_SET) {
        return;
    }
    let Some(annotations) = resource
        .object
        .root()
        .at("spec.template.metadata.annotations")
    else {
        return;
    };
    let mut entries = annotations.entries();
    // Skip the keys with placeholders, which the set fills in.
    entries.retain(|entry| !entry.name().contains("{{"));
    entries.retain(|entry| entry.value.text().is_none_or(|text| !text.contains("{{")));

    let owner = format!("the template of {}", resource.label);
    let mut found = Vec::new();
    let declared = dialect::read_annotations(entries, &owner, &settings.ignore_keys, &mut found);
    for mention in &declared.depends_on {
        if let Err(error) = mention.reference() {
            let message = format!("{owner} depends on `{}`, which {error}", mention.text);
            let finding = Finding::error(Code::BadReference, message);
            found.push(
                finding
                    .at_item(mention.span.clone(), &mention.text)
                    .help(error.help()),
            );
        }
    }
    let first = declared.depends_on.first().map(|mention| &mention.span);
    let first = first.or(declared.selectors.first().map(|selector| &selector.span));
    if let Some(span) = first.or(declared.infer_apps.as_ref())
        && settings.order_apps == OrderApps::Waves
    {
        let message = format!(
            "only `argocd-dag controller` orders the apps of {}",
            resource.label
        );
        let finding = Finding::new(Severity::Note, Code::NoEffect, message).at(span.clone());
        found.push(finding.help("install it, and set `order-apps: controller`"));
    }
    findings.extend(
        found
            .into_iter()
            .map(|finding| finding.about(resource.key(), None)),
    );
}

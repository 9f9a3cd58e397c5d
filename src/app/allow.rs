//! `allow`: the warnings and notes that the user has read, and wants passed over.

use std::collections::HashMap;

use super::model::App;
use crate::finding::{Code, Finding, ObjectKey};
use crate::settings::OrderSettings;

pub struct Allowed<'a> {
    /// The codes that are allowed for the whole app.
    everywhere: Vec<Code>,
    by_object: HashMap<ObjectKey, &'a [Code]>,
}

impl<'a> Allowed<'a> {
    pub fn new(app: &'a App, findings: &mut Vec<Finding>) -> Self {
        let everywhere = allowed_codes(&app.settings.order, findings);
        let mut by_object = HashMap::new();
        for (_, resource) in app.catalog.iter() {
            if !resource.declared.allow.is_empty() {
                by_object.insert(resource.key(), resource.declared.allow.as_slice());
            }
        }
        Self {
            everywhere,
            by_object,
        }
    }

    /// Drops the allowed findings. One about several objects stays until each of them allows it.
    pub fn filter(&self, findings: Vec<Finding>) -> Vec<Finding> {
        let mut kept = Vec::new();
        for mut finding in findings {
            let code = finding.code;
            let allows = |key| {
                self.by_object
                    .get(key)
                    .is_some_and(|codes| codes.contains(&code))
            };
            let all_allow = !finding.objects.is_empty()
                && finding.objects.iter().all(|object| allows(&object.key));
            if all_allow || self.everywhere.contains(&code) {
                if !finding.is_error() {
                    continue;
                }
                finding
                    .notes
                    .push("`allow` can't pass over an error".to_owned());
            }
            kept.push(finding);
        }
        kept
    }
}

/// The codes of the `allow` setting. An unknown code is reported.
pub fn allowed_codes(settings: &OrderSettings, findings: &mut Vec<Finding>) -> Vec<Code> {
    let mut codes = Vec::new();
    for name in &settings.allow {
        match name.parse::<Code>() {
            Ok(code) => codes.push(code),
            Err(error) => {
                let message = format!("`allow` has the unknown code `{name}`");
                let finding =
                    Finding::error(Code::BadSetting, message).at(settings.allow_span.clone());
                findings.push(finding.help(error.to_string()));
            }
        }
    }
    codes
}

//! The error for a name that is no setting.

use super::table::ROWS;
use crate::finding::{Code, Finding, words};

/// `noun` is what the user took the name for: a setting, or a plugin parameter.
pub fn unknown_name(noun: &str, name: &str) -> Finding {
    let finding = Finding::error(Code::BadSetting, format!("unknown {noun} `{name}`"));
    match suggestion(name) {
        Some(known) => finding.help(format!("did you mean `{known}`?")),
        None => finding.help("`argocd-dag docs settings` lists the settings"),
    }
}

fn suggestion(name: &str) -> Option<&'static str> {
    let mut candidates = vec!["objects", "rules"];
    for row in ROWS {
        // The user wrote the setting's flag, or left out its block.
        if row.flag == name || row.name.rsplit('.').next() == Some(name) {
            return Some(row.name);
        }
        candidates.push(row.name);
        if let Some((block, _)) = row.name.split_once('.') {
            candidates.push(block);
        }
    }
    candidates.retain(|&candidate| candidate != name);
    words::nearest(name, candidates)
}

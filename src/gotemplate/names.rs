//! Names as Kubernetes checks them, and as Argo CD makes them.

const NAME_LENGTH: usize = 253;
const LABEL_LENGTH: usize = 63;

/// Argo CD's `normalize`.
pub fn normalize(name: &str) -> String {
    let is_allowed = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '-' | '.');
    let name: String = name
        .chars()
        .map(|c| c.to_lowercase().next().unwrap_or(c))
        .map(|c| if is_allowed(c) { c } else { '-' })
        .take(NAME_LENGTH)
        .collect();
    name.trim_matches(['-', '.']).to_owned()
}

/// A DNS subdomain.
pub fn is_object_name(name: &str) -> bool {
    let is_allowed = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '-');
    name.len() <= NAME_LENGTH
        && name
            .split('.')
            .all(|part| has_plain_ends(part) && part.chars().all(is_allowed))
}

pub fn is_label_key(key: &str) -> bool {
    let name = match key.split_once('/') {
        Some((prefix, name)) if is_object_name(prefix) => name,
        Some(_) => return false,
        None => key,
    };
    !name.is_empty() && is_label_value(name)
}

pub fn is_label_value(value: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    value.is_empty()
        || value.len() <= LABEL_LENGTH && has_plain_ends(value) && value.chars().all(is_allowed)
}

fn has_plain_ends(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(is_plain) && text.ends_with(is_plain)
}

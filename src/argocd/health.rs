//! Which kinds a wave waits for.

use wildmatch::WildMatch;

/// Whether Argo CD has a health check for a kind. `extra` holds `Kind`, `group/Kind` or `Kind.group`, with wildcards.
pub fn is_checked(group: &str, kind: &str, extra: &[String]) -> bool {
    let names = [format!("{group}/{kind}"), format!("{kind}.{group}"), kind.to_owned()];
    let mut built_in = include_str!("health-checked.txt").lines().filter(|line| !line.starts_with('#'));
    built_in.any(|line| line == names[0] || (line.contains('*') && WildMatch::new(line).matches(&names[0])))
        || extra.iter().any(|pattern| names.iter().any(|name| WildMatch::new_case_insensitive(pattern).matches(name)))
}

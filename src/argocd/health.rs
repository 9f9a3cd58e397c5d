//! Which kinds a wave waits for.

use wildmatch::WildMatch;

/// Whether Argo CD has a health check for a kind, of its own or by the user's word.
pub fn is_checked(group: &str, kind: &str, extra: &[String]) -> bool {
    let name = format!("{group}/{kind}");
    let mut built_in = include_str!("health-checked.txt")
        .lines()
        .filter(|line| !line.starts_with('#'));
    built_in.any(|line| line == name || (line.contains('*') && WildMatch::new(line).matches(&name)))
        || is_listed(group, kind, extra)
}

/// The patterns are `Kind`, `group/Kind` or `Kind.group`, with wildcards.
pub fn is_listed(group: &str, kind: &str, patterns: &[String]) -> bool {
    let names = [
        format!("{group}/{kind}"),
        format!("{kind}.{group}"),
        kind.to_owned(),
    ];
    patterns.iter().any(|pattern| {
        names
            .iter()
            .any(|name| WildMatch::new_case_insensitive(pattern).matches(name))
    })
}

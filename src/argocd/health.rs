//! Which kinds a wave waits for.

use wildmatch::WildMatch;

/// Whether Argo CD has a health check for a kind, of its own or among the user's `extra` patterns.
pub fn is_checked(group: &str, kind: &str, extra: &[String]) -> bool {
    let name = format!("{group}/{kind}");
    for line in include_str!("health-checked.txt").lines() {
        if line.starts_with('#') {
            continue;
        }
        if line == name || (line.contains('*') && WildMatch::new(line).matches(&name)) {
            return true;
        }
    }
    is_listed(group, kind, extra)
}

/// The patterns are `Kind`, `group/Kind` or `Kind.group`, with wildcards.
pub fn is_listed(group: &str, kind: &str, patterns: &[String]) -> bool {
    let spellings = [
        format!("{group}/{kind}"),
        format!("{kind}.{group}"),
        kind.to_owned(),
    ];
    patterns.iter().any(|pattern| {
        let pattern = WildMatch::new_case_insensitive(pattern);
        spellings.iter().any(|spelling| pattern.matches(spelling))
    })
}

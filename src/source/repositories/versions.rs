//! Versions and ranges, as Argo CD and Helm write them.

use semver::{Version, VersionReq};

/// Whether it names one version for good. To Helm, `1.2` is a range.
pub fn is_exact(text: &str) -> bool {
    Version::parse(text.trim_start_matches('v')).is_ok()
}

/// The highest of the tags that a range allows. `None` also if it is no range.
pub fn highest<'a>(range: &str, tags: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    if parse(range).is_some() {
        return None;
    }
    let alternatives: Vec<VersionReq> =
        range.split("||").map(requirement).collect::<Option<_>>()?;
    let mut allowed = Vec::new();
    for tag in tags {
        if let Some(version) = parse(tag)
            && alternatives.iter().any(|range| range.matches(&version))
        {
            allowed.push((version, tag));
        }
    }
    Some(allowed.into_iter().max()?.1)
}

/// It may start with `v`, and lack its last numbers.
fn parse(text: &str) -> Option<Version> {
    let bare = text.trim_start_matches('v');
    ["", ".0", ".0.0"]
        .iter()
        .find_map(|rest| Version::parse(&format!("{bare}{rest}")).ok())
}

/// Cargo's syntax has commas between bounds, no `v`, no `1 - 2`, and takes a bare version for `^`.
fn requirement(range: &str) -> Option<VersionReq> {
    let range = match range.split_once(" - ") {
        Some((low, high)) => format!(">={low} <={high}"),
        None => range.to_owned(),
    };
    let mut bounds = Vec::new();
    let mut operator = String::new();
    for word in range.split([' ', ',']) {
        let version = word.trim_start_matches(['<', '>', '=', '~', '^']);
        operator.push_str(&word[..word.len() - version.len()]);
        if version.is_empty() {
            continue;
        }
        if operator.is_empty() && parse(version).is_some() {
            operator.push('=');
        }
        bounds.push(format!("{operator}{}", version.trim_start_matches('v')));
        operator.clear();
    }
    VersionReq::parse(&bounds.join(",")).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_range_takes_the_highest_tag_that_it_allows() {
        let tags = ["v1.0.0", "v1.2.0", "1.10", "v2.0.0", "v3.0.0-rc.1", "main"];
        let cases = [
            ("*", Some("v2.0.0")),
            ("v1.*", Some("1.10")),
            ("~1.2", Some("v1.2.0")),
            (">= 1.0.0 < 1.5", Some("v1.2.0")),
            ("1.0 - 1.2", Some("v1.2.0")),
            ("1.0.0 || 5.x", Some("v1.0.0")),
            (">=3.0.0-0", Some("v3.0.0-rc.1")),
            ("1.2", None),
            ("feature", None),
        ];
        for (range, tag) in cases {
            assert_eq!(super::highest(range, tags.into_iter()), tag, "{range}");
        }
    }
}

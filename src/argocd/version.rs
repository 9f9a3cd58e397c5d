//! Versions and version ranges, by the rules of Masterminds/semver, which Argo CD and Helm use.
//!
//! Those rules are looser than Cargo's, so the `semver` crate gives only the order of versions.

use std::sync::LazyLock;

use regex::Regex;
use semver::{Prerelease, Version};

const OPERATOR: &str = r"!=|>=|=>|<=|=<|~>|[=><~^]|";
const SUFFIXES: &str =
    r"(?:-[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)?(?:\+[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)?";

struct Patterns {
    version: Regex,
    /// `1.2 - 1.4`
    hyphen_range: Regex,
    /// One operator and its version.
    comparison: Regex,
    /// Comparisons, with commas or spaces between them.
    alternative: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let compile = |text: &str| Regex::new(text).expect("the pattern is part of the program");
    let bound = format!(r"v?[0-9xX*]+(?:\.[0-9xX*]+){{0,2}}{SUFFIXES}");
    let comparison = format!(r"({OPERATOR})[ \t]*({bound})");
    Patterns {
        version: compile(&format!(r"^v?[0-9]+(?:\.[0-9]+){{0,2}}{SUFFIXES}$")),
        hyphen_range: compile(&format!(r"({bound})[ \t]+-[ \t]+({bound})")),
        comparison: compile(&comparison),
        alternative: compile(&format!(
            r"^{comparison}(?:(?:[ \t]+|[ \t]*,[ \t]*){comparison})*$"
        )),
    }
});

/// Reads a version, which may start with `v` and lack its last numbers. Build metadata is dropped,
/// since it plays no part in the order.
pub fn parse(text: &str) -> Option<Version> {
    if !PATTERNS.version.is_match(text) {
        return None;
    }
    Some(Bound::parse(text)?.version)
}

/// Whether a chart's version names one release for good. To Helm, `1.2` is a range.
pub fn is_exact(text: &str) -> bool {
    Version::parse(text.trim_start_matches('v')).is_ok()
}

/// A range such as `>=1.2, !=1.4 || 2.x`.
pub struct VersionRange {
    /// A version is in the range if it meets every comparison of any one alternative.
    alternatives: Vec<Vec<(String, Bound)>>,
}

impl VersionRange {
    pub fn parse(text: &str) -> Option<Self> {
        let text = PATTERNS.hyphen_range.replace_all(text, ">=$1, <=$2");
        let mut alternatives = Vec::new();
        for alternative in text.split("||").map(str::trim) {
            if !PATTERNS.alternative.is_match(alternative) {
                return None;
            }
            let mut comparisons = Vec::new();
            for found in PATTERNS.comparison.captures_iter(alternative) {
                comparisons.push((found[1].to_owned(), Bound::parse(&found[2])?));
            }
            alternatives.push(comparisons);
        }
        Some(Self { alternatives })
    }

    pub fn contains(&self, version: &Version) -> bool {
        self.alternatives.iter().any(|comparisons| {
            // Only an alternative that names a prerelease admits prereleases.
            let admits_prereleases = comparisons
                .iter()
                .any(|(_, bound)| !bound.version.pre.is_empty());
            (version.pre.is_empty() || admits_prereleases)
                && comparisons
                    .iter()
                    .all(|(operator, bound)| bound.admits(operator, version))
        })
    }
}

/// The version in a comparison. Numbers that are left out or are wildcards stand as 0.
struct Bound {
    version: Version,
    /// How many numbers are written before the first wildcard.
    precision: usize,
}

impl Bound {
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim_start_matches('v').split('+').next()?;
        let (numbers, prerelease) = text.split_once('-').unwrap_or((text, ""));
        let written = numbers
            .split('.')
            .take_while(|part| !["x", "X", "*"].contains(part));
        let numbers: Vec<u64> = written
            .map(|part| part.parse().ok())
            .collect::<Option<_>>()?;
        let number = |position| numbers.get(position).copied().unwrap_or(0);
        let mut version = Version::new(number(0), number(1), number(2));
        version.pre = Prerelease::new(prerelease).ok()?;
        Some(Self {
            version,
            precision: numbers.len(),
        })
    }

    /// A bound that is all wildcard has odd meanings, such as `<=*` for `0.0.x`. They are kept, so
    /// that a range picks the tag that Argo CD picks.
    fn admits(&self, operator: &str, version: &Version) -> bool {
        let (bound, precision) = (&self.version, self.precision);
        let numbers = |version: &Version| [version.major, version.minor, version.patch];
        let compare_first = |count: usize| numbers(version)[..count].cmp(&numbers(bound)[..count]);
        let starts_alike = |count: usize| version >= bound && compare_first(count).is_eq();
        match (operator, precision) {
            ("" | "=", 3) => version == bound,
            ("~" | "~>", 3) if numbers(bound) == [0, 0, 0] => version >= bound,
            ("" | "=" | "~" | "~>", _) => starts_alike(precision.min(2)),
            ("!=", 1) => compare_first(1).is_ne(),
            ("!=", 2) => compare_first(2).is_ne() || version.pre != bound.pre,
            ("!=", _) => version != bound,
            (">", 1 | 2) => compare_first(precision).is_gt(),
            (">", _) => version > bound,
            (">=" | "=>", _) => version >= bound,
            ("<", _) => version < bound,
            ("<=" | "=<", 3) => version <= bound,
            ("<=" | "=<", 1) => compare_first(1).is_le(),
            ("<=" | "=<", _) => compare_first(2).is_le(),
            // What is left is `^`, which fixes the numbers up to the first that is not 0.
            _ if bound.major > 0 || precision == 1 => starts_alike(1),
            _ if bound.minor > 0 || precision == 2 => starts_alike(2),
            _ => starts_alike(3),
        }
    }
}

/// `None` if the revision is no range. Argo CD takes a single version, even a short one like `1.2`,
/// for the name of a tag.
pub fn range_of_revision(revision: &str) -> Option<VersionRange> {
    if parse(revision).is_some() {
        return None;
    }
    VersionRange::parse(revision)
}

/// The highest tag in a version range. `None` if no tag is in it, or if the revision is no range.
pub fn highest_tag<'a>(revision: &str, tags: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let range = range_of_revision(revision)?;
    let versions = tags.filter_map(|tag| Some((parse(tag)?, tag)));
    let (_, tag) = versions
        .filter(|(version, _)| range.contains(version))
        .max()?;
    Some(tag)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The file's first line lists versions. Each later line has a range, a tab, and a digit for
    /// each version, which is 1 if Masterminds/semver 3.4.0 finds it in the range.
    #[test]
    fn ranges_hold_the_versions_that_masterminds_finds_in_them() {
        let mut lines = include_str!("../../tests/data/version-ranges.txt").lines();
        let versions = lines.next().unwrap().split(' ');
        let versions: Vec<Version> = versions.map(|text| parse(text).unwrap()).collect();
        for line in lines {
            let (text, expected) = line.split_once('\t').unwrap();
            let found = VersionRange::parse(text).map_or("invalid".to_owned(), |range| {
                let digit = |version| if range.contains(version) { '1' } else { '0' };
                versions.iter().map(digit).collect()
            });
            assert_eq!(found, expected, "{text}");
        }
    }
}

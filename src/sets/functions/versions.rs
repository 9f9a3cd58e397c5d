//! `semverCompare`. Its versions and ranges are looser than Cargo's, so the `semver` crate gives
//! only their order.

use std::sync::LazyLock;

use gotmpl::Value;
use regex::Regex;
use semver::{Prerelease, Version};

use super::call::{Call, Function, fixed};
use crate::sets::fault::{Fault, Outcome};

pub const FUNCTIONS: &[Function] = &[fixed("semverCompare", 2, compare)];

/// A version of which only the first `given` numbers are written.
struct Partial {
    version: Version,
    given: usize,
}

fn compare(call: &mut Call) -> Outcome<Value> {
    static TERM: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"([<>=!~^]*) *([^ ,<>=!~^]+)").expect("the pattern is valid"));
    let (range, version) = (call.text(0)?, call.text(1)?);
    let Some(Partial { version, .. }) = parse(version, false) else {
        return Err(Fault::refused(format!("`{version}` is not a version")));
    };
    let unknown = || Fault::unevaluated(format!("the range `{range}` is not evaluated"));
    let mut is_match = false;
    for alternative in range.split("||") {
        let alternative = match alternative.split_once(" - ") {
            Some((low, high)) => format!(">={low} <={high}"),
            None => alternative.to_owned(),
        };
        let (mut holds, mut terms, mut prereleases) = (true, 0, 0);
        for term in TERM.captures_iter(&alternative) {
            let bound = parse(&term[2], true).ok_or_else(unknown)?;
            holds &= meets(&version, &term[1], &bound).ok_or_else(unknown)?;
            terms += 1;
            prereleases += usize::from(!bound.version.pre.is_empty());
        }
        if terms == 0 {
            return Err(unknown());
        }
        // A prerelease is in no range that names none.
        is_match |= holds && (version.pre.is_empty() || prereleases > 0);
    }
    Ok(Value::Bool(is_match))
}

fn parse(text: &str, allows_wildcards: bool) -> Option<Partial> {
    let text = text.strip_prefix('v').unwrap_or(text).split('+').next()?;
    let (numbers, pre) = text.split_once('-').unwrap_or((text, ""));
    let is_wildcard = |part: &str| allows_wildcards && ["x", "X", "*"].contains(&part);
    let parts = numbers.split('.').take_while(|part| !is_wildcard(part));
    let numbers: Vec<u64> = parts.map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let number = |position| numbers.get(position).copied().unwrap_or_default();
    let mut version = Version::new(number(0), number(1), number(2));
    version.pre = Prerelease::new(pre).ok()?;
    let given = numbers.len();
    (given <= 3).then_some(Partial { version, given })
}

fn meets(version: &Version, operator: &str, partial: &Partial) -> Option<bool> {
    let (bound, given) = (&partial.version, partial.given);
    let numbers = |version: &Version| [version.major, version.minor, version.patch];
    let shares = |count: usize| numbers(version)[..count] == numbers(bound)[..count];
    let is_within = match given {
        3 => version == bound,
        _ => version >= bound && shares(given),
    };
    Some(match operator {
        "" | "=" => is_within,
        _ if given == 0 => return None,
        "!=" => !is_within,
        ">" => version > bound && !is_within,
        "<" => version < bound,
        ">=" | "=>" => version >= bound,
        "<=" | "=<" => version <= bound || is_within,
        "~" | "~>" => version >= bound && shares(given.min(2)),
        "^" => {
            let zeros = numbers(bound)
                .iter()
                .take_while(|&&number| number == 0)
                .count();
            version >= bound && shares(given.min(zeros + 1))
        }
        _ => return None,
    })
}

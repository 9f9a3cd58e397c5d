//! Small helpers for the wording of messages.

/// Comparing takes time by the square of the length, so longer words get no suggestion.
const MAX_WORD_LENGTH: usize = 256;

/// How many edits lie between two words, if few enough for one to be a slip for the other.
pub fn typo_distance(word: &str, candidate: &str) -> Option<usize> {
    let allowed = (word.len().max(candidate.len()) / 3).max(1);
    if word.len() > MAX_WORD_LENGTH || word.len().abs_diff(candidate.len()) > allowed {
        return None;
    }
    let edits = strsim::osa_distance(&word.to_lowercase(), &candidate.to_lowercase());
    if edits > allowed {
        return None;
    }
    Some(edits)
}

/// The candidate that the word is most likely a slip for. Of equals, the one that sorts first.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (_distance, nearest) = candidates
        .into_iter()
        .filter_map(|candidate| Some((typo_distance(word, candidate)?, candidate)))
        .min()?;
    Some(nearest)
}

/// Lists a few items: `a, b, c and 4 more`.
pub fn some_of<T: AsRef<str>>(items: impl ExactSizeIterator<Item = T>, most: usize) -> String {
    let hidden = items.len().saturating_sub(most);
    let mut shown: Vec<String> = items
        .take(most)
        .map(|item| item.as_ref().to_owned())
        .collect();
    if hidden > 0 {
        shown.push(format!("{hidden} more"));
    }
    match shown.as_slice() {
        [] => String::new(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}

/// A number with its noun: `1 wave`, `2 waves`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// The revision of each source of an app. A commit id is cut to seven characters, as git does.
pub fn revisions(revisions: &[impl AsRef<str>]) -> String {
    let mut shown = Vec::new();
    for revision in revisions.iter().map(AsRef::as_ref) {
        let is_commit = revision.len() >= 40 && revision.chars().all(|c| c.is_ascii_hexdigit());
        shown.push(if is_commit { &revision[..7] } else { revision });
    }
    shown.join(",")
}

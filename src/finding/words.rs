//! Small helpers for the wording of messages.

/// How many edits lie between two words, if few enough for one to be a slip for the other.
pub fn typo_distance(word: &str, candidate: &str) -> Option<usize> {
    let allowed = (word.len().max(candidate.len()) / 3).max(1);
    if word.len() > 256 || word.len().abs_diff(candidate.len()) > allowed {
        return None;
    }
    Some(strsim::osa_distance(
        &word.to_lowercase(),
        &candidate.to_lowercase(),
    ))
    .filter(|&edits| edits <= allowed)
}

pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates
        .into_iter()
        .filter_map(|candidate| Some((typo_distance(word, candidate)?, candidate)))
        .min()
        .map(|near| near.1)
}

/// `a, b, c and 4 more`
pub fn some_of<T: AsRef<str>>(items: impl ExactSizeIterator<Item = T>, most: usize) -> String {
    let hidden = items.len().saturating_sub(most);
    let mut shown: Vec<String> = items
        .take(most)
        .map(|item| item.as_ref().to_owned())
        .collect();
    if hidden > 0 {
        shown.push(format!("{hidden} more"));
    }
    match shown.pop() {
        Some(last) if !shown.is_empty() => format!("{} and {last}", shown.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// `1 wave`, `2 waves`
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

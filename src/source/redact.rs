//! Takes what may be a Secret's value out of the message of Helm or Kustomize.
//!
//! They quote patches, whole objects and single values. Which of those are secret can't be told,
//! so all go that are not plainly the name of a file, a template or a field.

use std::path::Path;

const GONE: &str = "…";

/// What follows these is a value, without quotes.
const BEFORE_VALUES: [&str; 5] = [
    "invalid literal source",
    "can't iterate over",
    "node contents",
    "invalid map key",
    "in object",
];

/// What is quoted after these is a name.
const BEFORE_NAMES: [&str; 8] = [
    "from ",
    "template ",
    "executing ",
    "function ",
    "unknown field ",
    "at ",
    "<include ",
    "failure on ",
];

const EXTENSIONS: [&str; 6] = [".yaml", ".yml", ".json", ".tpl", ".txt", ".env"];

/// The error in a program's standard error, without the warnings before it.
pub fn error_without_values(stderr: &str, is_helm: bool) -> String {
    let lines: Vec<&str> = stderr.lines().collect();
    let start = lines
        .iter()
        .position(|line| line.starts_with("Error:") || line.starts_with("error:"))
        .unwrap_or(0);
    let mut kept = Vec::new();
    for line in lines[start..].iter().take_while(|line| !line.is_empty()) {
        let (text, is_whole) = line_without_values(line);
        kept.push(text);
        // Helm goes on with the cause, but Kustomize with the YAML that it could not use.
        if !is_helm || !is_whole {
            break;
        }
    }
    kept.join("\n")
}

/// With whether the line ends outside a value.
fn line_without_values(line: &str) -> (String, bool) {
    let mut kept = String::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        if BEFORE_VALUES.iter().any(|words| kept.ends_with(words)) {
            return (format!("{kept} {GONE}"), false);
        }
        let Some(closing) = closing_mark(first, &kept) else {
            kept.push(first);
            rest = &rest[first.len_utf8()..];
            continue;
        };
        let Some(end) = find_end(rest, first, closing) else {
            return (kept + GONE, false);
        };
        let inner = &rest[1..end];
        let shown = if is_name(inner, &kept) { inner } else { GONE };
        kept = format!("{kept}{first}{shown}{closing}");
        rest = &rest[end + 1..];
    }
    (kept, true)
}

fn closing_mark(opening: char, before: &str) -> Option<char> {
    match opening {
        '"' | '`' => Some(opening),
        // Not an apostrophe, nor Kustomize's `err='…'` around a whole message.
        '\'' if before.ends_with([' ', '(']) => Some(opening),
        '{' => Some('}'),
        '[' => Some(']'),
        _ => None,
    }
}

/// The offset of the mark that closes the one at the start.
fn find_end(text: &str, opening: char, closing: char) -> Option<usize> {
    // A value may hold brackets of its own, so only a plain word ends at the first.
    if opening != closing {
        let first = text.find(closing)?;
        let is_word = text[1..first].chars().all(char::is_alphanumeric);
        return if is_word {
            Some(first)
        } else {
            text.rfind(closing)
        };
    }
    let mut is_escaped = false;
    for (offset, character) in text.char_indices().skip(1) {
        let ends_word = !text[offset + character.len_utf8()..].starts_with(char::is_alphanumeric);
        if character == closing && !is_escaped && ends_word {
            return Some(offset);
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    None
}

fn is_name(text: &str, before: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || "._-/".contains(c);
    if !text.chars().all(is_plain) {
        return false;
    }
    let is_in_directory = Path::new(text)
        .parent()
        .is_some_and(|parent| parent.is_absolute() && parent.parent().is_some() && parent.is_dir());
    matches!(text, "" | "noGrp" | "noVer" | "noNs" | "Kustomization")
        || is_in_directory
        || EXTENSIONS.iter().any(|end| text.ends_with(end))
        || BEFORE_NAMES.iter().any(|words| before.ends_with(words))
}

#[cfg(test)]
mod tests {
    use super::error_without_values;

    #[test]
    fn values_go_and_names_stay() {
        let cases = [
            (
                "# Warning: old\nError: unable to parse SM or JSON patch from [patch: \"a: hunter2]\"]",
                "Error: unable to parse SM or JSON patch from […]",
            ),
            (
                "Error: trouble with config: `\npassword: hunter2\n`",
                "Error: trouble with config: …",
            ),
            (
                "Error: literal sources [hunter2]: invalid literal source hunter2, expected",
                "Error: literal sources […]: invalid literal source …",
            ),
            (
                "Error: err='accumulating resources from 'base': unknown anchor 'it's hunter2' in",
                "Error: err='accumulating resources from 'base': unknown anchor '…' in",
            ),
            (
                "Error: no matches for Id Job.v1.[noGrp]/a.[noNs]; cannot read \"é\" of 'a.yaml'",
                "Error: no matches for Id Job.v1.[noGrp]/a.[noNs]; cannot read \"…\" of 'a.yaml'",
            ),
        ];
        for (stderr, expected) in cases {
            assert_eq!(error_without_values(stderr, false), expected);
        }
        let helm = "Error: values don't meet the schema:\n- at '/pin': 'hunter2' is short\n\nUse";
        assert_eq!(
            error_without_values(helm, true),
            "Error: values don't meet the schema:\n- at '/pin': '…' is short"
        );
    }
}

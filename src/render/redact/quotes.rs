//! Removes what a message of Helm or Kustomize quotes.

use std::path::Path;

use super::values::GONE;

/// In a message, what follows these words is a value, without quotes.
const BEFORE_VALUES: [&str; 7] = [
    "invalid document separator",
    "out of bounds for value",
    "invalid literal source",
    "can't iterate over",
    "node contents",
    "invalid map key",
    "in object",
];

/// What is quoted after these is a name.
const BEFORE_NAMES: [&str; 9] = [
    "considering field ",
    "from ",
    "template ",
    "executing ",
    "function ",
    "unknown field ",
    "at ",
    "<include ",
    "failure on ",
];

/// In a line about a chart's schema, all that is quoted after these is the name of a key.
const BEFORE_KEYS: [&str; 4] = [
    "additional propert",
    "missing propert",
    "properties ",
    "invalid propertyName ",
];

const EXTENSIONS: [&str; 6] = [".yaml", ".yml", ".json", ".tpl", ".txt", ".env"];

/// The error in a program's standard error, without the warnings before it.
/// `is_harmless` knows more texts that may stay than their form tells.
pub fn without_quotes(stderr: &str, is_helm: bool, is_harmless: &dyn Fn(&str) -> bool) -> String {
    let stderr = without_configuration(stderr);
    let lines: Vec<&str> = stderr.lines().collect();
    let start = lines
        .iter()
        .position(|line| line.starts_with("Error:") || line.starts_with("error:"))
        .unwrap_or(0);
    let mut kept = Vec::new();
    for line in lines[start..].iter().take_while(|line| !line.is_empty()) {
        // We don't know the values of a chart that Kustomize inflates, and `fail` may show any.
        let own_words = line.find("execution error at (").filter(|_| !is_helm);
        let end = own_words.and_then(|start| Some(start + line[start..].find(')')? + 1));
        let (names, rest) = split_off_keys(&line[..end.unwrap_or(line.len())]);
        let (text, is_whole) = line_without_values(rest, is_harmless);
        kept.push(format!("{names}{text}"));
        // Helm goes on with the cause, but Kustomize with the YAML that it could not use.
        if !is_helm || !is_whole {
            break;
        }
    }
    kept.join("\n")
}

/// Splits a line such as `- at '/db': missing property 'host'` into the start that names only keys,
/// and the rest.
fn split_off_keys(line: &str) -> (&str, &str) {
    let end_of_path = line
        .find("': ")
        .filter(|_| line.trim_start().starts_with("- at '"));
    let (path, rest) = line.split_at(end_of_path.map_or(0, |at| at + "': ".len()));
    if !path.is_empty() && BEFORE_KEYS.iter().any(|words| rest.starts_with(words)) {
        return (line, "");
    }
    (path, rest)
}

/// Kustomize quotes a transformer's configuration over several lines, and gives the cause after it.
fn without_configuration(stderr: &str) -> String {
    if let Some((before, rest)) = stderr.split_once(" with config: `\n")
        && let Some((_, cause)) = rest.split_once("\n`: ")
    {
        return format!("{before}: {cause}");
    }
    stderr.to_owned()
}

/// The line with its values removed, and whether it ends outside a value.
fn line_without_values(line: &str, is_harmless: &dyn Fn(&str) -> bool) -> (String, bool) {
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
        let shown = if is_name(inner, &kept) || is_harmless(inner) {
            inner
        } else {
            GONE
        };
        kept = format!("{kept}{first}{shown}{closing}");
        rest = &rest[end + 1..];
    }
    (kept, true)
}

fn closing_mark(opening: char, before: &str) -> Option<char> {
    match opening {
        '"' | '`' => Some(opening),
        // Not an apostrophe, nor Kustomize's `err='…'` around a whole message.
        '\'' if before.is_empty() || before.ends_with([' ', '(']) => Some(opening),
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
    let path = Path::new(text);
    let is_directory = |above: &Path| above.parent().is_some() && above.is_dir();
    if path.is_absolute() && path.ancestors().any(is_directory) {
        return true;
    }
    let is_plain = |c: char| c.is_alphanumeric() || "._-/[]".contains(c);
    text.chars().all(is_plain)
        && (matches!(
            text,
            "" | "string" | "noGrp" | "noVer" | "noNs" | "Kustomization"
        ) || EXTENSIONS.iter().any(|end| text.ends_with(end))
            || BEFORE_NAMES.iter().any(|words| before.ends_with(words)))
}

#[cfg(test)]
mod tests {
    use super::without_quotes;

    #[test]
    fn values_go_and_names_stay() {
        let cases = [
            (
                "# Warning: old\nError: unable to parse a patch from [patch: \"a: hunter2]\"]",
                "Error: unable to parse a patch from […]",
            ),
            (
                "Error: trouble with config: `\npassword: hunter2\n`: no target",
                "Error: trouble: no target",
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
            assert_eq!(without_quotes(stderr, false, &|_| false), expected);
        }
        let helm = "Error: values don't meet the schema:\n- at '/pin': 'hunter2' is short\n\nUse";
        assert_eq!(
            without_quotes(helm, true, &|_| false),
            "Error: values don't meet the schema:\n- at '/pin': '…' is short"
        );
    }

    #[test]
    fn the_keys_that_a_schema_refuses_stay() {
        for line in [
            "- at '': additional properties 'replicaCont', 'a b' not allowed",
            "- at '/a~1b': missing properties 'host', 'port'",
            "  - at '/db': properties 'user' required, if 'password' exists",
        ] {
            let message = format!("Error: values don't meet the schema:\n{line}");
            assert_eq!(without_quotes(&message, true, &|_| false), message);
        }
    }
}

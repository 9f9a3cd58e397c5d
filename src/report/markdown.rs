//! Users' text in GitHub's Markdown, where it must not end a table cell, open a tag, link or mention anyone.

use super::plain;

pub fn text(text: &str) -> String {
    let escape = |c: char| match c {
        // GitHub finds mentions and issue numbers after it has read the entities, so a word joiner parts them.
        '@' | '#' => format!("&#{};&#8288;", u32::from(c)),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '$' => {
            format!("&#{};", u32::from(c))
        }
        '~' => "\\~".to_owned(),
        _ => c.to_string(),
    };
    let escaped: String = plain(text).chars().map(escape).collect();
    escaped
        .replace("://", ":&#8288;//")
        .replace("www.", "www&#8288;.")
}

pub fn code(code: &str) -> String {
    let shown = plain(code);
    match shown.trim().is_empty() || shown.contains(['`', '|', '\\']) {
        true => format!("<code>{}</code>", text(code)),
        false => format!("`{shown}`"),
    }
}

/// One of this tool's messages, in which backticks mark code.
pub fn sentence(sentence: &str) -> String {
    let parts: Vec<&str> = sentence.split('`').collect();
    // Ours come in pairs and start a word. Any others are part of a name.
    let starts_word =
        |(at, before): (usize, &&str)| before.ends_with(' ') || (at == 0 && before.is_empty());
    let are_ours = !parts.len().is_multiple_of(2)
        && parts[..parts.len() - 1]
            .iter()
            .step_by(2)
            .enumerate()
            .all(starts_word);
    if !are_ours || sentence.contains("``") {
        return text(sentence);
    }
    parts
        .iter()
        .enumerate()
        .map(|(at, part)| if at % 2 == 1 { code(part) } else { text(part) })
        .collect()
}

pub fn row(cells: &[String]) -> String {
    format!("| {} |\n", cells.join(" | "))
}

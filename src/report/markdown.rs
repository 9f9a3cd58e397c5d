//! Users' text in GitHub's Markdown, where it must not end a table cell, open a tag, link or
//! mention anyone.

use crate::view::text::printable;

/// Shows as nothing, but parts the characters of a mention or an address.
const WORD_JOINER: &str = "&#8288;";

pub fn text(text: &str) -> String {
    let mut out = String::new();
    for c in printable(text).chars() {
        match c {
            // GitHub finds mentions and issue numbers after it has read the entities.
            '@' | '#' => out += &format!("&#{};{WORD_JOINER}", u32::from(c)),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '$' => {
                out += &format!("&#{};", u32::from(c));
            }
            '~' => out += "\\~",
            _ => out.push(c),
        }
    }
    out.replace("://", &format!(":{WORD_JOINER}//"))
        .replace("www.", &format!("www{WORD_JOINER}."))
}

/// Between backticks where they can hold it, since nothing can be escaped there.
pub fn code(code: &str) -> String {
    let shown = printable(code);
    if shown.trim().is_empty() || shown.contains(['`', '|', '\\']) {
        format!("<code>{}</code>", text(code))
    } else {
        format!("`{shown}`")
    }
}

/// One of this tool's messages, in which backticks mark code.
pub fn sentence(sentence: &str) -> String {
    if !backticks_mark_code(sentence) {
        return text(sentence);
    }
    let mut out = String::new();
    let mut is_code = false;
    for part in sentence.split('`') {
        out += &if is_code { code(part) } else { text(part) };
        is_code = !is_code;
    }
    out
}

/// Our own backticks come in pairs and start a word. Any others are part of a name.
fn backticks_mark_code(sentence: &str) -> bool {
    if sentence.contains("``") {
        return false;
    }
    let mut is_open = false;
    for (offset, _) in sentence.match_indices('`') {
        let starts_word = offset == 0 || sentence[..offset].ends_with(' ');
        if !is_open && !starts_word {
            return false;
        }
        is_open = !is_open;
    }
    !is_open
}

/// The cells must be Markdown already.
pub fn table_row(cells: &[&str]) -> String {
    format!("| {} |\n", cells.join(" | "))
}

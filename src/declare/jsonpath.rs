//! Whether kubectl can read and evaluate what follows `--for=jsonpath=`.

/// Each message says what to write instead.
#[derive(Debug, thiserror::Error)]
pub enum JsonPathError {
    #[error(
        "it splits the text at each single `=`, so a value can't hold one, and a filter can't \
         use `!=`, `<=` or `>=`"
    )]
    Equals,
    #[error("give a value after the `=`, or leave the `=` out to wait for any value")]
    NoValue,
    #[error("write one path in one pair of braces, as in `jsonpath={{.status.phase}}=Running`")]
    Braces,
    #[error("end each filter with `)]`, each index with `]` and each string with its quote")]
    Unclosed,
    #[error("`[{0}]` is no index; write `[0]`, `[*]` or `['key']`")]
    Index(String),
    #[error("a filter can compare with `==`, `<` or `>`, but not with `{0}`")]
    Operator(String),
    #[error("`{0}` is no step of a path; start a field with a dot, and put text in quotes")]
    Step(String),
}

type Result<T> = std::result::Result<T, JsonPathError>;

/// `PATH` or `PATH=VALUE`. The path's braces and its first dot are optional.
pub fn check(test: &str) -> Result<()> {
    let path = match single_equals(test)[..] {
        [] => test,
        [at] if at + 1 == test.len() => return Err(JsonPathError::NoValue),
        [at] if test[..at].ends_with(['!', '<', '>']) => return Err(JsonPathError::Equals),
        [at] => &test[..at],
        _ => return Err(JsonPathError::Equals),
    };
    let braced = path
        .strip_prefix('{')
        .and_then(|rest| rest.strip_suffix('}'));
    let path = braced.unwrap_or(path);
    if path.is_empty() || path.contains(['{', '}']) {
        return Err(JsonPathError::Braces);
    }
    check_path(&format!(".{}", path.strip_prefix('.').unwrap_or(path)))
}

/// The position of each `=` that is not part of a `==`.
fn single_equals(text: &str) -> Vec<usize> {
    let mut positions = Vec::new();
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        if c == '=' && chars.next_if(|&(_, next)| next == '=').is_none() {
            positions.push(at);
        }
    }
    positions
}

fn check_path(path: &str) -> Result<()> {
    let mut rest = path;
    while !rest.is_empty() {
        rest = after_step(rest)?;
    }
    Ok(())
}

/// Each `after_` function checks the start of a text, and returns the rest.
fn after_step(text: &str) -> Result<&str> {
    let text = text.trim_start_matches([' ', '@', '$']);
    if let Some(rest) = text.strip_prefix("[?(") {
        return after_filter(rest);
    }
    if let Some(rest) = text.strip_prefix('[') {
        let (indexes, rest) = rest.split_once(']').ok_or(JsonPathError::Unclosed)?;
        check_indexes(indexes)?;
        return Ok(rest);
    }
    if let Some(rest) = text.strip_prefix("..") {
        if rest.starts_with("..") {
            return Err(JsonPathError::Step("....".to_owned()));
        }
        if rest.starts_with(|c: char| c.is_alphanumeric() || c == '_') {
            return after_field(rest);
        }
        return Ok(rest);
    }
    match text.chars().next() {
        None => Ok(text),
        Some('.') => after_field(&text[1..]),
        Some(quote @ ('"' | '\'')) => after_string(&text[1..], quote),
        Some(_) => after_literal(text),
    }
}

fn after_field(text: &str) -> Result<&str> {
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        if " \t\r\n.,[]$@".contains(c) {
            return Ok(&text[at..]);
        }
        if c == '\\' && chars.next().is_none() {
            return Err(JsonPathError::Step("\\".to_owned()));
        }
    }
    Ok("")
}

fn after_string(text: &str, quote: char) -> Result<&str> {
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        if c == quote {
            return Ok(chars.as_str());
        }
        if c != '\\' {
            continue;
        }
        // The escapes are Go's.
        let escaped = chars.next().ok_or(JsonPathError::Unclosed)?;
        let (digits, radix) = match escaped {
            'x' => (2, 16),
            'u' => (4, 16),
            'U' => (8, 16),
            '0'..='3' => (2, 8),
            _ => (0, 0),
        };
        let is_known = digits > 0 || escaped == quote || "abfnrtv\\".contains(escaped);
        let found = chars.by_ref().take(digits).filter(|c| c.is_digit(radix));
        if !is_known || found.count() < digits {
            return Err(JsonPathError::Step(format!("\\{escaped}")));
        }
    }
    Err(JsonPathError::Unclosed)
}

/// A number or a boolean. kubectl reads any other word too, but fails when it evaluates one.
fn after_literal(text: &str) -> Result<&str> {
    let (word, rest) = text.split_at(text.find(' ').unwrap_or(text.len()));
    let is_numeric = word
        .chars()
        .all(|c| c.is_ascii_digit() || "+-.".contains(c));
    if matches!(word, "true" | "false") || (is_numeric && word.parse::<f64>().is_ok()) {
        return Ok(rest);
    }
    Err(JsonPathError::Step(word.to_owned()))
}

/// A filter ends at its first `)` outside a string, so none can hold another, and the depth of
/// these calls is bounded.
fn after_filter(text: &str) -> Result<&str> {
    let mut rest = text;
    while !rest.starts_with(')') {
        let mut chars = rest.chars();
        rest = match chars.next() {
            None => return Err(JsonPathError::Unclosed),
            Some(quote @ ('"' | '\'')) => after_string(chars.as_str(), quote)?,
            Some(_) => chars.as_str(),
        };
    }
    check_comparison(&text[..text.len() - rest.len()])?;
    rest.strip_prefix(")]").ok_or(JsonPathError::Unclosed)
}

/// `@.type=="Ready"`, or a path alone, which tests that it exists.
fn check_comparison(text: &str) -> Result<()> {
    const SIGNS: [char; 4] = ['!', '<', '>', '='];
    let Some(at) = text.find(SIGNS) else {
        return check_path(text);
    };
    let (left, rest) = text.split_at(at);
    let right = rest.trim_start_matches(SIGNS);
    let operator = &rest[..rest.len() - right.len()];
    if !matches!(operator, "==" | "<" | ">") {
        return Err(JsonPathError::Operator(operator.to_owned()));
    }
    if left.is_empty() || right.is_empty() {
        return Err(JsonPathError::Step(text.to_owned()));
    }
    check_path(left)?;
    check_path(right)
}

fn check_indexes(text: &str) -> Result<()> {
    if !text.contains(',') {
        return check_index(text);
    }
    for index in text.split(',') {
        check_index(index.trim_matches(' '))?;
    }
    Ok(())
}

/// `*`, `'key'`, or up to three numbers with colons between them.
fn check_index(text: &str) -> Result<()> {
    let quoted = text
        .strip_prefix('\'')
        .and_then(|rest| rest.strip_suffix('\''));
    if let Some(key) = quoted
        && !key.contains('\'')
    {
        return check_path(&format!(".{key}"));
    }
    let is_bound =
        |part: &str| part.is_empty() || (!part.starts_with('+') && part.parse::<i64>().is_ok());
    if text == "*" || (text.split(':').count() <= 3 && text.split(':').all(is_bound)) {
        return Ok(());
    }
    Err(JsonPathError::Index(text.to_owned()))
}

//! Regular expressions, whose compiling and searching count against a set's budget.

use std::sync::LazyLock;

use gotmpl::Value;
use regex::{Match, NoExpand, Regex, RegexBuilder};

use super::call::{Call, Compiled, Function, fixed, list_of, pattern};
use crate::gotemplate::budget::{self, Cause, Fault, ITEM_BYTES, Outcome};

/// The library doesn't tell how large a compiled expression is, so it is given more room in these
/// steps. The last is the limit.
const COMPILED_BYTES: [usize; 4] = [4 << 10, 32 << 10, 256 << 10, 1 << 20];
/// A search goes through its text once for about so many bytes of the compiled expression.
const BYTES_PER_PASS: usize = 256;
const CACHED: usize = 32;

pub const FUNCTIONS: &[Function] = &[
    fixed("regexMatch", 2, |call| match compile(call) {
        Err(fault) if fault.cause == Cause::Refused && call.text(0).is_ok() => {
            call.text(1).map(|_| Value::Bool(false))
        }
        regex => Ok(Value::Bool(regex?.is_match(call.text(1)?))),
    }),
    fixed("mustRegexMatch", 2, |call| {
        Ok(Value::Bool(compile(call)?.is_match(call.text(1)?)))
    }),
    fixed("regexFind", 2, |call| {
        let found = compile(call)?.find(call.text(1)?);
        Ok(found.map_or("", |found| found.as_str()).into())
    }),
    fixed("regexFindAll", 3, |call| {
        let most = usize::try_from(call.int(2)?).unwrap_or(usize::MAX);
        Ok(list_of(find_all(call, most)?.iter().map(Match::as_str)))
    }),
    fixed("regexReplaceAll", 3, |call| replace(call, true)),
    fixed("regexReplaceAllLiteral", 3, |call| replace(call, false)),
    fixed("regexSplit", 3, split),
    fixed("regexQuoteMeta", 1, |call| {
        let mut quoted = String::new();
        for c in call.text(0)?.chars() {
            quoted.extend(r"\.+*?()|[]{}^$".contains(c).then_some('\\'));
            quoted.push(c);
        }
        Ok(quoted.into())
    }),
];

/// Compiles the first argument, and pays for one search in the second.
fn compile(call: &mut Call) -> Outcome<Regex> {
    let compiled = compile_once(call)?;
    call.budget
        .spend((1 << 10) + search_cost(&compiled, call.text(1)?))?;
    Ok(compiled.regex)
}

fn search_cost(compiled: &Compiled, text: &str) -> usize {
    text.len().saturating_mul(compiled.bytes / BYTES_PER_PASS)
}

fn compile_once(call: &mut Call) -> Outcome<Compiled> {
    let source = call.text(0)?;
    if let Some(compiled) = call.patterns.get(source) {
        return Ok(compiled.clone());
    }
    // Parsing takes far longer with a flag such as `(?i)`, or with a class of Unicode.
    let slow_parts = if source.contains("(?") {
        source.matches(['[', '\\']).count()
    } else {
        0
    };
    let slow_parts = slow_parts + source.matches("\\p").count() + source.matches("\\P").count();
    let parsing = source.len().saturating_mul(ITEM_BYTES) + slow_parts.saturating_mul(256 << 10);
    call.budget.spend(parsing)?;
    let translated = translate(source)?;
    for bytes in COMPILED_BYTES {
        call.budget.spend(parsing + 4 * bytes)?;
        let regex = match RegexBuilder::new(&translated).size_limit(bytes).build() {
            Ok(regex) => regex,
            Err(regex::Error::Syntax(_)) => {
                return Err(Fault::refused(format!("`{source}` is not a valid pattern")));
            }
            Err(_) => continue,
        };
        if call.patterns.len() == CACHED {
            call.patterns.clear();
        }
        let compiled = Compiled { regex, bytes };
        call.patterns.insert(source.to_owned(), compiled.clone());
        return Ok(compiled);
    }
    Err(budget::too_large())
}

/// The first matches in the second argument. Each search may go through the rest of the text, so
/// each is paid for.
fn find_all<'a>(call: &mut Call<'a>, most: usize) -> Outcome<Vec<Match<'a>>> {
    let (regex, text) = (compile(call)?, call.text(1)?);
    let each = ITEM_BYTES + search_cost(&compile_once(call)?, text) / 16;
    let mut matches = Vec::new();
    for found in regex.find_iter(text).take(most) {
        call.budget.spend(each)?;
        budget::check_size(matches.len() * ITEM_BYTES)?;
        matches.push(found);
    }
    Ok(matches)
}

/// Translates a regular expression from Go's syntax. There classes are ASCII, and a stray brace or
/// a `[` in a class stands for itself.
fn translate(source: &str) -> Outcome<String> {
    static COUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\{\d+(,\d*)?\}"));
    let mut out = String::new();
    let mut class_start = None;
    let mut rest = source;
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        match c {
            '\\' => {
                let escaped = rest[1..].chars().next().unwrap_or_default();
                length = (1 + escaped.len_utf8()).min(rest.len());
                match escaped {
                    'd' => out += "[0-9]",
                    'D' => out += "[^0-9]",
                    'w' => out += "[0-9A-Za-z_]",
                    'W' => out += "[^0-9A-Za-z_]",
                    's' => out += r"[\t\n\f\r ]",
                    'S' => out += r"[^\t\n\f\r ]",
                    'b' | 'B' => out += &format!(r"(?-u:\{escaped})"),
                    '<' | '>' => out.push(escaped),
                    'Q' => return Err(Fault::unevaluated(r"`\Q` is not evaluated")),
                    'p' | 'P' | 'x' if rest[2..].starts_with('{') => {
                        length = rest.find('}').map_or(rest.len(), |end| end + 1);
                        out += &rest[..length];
                    }
                    _ => out += &rest[..length],
                }
            }
            '[' if class_start.is_none() => {
                length += usize::from(rest.starts_with("[^"));
                out += &rest[..length];
                class_start = Some(out.len());
            }
            '[' if rest.starts_with("[:") && rest.contains(":]") => {
                length = rest.find(":]").map_or(length, |end| end + 2);
                out += &rest[..length];
            }
            ']' if class_start.is_some_and(|start| start < out.len()) => {
                class_start = None;
                out.push(c);
            }
            '[' | '&' | '~' => out.extend(['\\', c]),
            '{' if !COUNT.is_match(rest) => out.extend(['\\', c]),
            _ => out.push(c),
        }
        rest = &rest[length..];
    }
    Ok(out)
}

fn replace(call: &mut Call, expands: bool) -> Outcome<Value> {
    let (regex, text, new) = (compile(call)?, call.text(1)?, call.text(2)?);
    let inserted = find_all(call, usize::MAX)?.len().saturating_mul(new.len());
    let copied = new.matches('$').count().saturating_mul(text.len());
    budget::check_size(inserted.max(copied))?;
    let replaced = if expands {
        regex.replace_all(text, new)
    } else {
        regex.replace_all(text, NoExpand(new))
    };
    Ok(replaced.as_ref().into())
}

/// Unlike Rust, Go makes no part of what lies outside an empty match at either end.
fn split(call: &mut Call) -> Outcome<Value> {
    let cuts = find_all(call, usize::MAX)?.into_iter();
    let text = call.text(1)?;
    let most = usize::try_from(call.int(2)?).unwrap_or(usize::MAX);
    let cuts = cuts.filter(|cut| !cut.is_empty() || (1..text.len()).contains(&cut.start()));
    let mut parts = Vec::new();
    let mut start = 0;
    for cut in cuts.take(most.saturating_sub(1)) {
        parts.push(&text[start..cut.start()]);
        start = cut.end();
    }
    if most > 0 {
        parts.push(&text[start..]);
    }
    Ok(list_of(parts))
}

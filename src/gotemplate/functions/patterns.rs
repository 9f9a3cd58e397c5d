//! Regular expressions, and the changes of case that are defined with their help.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use gotmpl::Value;
use heck::{ToKebabCase, ToPascalCase, ToSnakeCase};
use regex::{NoExpand, Regex, RegexBuilder};

use super::call::{Call, Function, fixed, list_of, pattern};
use crate::gotemplate::budget::{self, Cause, Fault, ITEM_BYTES, Outcome};

/// Bytes of one compiled expression.
const COMPILED_BYTES: usize = 1 << 20;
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
        let (regex, text) = (compile(call)?, call.text(1)?);
        budget::check_size(regex.find_iter(text).take(most).count() * ITEM_BYTES)?;
        Ok(list_of(
            regex.find_iter(text).take(most).map(|found| found.as_str()),
        ))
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
    fixed("kebabcase", 1, |call| {
        Ok(plain_words(call, &MIXED)?.to_kebab_case().into())
    }),
    fixed("snakecase", 1, |call| {
        Ok(plain_words(call, &MIXED)?.to_snake_case().into())
    }),
    fixed("camelcase", 1, |call| {
        Ok(plain_words(call, &LOWER)?.to_pascal_case().into())
    }),
];

static MIXED: LazyLock<Regex> = LazyLock::new(|| words("[A-Za-z]+[0-9]*"));
static LOWER: LazyLock<Regex> = LazyLock::new(|| words("[A-Za-z][a-z0-9]*"));

fn words(word: &str) -> Regex {
    pattern(&format!("^({word}([-_ ]{word})*)?$"))
}

/// Sprig has rules of its own for digits and signs. On plain words it agrees with `heck`.
fn plain_words<'a>(call: &Call<'a>, plain: &Regex) -> Outcome<&'a str> {
    let text = call.text(0)?;
    if !plain.is_match(text) {
        return Err(Fault::unevaluated("it is evaluated only on plain words"));
    }
    Ok(text)
}

/// The first argument. Its cost includes that of a search in the second.
fn compile(call: &mut Call) -> Outcome<Regex> {
    thread_local! {
        static COMPILED: RefCell<HashMap<String, Regex>> = RefCell::default();
    }
    let pattern = call.text(0)?;
    call.budget
        .spend((8 << 10) + pattern.len().saturating_mul(call.text(1)?.len()))?;
    if let Some(regex) = COMPILED.with_borrow(|compiled| compiled.get(pattern).cloned()) {
        return Ok(regex);
    }
    let built = RegexBuilder::new(&translate(pattern)?)
        .size_limit(COMPILED_BYTES)
        .build();
    let regex = built.map_err(|error| match error {
        regex::Error::Syntax(_) => Fault::refused(format!("`{pattern}` is not a valid pattern")),
        _ => budget::too_large(),
    })?;
    COMPILED.with_borrow_mut(|compiled| {
        if compiled.len() == CACHED {
            compiled.clear();
        }
        compiled.insert(pattern.to_owned(), regex.clone());
    });
    Ok(regex)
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
    let inserted = regex.find_iter(text).count().saturating_mul(new.len());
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
    let (regex, text) = (compile(call)?, call.text(1)?);
    let most = usize::try_from(call.int(2)?).unwrap_or(usize::MAX);
    let cuts = regex.find_iter(text);
    let cuts = cuts.filter(|cut| !cut.is_empty() || (1..text.len()).contains(&cut.start()));
    let mut parts = Vec::new();
    let mut start = 0;
    for cut in cuts.take(most.saturating_sub(1)) {
        budget::check_size(parts.len() * ITEM_BYTES)?;
        parts.push(&text[start..cut.start()]);
        start = cut.end();
    }
    if most > 0 {
        parts.push(&text[start..]);
    }
    Ok(list_of(parts))
}

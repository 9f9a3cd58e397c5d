//! Functions of strings and paths.

use gotmpl::Value;

use super::call::{Call, Function, fixed, list_of, variadic};
use crate::gotemplate::budget::{self, Fault, ITEM_BYTES, Outcome};
use crate::gotemplate::{names, values};

pub const FUNCTIONS: &[Function] = &[
    fixed("normalize", 1, |call| {
        Ok(names::normalize(call.text(0)?).into())
    }),
    variadic("slugify", 1, slugify),
    fixed("upper", 1, |call| Ok(call.text(0)?.to_uppercase().into())),
    fixed("lower", 1, |call| Ok(call.text(0)?.to_lowercase().into())),
    fixed("title", 1, |call| Ok(title(call.text(0)?).into())),
    fixed("trim", 1, |call| Ok(call.text(0)?.trim().into())),
    fixed("nospace", 1, |call| {
        Ok(call.text(0)?.replace(char::is_whitespace, "").into())
    }),
    fixed("trimAll", 2, |call| {
        let cut: std::collections::HashSet<char> = call.text(0)?.chars().collect();
        Ok(call.text(1)?.trim_matches(|c| cut.contains(&c)).into())
    }),
    fixed("trimPrefix", 2, |call| {
        let text = call.text(1)?;
        Ok(text.strip_prefix(call.text(0)?).unwrap_or(text).into())
    }),
    fixed("trimSuffix", 2, |call| {
        let text = call.text(1)?;
        Ok(text.strip_suffix(call.text(0)?).unwrap_or(text).into())
    }),
    fixed("contains", 2, |call| {
        Ok(Value::Bool(call.text(1)?.contains(call.text(0)?)))
    }),
    fixed("hasPrefix", 2, |call| {
        Ok(Value::Bool(call.text(1)?.starts_with(call.text(0)?)))
    }),
    fixed("hasSuffix", 2, |call| {
        Ok(Value::Bool(call.text(1)?.ends_with(call.text(0)?)))
    }),
    fixed("replace", 3, |call| {
        let (old, new, text) = (call.text(0)?, call.text(1)?, call.text(2)?);
        budget::check_size(text.matches(old).count().saturating_mul(new.len()))?;
        Ok(text.replace(old, new).into())
    }),
    fixed("repeat", 2, |call| {
        let (count, text) = (call.count(0)?, call.text(1)?);
        budget::check_size(count.saturating_mul(text.len()))?;
        Ok(text.repeat(count).into())
    }),
    fixed("indent", 2, |call| Ok(indent(call)?.into())),
    fixed("nindent", 2, |call| {
        Ok(format!("\n{}", indent(call)?).into())
    }),
    fixed("trunc", 2, |call| {
        let (count, text) = (call.int(0)?, call.text(1)?);
        let length = text.len() as i64;
        match count {
            0.. => bytes(text, 0, count.min(length)),
            _ => bytes(text, (length + count).max(0), length),
        }
    }),
    fixed("abbrev", 2, |call| {
        let (width, text) = (call.int(0)?, call.text(1)?);
        if width < 4 || text.len() as i64 <= width {
            return Ok(text.into());
        }
        Ok(format!("{}...", bytes(text, 0, width - 3)?).into())
    }),
    fixed("substr", 3, |call| {
        let (start, end, text) = (call.int(0)?, call.int(1)?, call.text(2)?);
        let length = text.len() as i64;
        let is_open = start >= 0 && !(0..=length).contains(&end);
        bytes(text, start.max(0), if is_open { length } else { end })
    }),
    fixed("plural", 3, |call| {
        Ok(call.text(usize::from(call.int(2)? != 1))?.into())
    }),
    fixed("splitList", 2, |call| {
        Ok(list_of(split(call.text(0)?, -1, call.text(1)?)?))
    }),
    fixed("split", 2, |call| {
        Ok(numbered(split(call.text(0)?, -1, call.text(1)?)?))
    }),
    fixed("splitn", 3, |call| {
        Ok(numbered(split(call.text(0)?, call.int(1)?, call.text(2)?)?))
    }),
    fixed("base", 1, |call| Ok(base(call.text(0)?).into())),
    fixed("dir", 1, |call| {
        Ok(clean(call.text(0)?.trim_end_matches(|c| c != '/')).into())
    }),
    fixed("clean", 1, |call| Ok(clean(call.text(0)?).into())),
    fixed("isAbs", 1, |call| {
        Ok(Value::Bool(call.text(0)?.starts_with('/')))
    }),
    fixed("ext", 1, |call| {
        let name = call.text(0)?.rsplit('/').next().unwrap_or_default();
        Ok(name.rfind('.').map_or("", |dot| &name[dot..]).into())
    }),
];

/// `slugify [LENGTH [AT_A_DASH]] NAME`
fn slugify(call: &mut Call) -> Outcome<Value> {
    let last = call.values.len() - 1;
    let most = if last > 0 { call.count(0)? } else { 50 };
    let cuts_at_dash = last < 2 || call.flag(1)?;
    let mut name = names::normalize(call.text(last)?);
    if !cuts_at_dash {
        name.truncate(most);
    }
    let words: Vec<&str> = name
        .split(['-', '.'])
        .filter(|word| !word.is_empty())
        .collect();
    let mut slug = words.join("-");
    if most > 0 && slug.len() > most {
        slug.truncate(slug[..=most].rfind('-').unwrap_or(most));
    }
    Ok(slug.into())
}

fn title(text: &str) -> String {
    let mut out = String::new();
    let mut starts_word = true;
    for c in text.chars() {
        if starts_word {
            out.extend(c.to_uppercase());
        } else {
            out.push(c);
        }
        starts_word = c.is_whitespace() || c.is_ascii() && !c.is_alphanumeric() && c != '_';
    }
    out
}

fn indent(call: &Call) -> Outcome<String> {
    let (width, text) = (call.count(0)?, call.text(1)?);
    budget::check_size(width.saturating_mul(text.split('\n').count()))?;
    let pad = " ".repeat(width);
    Ok(format!("{pad}{}", text.replace('\n', &format!("\n{pad}"))))
}

/// Go cuts strings by bytes.
fn bytes(text: &str, start: i64, end: i64) -> Outcome<Value> {
    let range = usize::try_from(start).ok().zip(usize::try_from(end).ok());
    match range.and_then(|(start, end)| text.as_bytes().get(start..end)) {
        Some(part) => Ok(String::from_utf8_lossy(part).as_ref().into()),
        None => Err(Fault::refused("the range is outside the string")),
    }
}

/// Into at most `most` parts, unless that is negative.
fn split<'t>(separator: &str, most: i64, text: &'t str) -> Outcome<Vec<&'t str>> {
    let most = usize::try_from(most).unwrap_or(usize::MAX);
    budget::check_size(text.matches(separator).count().min(most) * ITEM_BYTES)?;
    if !separator.is_empty() {
        return Ok(text.splitn(most, separator).collect());
    }
    let starts: Vec<usize> = text.char_indices().map(|(at, _)| at).take(most).collect();
    let ends = starts.iter().copied().skip(1).chain([text.len()]);
    Ok(starts
        .iter()
        .zip(ends)
        .map(|(&start, end)| &text[start..end])
        .collect())
}

fn numbered(parts: Vec<&str>) -> Value {
    if parts.is_empty() {
        return values::Entries::new().into();
    }
    let parts = parts.into_iter().enumerate();
    values::string_map(parts.map(|(position, part)| (format!("_{position}"), part)))
}

fn base(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit('/').next() {
        _ if path.is_empty() => ".",
        None | Some("") => "/",
        Some(name) => name,
    }
}

fn clean(path: &str) -> String {
    let is_absolute = path.starts_with('/');
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if is_absolute || parts.last().is_some_and(|last| *last != "..") => {
                parts.pop();
            }
            name => parts.push(name),
        }
    }
    match parts.join("/") {
        joined if is_absolute => format!("/{joined}"),
        joined if joined.is_empty() => ".".to_owned(),
        joined => joined,
    }
}

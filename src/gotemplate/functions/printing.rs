//! Functions that make text of any value, and those that choose among values.

use std::sync::LazyLock;

use gotmpl::{TemplateError, Value};
use regex::Regex;

use super::call::{Call, Function, fixed, pattern, variadic};
use crate::gotemplate::budget::{self, Fault, Outcome};
use crate::gotemplate::values::{self, Entries, show};

pub const FUNCTIONS: &[Function] = &[
    variadic("print", 0, |call| Ok(print(call.values).into())),
    variadic("println", 0, |call| {
        let words: Vec<String> = call.values.iter().map(show).collect();
        Ok((words.join(" ") + "\n").into())
    }),
    variadic("printf", 1, printf),
    variadic("html", 0, |call| {
        Ok(gotmpl::html_escape(&to_escape(call)).into())
    }),
    variadic("js", 0, |call| {
        Ok(gotmpl::js_escape(&to_escape(call)).into())
    }),
    variadic("urlquery", 0, |call| {
        Ok(gotmpl::url_encode(&to_escape(call)).into())
    }),
    fixed("toString", 1, |call| Ok(show(&call.values[0]).into())),
    variadic("cat", 0, |call| each_shown(call, Ok)),
    variadic("squote", 0, |call| {
        each_shown(call, |text| Ok(format!("'{text}'")))
    }),
    variadic("quote", 0, |call| each_shown(call, quote)),
    variadic("default", 1, |call| {
        let given = call.values.get(1).filter(|value| value.is_truthy());
        Ok(given.unwrap_or(&call.values[0]).clone())
    })
    .lookup(),
    variadic("coalesce", 0, |call| {
        let first = call.values.iter().find(|value| value.is_truthy());
        Ok(first.cloned().unwrap_or(Value::Nil))
    })
    .lookup(),
    fixed("ternary", 3, |call| {
        Ok(call.values[usize::from(!call.flag(2)?)].clone())
    })
    .lookup(),
    fixed("empty", 1, |call| {
        Ok(Value::Bool(!call.values[0].is_truthy()))
    })
    .lookup(),
    variadic("all", 0, |call| {
        Ok(Value::Bool(call.values.iter().all(Value::is_truthy)))
    }),
    variadic("any", 0, |call| {
        Ok(Value::Bool(call.values.iter().any(Value::is_truthy)))
    }),
    fixed("fail", 1, |call| Err(Fault::refused(call.text(0)?))),
    fixed("deepEqual", 2, |call| {
        Ok(Value::Bool(call.values[0] == call.values[1]))
    }),
    fixed("kindOf", 1, |call| Ok(kind(&call.values[0]).into())),
    fixed("kindIs", 2, |call| {
        Ok(Value::Bool(call.text(0)? == kind(&call.values[1])))
    }),
    fixed("typeOf", 1, |call| Ok(go_type(&call.values[0]).into())),
    fixed("typeIs", 2, |call| {
        Ok(Value::Bool(call.text(0)? == go_type(&call.values[1])))
    }),
];

/// A space stands between two values of which neither is a string.
fn print(values: &[Value]) -> String {
    let mut out = String::new();
    for (position, value) in values.iter().enumerate() {
        if position > 0 && value.as_str().is_none() && values[position - 1].as_str().is_none() {
            out.push(' ');
        }
        out += &show(value);
    }
    out
}

fn to_escape(call: &Call) -> String {
    match call.values {
        [Value::Nil] => "<no value>".to_owned(),
        values => print(values),
    }
}

fn printf(call: &mut Call) -> Outcome<Value> {
    static WIDE: LazyLock<Regex> = LazyLock::new(|| pattern(r"%[^a-zA-Z%]*(\*|\d{3})"));
    static VERB: LazyLock<Regex> = LazyLock::new(|| pattern("%[^a-zA-Z%]*[a-zA-Z%]"));

    let mut format = call.text(0)?.to_owned();
    // Rust's own formatting, which `gotmpl` uses, takes no greater width or precision.
    let is_huge = |digits: &str| !digits.is_empty() && digits.parse::<u16>().is_err();
    let mut verbs = VERB.find_iter(&format);
    if verbs.any(|verb| {
        verb.as_str()
            .split(|c: char| !c.is_ascii_digit())
            .any(is_huge)
    }) {
        return Err(Fault::unevaluated(
            "a width or precision above 65,535 is not evaluated",
        ));
    }
    // A verb may be padded to 65,535 characters, and `%[1]s` may repeat an argument.
    let mut each = if WIDE.is_match(&format) { 1 << 16 } else { 0 };
    if format.contains(']') {
        each += values::size(&call.values[1..])?;
    }
    budget::check_size(format.matches('%').count().saturating_mul(each))?;
    call.budget.spend(1 << 10)?;

    // Collections and floats are printed here, since `gotmpl` differs from Go in them.
    let verbs = VERB.find_iter(call.text(0)?);
    let mut verbs = verbs.filter(|verb| !verb.as_str().ends_with('%'));
    let mut arguments = call.values.to_vec();
    let mut is_in_order = true;
    for argument in &mut arguments[1..] {
        let verb = verbs.next();
        is_in_order &= !verb.is_some_and(|verb| verb.as_str().contains(['[', '*']));
        let shown = show(argument);
        match (&*argument, verb.filter(|_| is_in_order)) {
            (Value::Map(_) | Value::List(_), _) => *argument = shown.into(),
            (Value::Float(_), Some(verb)) if verb.as_str() == "%v" => *argument = shown.into(),
            (Value::Float(_), Some(verb)) if verb.as_str().ends_with(['d', 's', 'q']) => {
                let letter = &verb.as_str()[verb.len() - 1..];
                let width = &verb.as_str()[..verb.len() - 1];
                let padded = go_printf(vec![format!("{width}s").into(), shown.into()])?;
                *argument = format!("%!{letter}(float64={padded})").into();
                format.replace_range(verb.end() - 1..verb.end(), "s");
            }
            _ => {}
        }
    }
    arguments[0] = format.into();
    Ok(go_printf(arguments)?.into())
}

/// `gotmpl` gives its `printf` only to templates.
fn go_printf(arguments: Vec<Value>) -> Outcome<String> {
    let mut template = "{{printf".to_owned();
    let mut data = Entries::new();
    for (position, argument) in arguments.into_iter().enumerate() {
        template += &format!(" .a{position}");
        data.insert(format!("a{position}").into(), argument);
    }
    gotmpl::execute(&(template + "}}"), &data.into()).map_err(|error| match error {
        TemplateError::FuncPanic { .. } => Fault::unevaluated("this format is not evaluated"),
        other => Fault::refused(other.to_string()),
    })
}

fn quote(text: String) -> Outcome<String> {
    if text
        .bytes()
        .all(|byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\')
    {
        return Ok(format!("\"{text}\""));
    }
    go_printf(vec!["%q".into(), text.into()])
}

/// Joined by spaces, without the missing ones.
fn each_shown(call: &Call, change: fn(String) -> Outcome<String>) -> Outcome<Value> {
    let present = call.values.iter().filter(|value| **value != Value::Nil);
    let words: Outcome<Vec<String>> = present.map(|value| change(show(value))).collect();
    Ok(words?.join(" ").into())
}

fn kind(value: &Value) -> &'static str {
    match value {
        Value::Nil => "invalid",
        Value::List(_) => "slice",
        other => other.type_name(),
    }
}

fn go_type(value: &Value) -> &'static str {
    match value {
        Value::Nil => "<nil>",
        Value::List(_) => "[]interface {}",
        Value::Map(map) if values::is_string_map(map) => "map[string]string",
        Value::Map(_) => "map[string]interface {}",
        other => other.type_name(),
    }
}

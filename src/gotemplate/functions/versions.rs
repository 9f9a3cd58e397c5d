//! `semver` and `semverCompare`.

use gotmpl::Value;
use semver::Version;

use super::call::{Call, Function, fixed, wrong_type};
use crate::argocd::version::{self, VersionRange};
use crate::gotemplate::budget::{Fault, Outcome};
use crate::gotemplate::values::{self, Entries, VERSION};

pub const FUNCTIONS: &[Function] = &[
    fixed("semver", 1, |call| parse(call.text(0)?)),
    fixed("semverCompare", 2, compare),
];

const ORIGINAL: &str = "Original";

/// The methods that take an argument.
pub const METHODS: [&str; 8] = [
    "Compare",
    "Equal",
    "GreaterThan",
    "GreaterThanEqual",
    "LessThan",
    "LessThanEqual",
    "SetMetadata",
    "SetPrerelease",
];

/// Go's version is a struct with methods. Here it is a map, whose fields [`field`] gives.
fn parse(text: &str) -> Outcome<Value> {
    let mut printed = read(text)?.to_string();
    if let Some((_, metadata)) = text.split_once('+') {
        printed += &format!("+{metadata}");
    }
    let entries = [
        (VERSION.into(), printed.into()),
        (ORIGINAL.into(), text.into()),
    ];
    Ok(Entries::from(entries).into())
}

fn read(text: &str) -> Outcome<Version> {
    version::parse(text).ok_or_else(|| Fault::refused(format!("`{text}` is not a version")))
}

pub fn field(map: &Entries, name: &str) -> Outcome<Value> {
    let text = values::version_text(map).unwrap_or_default();
    let Version {
        major,
        minor,
        patch,
        pre,
        ..
    } = read(text)?;
    let next = |number: u64| number.saturating_add(1);
    Ok(match name {
        "Major" => Value::Uint(major),
        "Minor" => Value::Uint(minor),
        "Patch" => Value::Uint(patch),
        "Prerelease" => pre.as_str().into(),
        "Metadata" => text.split_once('+').map_or("", |(_, it)| it).into(),
        "String" => text.into(),
        ORIGINAL => map.get(ORIGINAL).cloned().unwrap_or(Value::Nil),
        "IncMajor" => parse(&format!("{}.0.0", next(major)))?,
        "IncMinor" => parse(&format!("{major}.{}.0", next(minor)))?,
        // A prerelease is followed by its own release.
        "IncPatch" if !pre.is_empty() => parse(&format!("{major}.{minor}.{patch}"))?,
        "IncPatch" => parse(&format!("{major}.{minor}.{}", next(patch)))?,
        _ => return Err(Fault::refused(format!("a version has no `.{name}`"))),
    })
}

/// Takes the name of one of the [`METHODS`], a version, and the method's argument.
pub fn call_method(arguments: &[Value]) -> Outcome<Value> {
    let [Value::String(name), receiver, argument] = arguments else {
        return Err(Fault::refused("a version's method takes one argument"));
    };
    let version = |value: &Value| match value {
        Value::Map(map) => read(values::version_text(map).unwrap_or_default()),
        other => Err(wrong_type("a version", other)),
    };
    let own = version(receiver)?;
    if name.starts_with("Set") {
        return Err(Fault::unevaluated(format!(
            "`.{name}` of a version is not evaluated"
        )));
    }
    let order = own.cmp(&version(argument)?);
    Ok(match &**name {
        "Compare" => Value::Int(order as i64),
        "Equal" => Value::Bool(order.is_eq()),
        "GreaterThan" => Value::Bool(order.is_gt()),
        "GreaterThanEqual" => Value::Bool(order.is_ge()),
        "LessThan" => Value::Bool(order.is_lt()),
        _ => Value::Bool(order.is_le()),
    })
}

fn compare(call: &mut Call) -> Outcome<Value> {
    let (range, version) = (call.text(0)?, call.text(1)?);
    let version = read(version)?;
    let Some(range) = VersionRange::parse(range) else {
        return Err(Fault::refused(format!("`{range}` is not a version range")));
    };
    Ok(Value::Bool(range.contains(&version)))
}

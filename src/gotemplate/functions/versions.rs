//! `semverCompare`.

use gotmpl::Value;

use super::call::{Call, Function, fixed};
use crate::argocd::version::{self, VersionRange};
use crate::gotemplate::budget::{Fault, Outcome};

pub const FUNCTIONS: &[Function] = &[fixed("semverCompare", 2, compare)];

fn compare(call: &mut Call) -> Outcome<Value> {
    let (range, version) = (call.text(0)?, call.text(1)?);
    let Some(version) = version::parse(version) else {
        return Err(Fault::refused(format!("`{version}` is not a version")));
    };
    let Some(range) = VersionRange::parse(range) else {
        return Err(Fault::refused(format!("`{range}` is not a version range")));
    };
    Ok(Value::Bool(range.contains(&version)))
}

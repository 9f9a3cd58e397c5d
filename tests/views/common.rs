//! What the tests of the views share.

use serde_json::Value;

use crate::support::objects::stream;
use crate::support::*;

/// Runs a command on objects, in a directory where they are `app.yaml`.
pub fn view(args: &[&str], objects: &[Value]) -> Run {
    Tree::new(&[("app.yaml", &stream(objects))]).run(args)
}

/// Runs a command in the project's directory.
pub fn in_project(args: &[&str]) -> Run {
    run(dag(args).current_dir(project("")), None)
}

#[track_caller]
pub fn json_of(run: &Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap_or_else(|error| panic!("{error}: {run:?}"))
}

/// The items of a JSON list.
#[track_caller]
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}")).iter()
}

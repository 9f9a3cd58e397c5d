//! `explain`: one object's place in the order.

use std::io;

use clap::{Arg, ArgMatches, Command};

use super::help::examples;
use super::load::load;
use super::output::{Output, Status};
use super::{all_apps, arguments, reference};
use crate::app::Loaded;
use crate::finding::Severity;
use crate::report::{View, explain};

pub const NAME: &str = "explain";

pub fn command() -> Command {
    let reference = Arg::new("reference").value_name("REF").required(true);
    Command::new(NAME)
        .about("Say why an object is in its wave, what it waits for, and what waits for it")
        .arg(reference.help("The object, written as in depends-on; with --all-apps, an app"))
        .args(all_apps::arguments())
        .args(arguments::shared())
        .after_help(examples(&[
            ("explain Deployment/api apps/shop", ""),
            ("explain grafana platform.yaml --existing-waves replace", ""),
            (
                "explain cert-manager --all-apps --application root.yaml",
                "",
            ),
        ]))
}

pub fn run(matches: &ArgMatches) -> io::Result<Status> {
    let text = matches
        .get_one::<String>("reference")
        .expect("it is required");
    if all_apps::is_asked(matches) {
        return all_apps::explain(&all_apps::Run::of(matches), text).print();
    }
    let Loaded {
        outcome,
        source_map,
        ..
    } = load(&arguments::request(matches));
    let mut output = Output::of(&outcome, Severity::Warning);
    let Some(view) = View::of(&outcome) else {
        return output.print();
    };
    match reference::find(view.app, text).as_deref() {
        Ok(&[id]) => output.stdout = explain::write(&view, &source_map, id),
        Ok(many) => output.fail(&[reference::ambiguous(view.app, text, many)]),
        Err(errors) => output.fail(errors),
    }
    output.print()
}

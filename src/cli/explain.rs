//! `explain`: one object's place in the order.

use std::io;

use clap::Args;

use super::all_apps::{self, AllAppsArgs};
use super::arguments::AppArgs;
use super::help::{examples, see_page};
use super::output::{Output, Status};
use super::process::load;
use super::reference;
use crate::finding::Severity;
use crate::report::explain;
use crate::view::plan::View;
use crate::waves::Loaded;

/// Say why an object is in its wave, what it waits for, and what waits for it
///
/// With --all-apps it explains an app: what it needs, and what is affected if it breaks.
#[derive(Args)]
#[command(before_help = usage_examples(), after_help = see_page("commands"))]
pub struct ExplainArgs {
    /// The object, written as in depends-on; with --all-apps, an app
    #[arg(value_name = "REF")]
    reference: String,

    #[command(flatten)]
    all_apps: AllAppsArgs,

    #[command(flatten)]
    app: AppArgs,
}

fn usage_examples() -> String {
    examples(&[
        (
            "explain Deployment/api apps/shop",
            "Why is it in that wave?",
        ),
        (
            "explain cert-manager --all-apps",
            "Which apps need this one?",
        ),
    ])
}

pub fn run(args: &ExplainArgs) -> io::Result<Status> {
    let text = &args.reference;
    if args.all_apps.is_on {
        return all_apps::explain(&args.all_apps.run(&args.app, true), text).print();
    }
    let request = args.app.request();
    let Loaded {
        outcome,
        source_map,
        ..
    } = load(&request);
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

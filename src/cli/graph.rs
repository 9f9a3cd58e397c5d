//! `graph`: the picture.

use std::io;

use clap::Args;

use super::all_apps::{self, AllAppsArgs};
use super::arguments::AppArgs;
use super::help::{examples, see_page};
use super::output::{Output, Status};
use super::process::load;
use super::reference;
use super::watch::{Frame, WatchArgs};
use crate::finding::Severity;
use crate::limits;
use crate::picture::{PictureFormat, draw_failure, draw_objects, too_many_boxes};
use crate::waves::Loaded;

/// Draw the dependencies, as a picture or an interactive page
///
/// Each wave is a column, and a cycle is red. With --all-apps it draws the apps of a repository.
#[derive(Args)]
#[command(before_help = usage_examples(), after_help = see_page("commands"))]
pub struct GraphArgs {
    /// The output format
    #[arg(
        short,
        long,
        value_name = "FORMAT",
        default_value = "dot",
        overrides_with = "output"
    )]
    output: PictureFormat,

    /// Draw only this object or app, what it waits for, and what waits for it
    #[arg(long, value_name = "REF", overrides_with = "focus")]
    focus: Option<String>,

    #[command(flatten)]
    watch: WatchArgs,

    #[command(flatten)]
    all_apps: AllAppsArgs,

    #[command(flatten)]
    app: AppArgs,
}

fn usage_examples() -> String {
    examples(&[
        ("graph apps/shop -o svg > shop.svg", "Needs no Graphviz"),
        (
            "graph apps/shop -o html --watch > shop.html",
            "A page to search and click in",
        ),
        (
            "graph apps/shop -o mermaid --focus deploy/api",
            "For a Markdown file",
        ),
    ])
}

pub fn run(args: &GraphArgs) -> io::Result<Status> {
    let format = args.output;
    let focus = args.focus.as_deref();
    if args.all_apps.is_on {
        let run = || args.all_apps.run(&args.app, true);
        let request = args.app.root_requests().remove(0);
        return args
            .watch
            .show(&request, || Ok(all_apps::graph(&run(), focus, format)));
    }

    let request = args.app.request();
    args.watch.show(&request, || {
        let loaded = load(&request);
        Ok(Frame {
            output: draw(&loaded, format, focus),
            touched: loaded.touched,
        })
    })
}

/// An app with errors is drawn too, unless nothing of it could be read.
fn draw(loaded: &Loaded, format: PictureFormat, focus: Option<&str>) -> Output {
    let outcome = &loaded.outcome;
    let mut output = Output::of(outcome, Severity::Warning);
    if outcome.failed() && outcome.app.item_count() == 0 {
        output.stdout = draw_failure(&outcome.findings, format);
        return output;
    }
    let focused = match focus {
        Some(text) => reference::find(&outcome.app, text),
        None if format == PictureFormat::Html && outcome.app.item_count() > limits::PAGE_BOXES => {
            Err(vec![
                too_many_boxes().help("draw a part with `--focus`, or use `-o dot`"),
            ])
        }
        None => Ok(Vec::new()),
    };
    output.stdout = match focused {
        Ok(focused) => draw_objects(outcome, &loaded.source_map, &focused, format),
        Err(errors) => {
            output.fail(&errors);
            draw_failure(&[errors, outcome.findings.clone()].concat(), format)
        }
    };
    output
}

//! The log on standard error.

use std::io::{self, Stderr};

use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::field::MakeExt;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::fmt::format::{self, DefaultFields, Format, Writer};
use tracing_subscriber::fmt::{self, FormatFields};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::view::text::printable;

/// The log of every command but the controller.
pub fn start(verbosity: u8) {
    let level = match verbosity {
        0 => LevelFilter::WARN,
        1 => LevelFilter::INFO,
        _ => LevelFilter::DEBUG,
    };
    tracing_subscriber::registry()
        .with(layer().fmt_fields(printable_fields()))
        .with(level)
        // A command renders one app at a time, so its log lines need no spans before them.
        .with(filter_fn(|metadata| metadata.is_event()))
        // The errors of the Kubernetes client are reported where they matter.
        .with(filter_fn(|metadata| {
            metadata.target().starts_with("argocd_dag")
        }))
        .try_init()
        .ok();
}

/// A line that can't be written is lost. To report that on the same stream would panic.
pub fn layer<S>() -> fmt::Layer<S, DefaultFields, Format, fn() -> Stderr> {
    fmt::layer()
        .with_writer(io::stderr as fn() -> Stderr)
        .with_target(false)
        .log_internal_errors(false)
}

/// Writes the message and the fields of an event so that they stay on one line.
pub fn printable_fields() -> impl for<'a> FormatFields<'a> + Send + Sync + 'static {
    let write = |writer: &mut Writer, field: &Field, value: &dyn std::fmt::Debug| {
        let text = printable(&format!("{value:?}"));
        match field.name() {
            "message" => write!(writer, "{text}"),
            name => write!(writer, "{name}={text}"),
        }
    };
    format::debug_fn(write).delimited(" ")
}

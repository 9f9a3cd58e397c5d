//! `--watch` and `--wait`.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use tokio::time::{Instant, timeout, timeout_at};

use super::printer::{Printer, Report};
use crate::cli::output::{Output, Status};
use crate::cli::screen::Screen;
use crate::cluster::status::live::{self, Reader};
use crate::report::status as view;

/// How often a terminal's ages are brought up to date. Nothing is read for that.
const REDRAW: Duration = Duration::from_secs(5);

pub async fn watch(mut reader: Reader, printer: &Printer, first: Report) -> io::Result<Status> {
    let mut screen = Screen::new();
    let is_terminal = io::stdout().is_terminal();
    let mut now = (Ok(first), None);
    let mut shown = None;
    loop {
        if is_terminal || shown.as_ref() != Some(&now) {
            let mut output = match &now.0 {
                Ok(report) => printer.output(report),
                Err(error) => Output {
                    stdout: String::new(),
                    stderr: format!("error: {error}\n"),
                    status: Status::Done,
                },
            };
            output.stderr.extend(now.1.clone());
            screen.show(output)?;
        }
        shown = Some(now);
        if is_terminal {
            timeout(REDRAW, reader.changed()).await.ok();
        } else {
            reader.changed().await;
        }
        let report = match printer.judge_after_pause(&mut reader).await {
            // The app may come back.
            Err(live::Error::Selection(error)) => Err(error.to_string()),
            other => Ok(other?),
        };
        now = (report, outage(&reader));
    }
}

pub async fn wait(
    mut reader: Reader,
    printer: &Printer,
    mut report: Report,
    deadline: Instant,
) -> io::Result<Status> {
    let mut said = String::new();
    while !report.diagnosis.is_settled() {
        let next = async {
            let progress = view::text::progress(&printer.wording(&report));
            if progress != said {
                write!(io::stderr(), "{progress}").ok();
                said = progress;
            }
            reader.changed().await;
            printer.judge_after_pause(&mut reader).await
        };
        let Ok(next) = timeout_at(deadline, next).await else {
            let mut output = printer.output(&report);
            output.stderr.extend(outage(&reader));
            output.stderr += "error: the apps did not settle in time\n";
            return output.print();
        };
        report = next?;
    }
    printer.output(&report).print()
}

fn outage(reader: &Reader) -> Option<String> {
    let error = reader.outage()?;
    Some(format!("warning: this may be out of date: {error}\n"))
}

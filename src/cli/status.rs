//! `status`: why Applications have not settled, and how long they took. It prints once, or with
//! `--watch` and `--wait` as things change.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use clap::{Args, ValueEnum};
use tokio::time::{Instant, timeout, timeout_at};

use super::connection::{ConnectionArgs, app, block_on, duration};
use super::help::{examples, see_page};
use super::output::{Output, Status};
use super::process::open_stdin;
use super::watch::Screen;
use crate::argocd::application::AppKey;
use crate::limits;
use crate::picture::too_many_boxes;
use crate::report::status::{self as view, Wording};
use crate::status::diagnose::{Arrow, Cases, Diagnosis, Extent, arrows, cases, diagnose};
use crate::status::live::{self, Reader};
use crate::status::snapshot::{Snapshot, Wanted, read_saved};
use crate::status::takes::{Takes, measure};
use crate::status::{AwaitedCommit, Selection, SelectionError};
use crate::view::text::printable;

const SHORTEST_COMMIT: usize = 7;

/// Say why a sync is stuck, and what to do about it
///
/// It reads a cluster and writes nothing. An app has settled when it is Synced and Healthy, with no
/// sync under way. It needs neither the plugin nor the controller.
#[derive(Args)]
#[command(before_help = usage_examples(), after_help = see_page("status"))]
pub struct StatusArgs {
    /// Applications, as NAME or NAMESPACE/NAME [default: all]
    #[arg(value_name = "APP", value_parser = app)]
    apps: Vec<String>,

    /// Read saved objects instead of a cluster; `-` is stdin
    #[arg(long, value_name = "FILE", conflicts_with_all = ["context", "server", "watch"])]
    from: Vec<PathBuf>,

    /// The output format
    #[arg(
        short,
        long,
        value_name = "FORMAT",
        default_value = "text",
        overrides_with = "output"
    )]
    output: StatusFormat,

    /// Print again whenever the status changes
    #[arg(long, conflicts_with = "wait")]
    watch: bool,

    /// Exit 0 once the apps have settled. After --timeout, print the cause and exit 1
    #[arg(long)]
    wait: bool,

    /// How long to wait
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    #[arg(default_value = "10m", requires = "wait")]
    timeout: Duration,

    /// With --wait, require the apps to settle at this commit
    #[arg(long, value_name = "SHA", value_parser = commit, requires = "wait")]
    revision: Option<AwaitedCommit>,

    /// Print how long each app took to become healthy, or for one app, each of its objects
    #[arg(long, conflicts_with_all = ["output", "watch", "wait"])]
    takes: bool,

    #[command(flatten)]
    connection: ConnectionArgs,
}

fn usage_examples() -> String {
    examples(&[
        ("status", "What is stuck, and why?"),
        ("status --server", "Through Argo CD's API"),
        ("status shop --wait --revision 8c41d07", "In a pipeline"),
        ("status shop --takes", "Durations for .argocd-dag.yaml"),
        (
            "status --from apps.json --from pods.json",
            "With no cluster",
        ),
    ])
}

fn commit(text: &str) -> Result<AwaitedCommit, &'static str> {
    if text.len() < SHORTEST_COMMIT || !text.chars().all(|c| c.is_ascii_hexdigit()) {
        return Err("write a commit's id, or at least its first seven characters");
    }
    Ok(AwaitedCommit::new(text))
}

pub fn run(args: &StatusArgs) -> io::Result<Status> {
    let selection = Selection {
        commit: args.revision.clone(),
        ..args.connection.selection(&args.apps)
    };
    let printer = Printer {
        format: args.output,
        context: args.connection.context.clone(),
        must_settle: args.wait,
    };
    if args.from.is_empty() {
        return block_on(run_on_cluster(args, selection, &printer));
    }
    let snapshot = read_files(&args.from, &selection)?;
    let output = if args.takes {
        measure(&snapshot, &selection).map(|(takes, _)| takes_output(&takes))
    } else {
        let judged = printer.judge(&snapshot, &selection);
        judged.map(|(report, _)| printer.output(&report))
    };
    output.map_err(io::Error::other)?.print()
}

fn read_files(files: &[PathBuf], selection: &Selection) -> io::Result<Snapshot> {
    let mut snapshot = Snapshot {
        time: Some(SystemTime::now()),
        ..Snapshot::default()
    };
    let mut room = limits::SAVED_BYTES;
    for file in files {
        let (name, reader) = if file.as_os_str() == "-" {
            ("standard input".to_owned(), Ok(open_stdin()))
        } else {
            let opened = File::open(file).map(|it| Box::new(it) as Box<dyn Read>);
            (format!("{file:?}"), opened)
        };
        let failed = |why: String| io::Error::other(format!("can't read {name}: {why}"));
        let mut bytes = Vec::new();
        // One byte more shows that there is too much.
        reader
            .and_then(|reader| reader.take(room as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| failed(error.to_string()))?;
        room = room.checked_sub(bytes.len()).ok_or_else(|| {
            let limit = limits::SAVED_BYTES >> 20;
            failed(format!(
                "`--from` has a limit of {limit} MiB; save one namespace at a time"
            ))
        })?;
        read_saved(&mut snapshot, bytes, &|key| selection.names(key))
            .map_err(|error| failed(error.to_string()))?;
    }
    Ok(snapshot)
}

async fn run_on_cluster(
    args: &StatusArgs,
    selection: Selection,
    printer: &Printer,
) -> io::Result<Status> {
    let deadline = Instant::now() + args.timeout;
    let connection = args.connection.connect("`--server` or `--from`")?;
    let follows = args.watch || args.wait;
    let mut reader = args.connection.read(connection, selection, follows).await?;
    if args.takes {
        return takes_output(&reader.judge(measure).await?).print();
    }
    let report = printer.judge_live(&mut reader).await?;
    if args.watch {
        watch(reader, printer, report).await
    } else if args.wait {
        wait(reader, printer, report, deadline).await
    } else {
        printer.output(&report).print()
    }
}

fn takes_output(takes: &Takes) -> Output {
    Output {
        stdout: view::text::takes_block(takes),
        stderr: view::text::takes_left_out(takes),
        status: Status::Done,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum StatusFormat {
    Text,
    Json,
    Html,
}

#[derive(PartialEq, Eq)]
pub struct Report {
    pub diagnosis: Diagnosis,
    /// The arrows between apps. This and `cases` are empty unless the format is HTML.
    arrows: Vec<Arrow>,
    cases: BTreeMap<AppKey, Cases>,
}

pub struct Printer {
    pub format: StatusFormat,
    pub context: Option<String>,
    pub must_settle: bool,
}

impl Printer {
    pub fn judge(
        &self,
        snapshot: &Snapshot,
        selection: &Selection,
    ) -> Result<(Report, Wanted), SelectionError> {
        let is_page = self.format == StatusFormat::Html;
        let extent = if is_page { Extent::All } else { Extent::Chosen };
        let (diagnosis, wanted) = diagnose(snapshot, selection, extent)?;
        let (arrows, cases) = match is_page {
            true => (arrows(snapshot, &diagnosis), cases(snapshot, &diagnosis)),
            false => Default::default(),
        };
        Ok((
            Report {
                diagnosis,
                arrows,
                cases,
            },
            wanted,
        ))
    }

    pub async fn judge_live(&self, reader: &mut Reader) -> Result<Report, live::Error> {
        let judge = |snapshot: &_, selection: &_| self.judge(snapshot, selection);
        reader.judge(judge).await
    }

    pub async fn judge_after_pause(&self, reader: &mut Reader) -> Result<Report, live::Error> {
        reader.pause().await;
        self.judge_live(reader).await
    }

    pub fn wording<'a>(&'a self, report: &'a Report) -> Wording<'a> {
        let context = self.context.as_deref();
        Wording::new(&report.diagnosis, SystemTime::now(), context)
    }

    pub fn output(&self, report: &Report) -> Output {
        if self.format == StatusFormat::Html && report.diagnosis.apps.len() > limits::PAGE_BOXES {
            let error = too_many_boxes().help("name a namespace with `-n`, or use `-o json`");
            return Output::of_findings(&[error]);
        }
        let wording = self.wording(report);
        let has_failed = self.must_settle && !report.diagnosis.is_settled();
        Output {
            stdout: match self.format {
                StatusFormat::Text => view::text::write(&wording),
                StatusFormat::Json => view::json::write(&wording),
                StatusFormat::Html => view::page::write(&wording, &report.arrows, &report.cases),
            },
            stderr: String::new(),
            status: match has_failed {
                true => Status::InputAtFault,
                false => Status::Done,
            },
        }
    }
}

/// How often a terminal's ages are brought up to date. Nothing is read for that.
const REDRAW: Duration = Duration::from_secs(5);

pub async fn watch(mut reader: Reader, printer: &Printer, first: Report) -> io::Result<Status> {
    let mut screen = Screen::new();
    let is_terminal = io::stdout().is_terminal();
    // Programs read the other formats, and get each document whole.
    let is_log = !screen.replaces() && printer.format == StatusFormat::Text;
    let mut now = (Ok(first), None);
    let mut shown: Option<(Result<Report, String>, Option<String>)> = None;
    loop {
        if let Some((Ok(old), old_outage)) = shown.as_ref().filter(|_| is_log)
            && let (Ok(new), outage) = &now
        {
            let changes = Output {
                stdout: view::text::changes(&printer.wording(old), &printer.wording(new)),
                stderr: outage
                    .clone()
                    .filter(|_| old_outage.is_none())
                    .unwrap_or_default(),
                status: Status::Done,
            };
            changes.print()?;
        } else if is_terminal || shown.as_ref() != Some(&now) {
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
            Err(live::Error::Selection(error)) => Err(printable(&error.to_string())),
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
    let error = printable(&error.to_string());
    Some(format!("warning: this may be out of date: {error}\n"))
}

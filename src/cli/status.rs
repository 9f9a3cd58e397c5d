//! `status`: why Applications have not settled, and how long they took. It prints once, or with
//! `--watch` and `--wait` as things change.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use clap::{Args, ValueEnum};
use tokio::time::{Instant, timeout, timeout_at};

use super::controller::namespace;
use super::help::examples;
use super::output::{Output, Status};
use super::process::{cluster_environment, open_stdin};
use super::watch::Screen;
use crate::cluster::Access;
use crate::limits;
use crate::picture::too_many_boxes;
use crate::report::status::{self as view, Wording};
use crate::settings;
use crate::status::diagnose::{Arrow, Diagnosis, Extent, arrows, diagnose};
use crate::status::live::{self, Reader};
use crate::status::snapshot::{Snapshot, Wanted, read_saved};
use crate::status::takes::{Takes, measure};
use crate::status::{Selection, SelectionError};
use crate::view::text::printable;

/// Say why Applications have not settled, or how long they took
#[derive(Args)]
#[command(after_help = usage_examples())]
pub struct StatusArgs {
    /// Applications, as NAME or NAMESPACE/NAME [default: all]
    #[arg(value_name = "APP", value_parser = app)]
    apps: Vec<String>,

    /// Where the Applications are [default: the context's namespace, or else argocd]
    #[arg(short, long, value_parser = namespace)]
    namespace: Option<String>,

    /// Read the Applications of every namespace
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,

    /// The kubeconfig's context to use
    #[arg(long)]
    context: Option<String>,

    /// Read saved objects, not a cluster; `-` is stdin
    #[arg(long, value_name = "FILE", conflicts_with_all = ["context", "watch"])]
    from: Vec<PathBuf>,

    /// What to print
    #[arg(
        short,
        long,
        value_name = "FORMAT",
        default_value = "text",
        overrides_with = "output"
    )]
    output: StatusFormat,

    /// Print again whenever it changes
    #[arg(long, conflicts_with = "wait")]
    watch: bool,

    /// Exit 0 once the apps have settled, or 1 with the cause
    #[arg(long)]
    wait: bool,

    /// How long to wait
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    #[arg(default_value = "10m", requires = "wait")]
    timeout: Duration,

    /// Print how long the apps took, or one app's objects
    #[arg(long, conflicts_with_all = ["output", "watch", "wait"])]
    takes: bool,
}

fn usage_examples() -> String {
    examples(&[
        ("status", "What is stuck, and why?"),
        ("status shop --wait --timeout 15m", "In a pipeline"),
        ("status shop --takes", "Durations for .argocd-dag.yaml"),
        (
            "status --from apps.json --from pods.json",
            "With no cluster",
        ),
    ])
}

fn app(text: &str) -> Result<String, &'static str> {
    match text.split_once('/') {
        Some((place, name)) if namespace(place).is_err() || name.contains('/') => {
            Err("write NAME or NAMESPACE/NAME")
        }
        _ => Ok(text.to_owned()),
    }
}

/// A bare number is of seconds, as for `argocd app wait`.
fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = settings::seconds(text).or_else(|| settings::seconds(&format!("{text}s")));
    let seconds = seconds.ok_or("write it as `90s` or `15m`, and a month at most")?;
    Ok(Duration::from_secs(seconds))
}

pub fn run(args: &StatusArgs) -> io::Result<Status> {
    let selection = Selection {
        names: args.apps.clone(),
        namespace: args.namespace.clone(),
    };
    let printer = Printer {
        format: args.output,
        context: args.context.clone(),
        must_settle: args.wait,
    };
    if args.from.is_empty() {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = runtime.enable_all().build()?;
        return runtime.block_on(run_on_cluster(args, selection, &printer));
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
    let mut snapshot = Snapshot::default();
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
    mut selection: Selection,
    printer: &Printer,
) -> io::Result<Status> {
    let deadline = Instant::now() + args.timeout;
    let access = find_cluster(printer.context.as_deref())?;
    let is_guess = selection.namespace.is_none() && !args.all_namespaces;
    if is_guess {
        selection.namespace = Some(access.namespace().to_owned());
    }
    let follows = args.watch || args.wait;
    let mut reader = Reader::open(access, selection, is_guess, follows).await?;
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

fn find_cluster(context: Option<&str>) -> io::Result<Access> {
    Access::find(&cluster_environment(), context).map_err(|error| {
        let help = "set KUBECONFIG to a file with a current context, or use `--from`";
        io::Error::other(match context {
            Some(name) => format!("can't use the context `{name}` of the kubeconfig: {error}"),
            None => format!("found no cluster; {help}: {error}"),
        })
    })
}

fn takes_output(takes: &Takes) -> Output {
    Output {
        stdout: view::text::takes_block(takes),
        stderr: view::text::takes_left_out(takes),
        status: Status::Done,
    }
}

impl From<live::Error> for io::Error {
    fn from(error: live::Error) -> Self {
        Self::other(error)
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
    /// The arrows between apps. Empty unless the format is HTML.
    arrows: Vec<Arrow>,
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
        let arrows = match is_page {
            true => arrows(snapshot, &diagnosis),
            false => Vec::new(),
        };
        Ok((Report { diagnosis, arrows }, wanted))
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
                StatusFormat::Html => view::page::write(&wording, &report.arrows),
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

//! The one pipeline that every command runs. Each command prints a view of its [`Outcome`].

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;

use crate::app::App;
use crate::finding::{Code, Finding, Severity, has_errors};
use crate::graph::{self, Graph};
use crate::k8s::manifest::{Edited, Manifests};
use crate::schedule::{self, Plan};
use crate::settings::AppSettings;
use crate::source::{Loaded, Request};
use crate::{expand, rewrite};

pub struct Outcome {
    /// Empty where the settings or a source are at fault.
    pub app: App,
    /// It is there even when a cycle prevents a plan.
    pub graph: Graph,
    /// `None` if there is an error.
    pub plan: Option<Plan>,
    /// Errors first, and within each severity in the order of the input.
    pub findings: Vec<Finding>,
    /// Every file and directory that fed the render. A directory stands for its own entries.
    pub touched: BTreeSet<PathBuf>,
    output: Option<(Manifests, Edited)>,
}

impl Outcome {
    pub fn failed(&self) -> bool {
        self.output.is_none()
    }

    /// Writes the manifests with their waves. After a failure it writes nothing, since Argo CD prunes what is missing.
    pub fn write_manifests(&self, out: &mut dyn Write) -> io::Result<()> {
        self.output
            .as_ref()
            .map_or(Ok(()), |(manifests, edited)| manifests.write(edited, out))
    }
}

pub fn run(request: &Request) -> Outcome {
    let mut findings = Vec::new();
    let (loaded, settings, touched) = request.load(&mut findings);
    order(loaded, settings.for_app(), touched, findings)
}

/// The part of the pipeline that touches nothing outside.
pub fn order(
    loaded: Loaded,
    settings: AppSettings,
    touched: BTreeSet<PathBuf>,
    mut findings: Vec<Finding>,
) -> Outcome {
    let mut manifests = Manifests::default();
    let mut objects = manifests.read(loaded.inputs, &mut findings);
    tracing::info!("read {} objects", objects.len());
    if findings.iter().any(|finding| finding.code == Code::Limit) {
        objects.clear();
    }
    let mut app = App::new(objects, loaded.renames, settings, &mut findings);
    expand::run(&mut app, &mut manifests, &mut findings);
    if app.resources.is_empty() && findings.is_empty() {
        let help = "check the path; the subdirectories of a plain directory are read only with `directory.recurse`";
        findings.push(Finding::warning(Code::NoManifests, "the app has no manifests").help(help));
    }
    let graph = graph::build(&app, &mut findings);
    let plan = graph
        .loops
        .is_empty()
        .then(|| schedule::plan(&graph, &app, &mut findings));
    let plan = plan.filter(|_| !has_errors(&findings));
    let edited = plan.as_ref().and_then(|plan| {
        let changes = rewrite::changes(&app, &graph, plan, &findings);
        manifests
            .edit(changes)
            .map_err(|faults| findings.extend(faults))
            .ok()
    });
    if findings
        .iter()
        .any(|finding| matches!(finding.code, Code::Syntax | Code::NotAnObject))
    {
        for finding in findings
            .iter_mut()
            .filter(|finding| finding.code == Code::MissingReference)
        {
            finding.help = vec![
                "it may be in a document that couldn't be read, so mend those first".to_owned(),
            ];
        }
    }
    if app.settings.order.strict {
        for finding in findings
            .iter_mut()
            .filter(|finding| finding.severity == Severity::Warning)
        {
            finding.severity = Severity::Error;
            finding
                .notes
                .push("`strict` makes this warning an error".to_owned());
        }
    }
    findings.sort_by_cached_key(|finding| {
        (
            finding.severity,
            finding
                .labels
                .first()
                .map(|label| (label.span.file().to_owned(), label.span.line())),
        )
    });
    let output = edited
        .filter(|_| !has_errors(&findings))
        .map(|edited| (manifests, edited));
    Outcome {
        app,
        graph,
        plan,
        findings,
        touched,
        output,
    }
}

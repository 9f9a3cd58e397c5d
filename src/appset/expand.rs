//! One set, from its manifest to its apps and findings.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use serde_json::Value as Json;

use super::cluster::Cluster;
use super::generators::{Checkouts, Generators, kinds};
use super::{application, shape};
use crate::finding::{Code, Finding, Span, words};
use crate::gotemplate::Renderer;
use crate::gotemplate::budget::{self, Cause, Fault, Outcome, Place};
use crate::k8s::json;
use crate::yaml::Value;

#[derive(Debug)]
pub struct Expansion {
    /// Whole manifests, sorted by name. None, if the controller would refuse the set.
    pub applications: Vec<Json>,
    pub findings: Vec<Finding>,
    /// False if something could not be evaluated, so that apps may be missing.
    pub is_whole: bool,
    /// Whether a clusters generator took part.
    pub uses_clusters: bool,
    /// The selectors of those that matched no cluster.
    pub unmatched_selectors: BTreeSet<String>,
    /// Absolute paths of the files that git file generators read.
    pub touched: BTreeSet<PathBuf>,
}

/// `clusters` are the known cluster Secrets, to which Argo CD's own cluster is added.
pub fn expand(set: Value, clusters: &[Cluster], checkouts: &Checkouts) -> Expansion {
    let _span = tracing::info_span!("expand").entered();
    let mut expander = Expander {
        set,
        generators: Generators::new(clusters, checkouts),
        generator: None,
        unevaluated: HashSet::new(),
        findings: Vec::new(),
    };
    let generated = expander.generate();
    let is_whole = generated.is_ok() && expander.unevaluated.is_empty();
    let applications = match generated {
        Ok(apps) => expander.valid_apps(apps),
        Err(fault) => {
            // Without its Secret a cluster has no labels, which is likelier to blame than the set.
            let lacks_clusters = expander.generators.uses_clusters && clusters.is_empty();
            let finding = expander.refusal(&fault, lacks_clusters);
            expander.findings.push(finding);
            Vec::new()
        }
    };
    Expansion {
        applications,
        findings: expander.findings,
        is_whole,
        uses_clusters: expander.generators.uses_clusters,
        unmatched_selectors: expander.generators.unmatched_selectors,
        touched: expander.generators.touched,
    }
}

struct Expander<'a> {
    set: Value<'a>,
    generators: Generators<'a>,
    /// The position of the generator that is being evaluated.
    generator: Option<usize>,
    unevaluated: HashSet<Fault>,
    findings: Vec<Finding>,
}

impl Expander<'_> {
    fn generate(&mut self) -> Outcome<Vec<Json>> {
        let spec = shape::set(self.set.to_json())?["spec"].take();
        let mut renderer = Renderer::new(&spec)?;

        // All parameters come first, so that a set that is too large renders nothing.
        let mut batches = Vec::new();
        let mut count = 0;
        for (position, generator) in json::items(&spec["generators"]).iter().enumerate() {
            self.generator = Some(position);
            for kind in kinds(generator) {
                let result = self.generators.top(kind, generator, &mut renderer);
                let Some(parameters) = self.unless_unevaluated(result)? else {
                    continue;
                };
                count += parameters.len();
                budget::check_count(count, budget::APPS)?;
                batches.push((position, &generator[kind.key()]["template"], parameters));
            }
        }

        let namespace = self.set.text_at("metadata.namespace");
        let mut apps = Vec::new();
        for (position, own_template, batch) in batches {
            self.generator = Some(position);
            let mut template = own_template.clone();
            application::fill_in(&mut template, &spec["template"]);
            for parameters in batch {
                let app =
                    application::generate(&template, &parameters, &spec, namespace, &mut renderer);
                apps.extend(self.unless_unevaluated(app)?);
            }
        }
        Ok(apps)
    }

    /// What we can't evaluate is one warning. Any other fault ends the set, as in the controller.
    fn unless_unevaluated<T>(&mut self, result: Outcome<T>) -> Outcome<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(fault) if fault.cause == Cause::Unevaluated => {
                if self.unevaluated.insert(fault.clone()) {
                    let message = format!("apps of {} are missing: {fault}", self.title());
                    let finding = Finding::warning(Code::NotExpanded, message);
                    self.findings.push(finding.at(self.span(&fault)));
                }
                Ok(None)
            }
            Err(fault) => Err(fault),
        }
    }

    /// The controller creates none of the apps that share a name, but goes on with the others.
    fn valid_apps(&mut self, apps: Vec<Json>) -> Vec<Json> {
        let mut by_name: BTreeMap<String, Vec<Json>> = BTreeMap::new();
        for app in apps {
            let name = application::name(&app).to_owned();
            by_name.entry(name).or_default().push(app);
        }
        let mut valid = Vec::new();
        let mut invalid: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for (name, mut apps) in by_name {
            let verdict = match apps.as_slice() {
                [app] => application::validate(app),
                _ => Err(Fault::refused("several apps have the same name")),
            };
            match verdict {
                Ok(()) => valid.append(&mut apps),
                Err(fault) => {
                    let names = invalid.entry(fault.message).or_default();
                    names.push(format!("`{}`", name.escape_debug()));
                }
            }
        }
        for (reason, names) in invalid {
            let names = words::some_of(names.iter(), 3);
            let message = format!("{} can't create {names}: {reason}", self.title());
            let span = self.span_at(["spec", "template"]);
            self.findings
                .push(Finding::error(Code::BadSet, message).at(span));
        }
        valid
    }

    fn refusal(&self, fault: &Fault, lacks_clusters: bool) -> Finding {
        let title = self.title();
        let finding = if fault.cause == Cause::Limit {
            Finding::error(Code::Limit, format!("{title} is too large: {fault}"))
                .help("split the set, or simplify its templates")
        } else if lacks_clusters {
            let message = format!("{title} can't be expanded without cluster Secrets: {fault}");
            Finding::warning(Code::NotExpanded, message).help("name them with `--clusters FILE`")
        } else {
            Finding::error(
                Code::BadSet,
                format!("Argo CD would refuse {title}: {fault}"),
            )
            .note("until that is fixed, none of the set's apps is created or updated")
        };
        finding.at(self.span(fault))
    }

    fn title(&self) -> String {
        let name = self.set.text_at("metadata.name").unwrap_or_default();
        format!("ApplicationSet/{name}")
    }

    fn span(&self, fault: &Fault) -> Span {
        let generator = self.generator.unwrap_or_default().to_string();
        let found = match &fault.place {
            Some(Place::Path(path)) => Some(self.span_at(path.iter().map(String::as_str))),
            Some(Place::Text(text)) => self.set.get("spec").and_then(|spec| find(spec, text)),
            None => None,
        };
        found.unwrap_or_else(|| self.span_at(["spec", "generators", &generator]))
    }

    /// The start of the last part of a path that is there.
    fn span_at<'p>(&self, path: impl IntoIterator<Item = &'p str>) -> Span {
        let (mut value, mut span) = (self.set, self.set.span().start());
        for step in path {
            if let Some(entry) = value.entry(step) {
                (value, span) = (entry.value, entry.key.span());
            } else if let Some(item) = step.parse().ok().and_then(|at| value.items().nth(at)) {
                (value, span) = (item, item.span().start());
            } else {
                break;
            }
        }
        span
    }
}

fn find(value: Value, text: &str) -> Option<Span> {
    if value.text() == Some(text) {
        let span = value.span();
        return Some(if text.contains('\n') {
            span.start()
        } else {
            span
        });
    }
    let entries = value.entries().into_iter();
    let parts = entries.flat_map(|entry| [entry.key, entry.value]);
    parts.chain(value.items()).find_map(|part| find(part, text))
}

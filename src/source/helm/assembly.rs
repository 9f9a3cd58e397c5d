//! A chart put together with its dependencies, from links. It takes the place of
//! `helm dependency build`, which would copy them all and fetch them again for each app.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::dependencies::{Dependencies, Dependency, Missing};
use super::output::Template;
use super::{release, template_file};
use crate::finding::Fallible;
use crate::settings::SourceSettings;
use crate::source::files::Files;
use crate::source::gap::Gap;
use crate::source::repositories::{FetchError, Repositories};
use crate::source::scratch::Scratch;
use crate::source::yaml;
use crate::system::mirror::Mirror;

const IGNORE_FILE: &str = ".helmignore";

/// A chart with its dependencies, put together from links. Each path in it is the real path of an
/// original.
pub struct Assembly<'a> {
    chart: &'a Path,
    mirror: Mirror,
    /// The directory of each dependency that was added, and its place from the chart.
    added: Vec<(PathBuf, String)>,
    /// Rules for `.helmignore`, beyond the chart's own.
    ignored: Vec<String>,
    pub stand_ins: Vec<StandIn>,
}

/// An empty chart in place of one that could not be had. It has one template, so Helm itself tells
/// whether conditions and tags enable it.
pub struct StandIn {
    template: String,
    pub gap: Gap,
}

impl StandIn {
    pub fn wrote(&self, template: &Template) -> bool {
        template.path.ends_with(&self.template)
    }
}

impl<'a> Assembly<'a> {
    pub fn new(chart: &'a Path, scratch: &Scratch) -> Self {
        let mut mirror = scratch.mirror();
        mirror.add_tree(chart);
        Self {
            chart,
            mirror,
            added: Vec::new(),
            ignored: Vec::new(),
            stand_ins: Vec::new(),
        }
    }

    /// As in Argo CD, a dependency's own dependencies must be vendored.
    pub fn add_missing(
        &mut self,
        mut dependencies: Dependencies,
        missing: &Missing,
        settings: &SourceSettings,
        repositories: &Repositories,
        files: &mut Files,
    ) -> Fallible<()> {
        self.mirror.open(self.chart)?;
        for (position, dependency) in &missing.dependencies {
            let directory = match dependency.local_directory(self.chart) {
                Some(directory) => {
                    files.touch_tree(&directory)?;
                    dependency.check_version(&directory, files)?;
                    Ok(directory)
                }
                None => repositories.chart(dependency.chart()),
            };
            match directory {
                Ok(directory) => self.add(directory)?,
                Err(error) => {
                    // No version could be sure to meet the range that the chart asks for.
                    let version = self.add_stand_in(*position, dependency, error, settings)?;
                    let entry = &mut dependencies.content["dependencies"][position];
                    entry["version"] = version.into();
                }
            }
        }
        if !self.stand_ins.is_empty() {
            let file = self.chart.join(dependencies.file);
            self.mirror
                .write(&file, yaml::write(&dependencies.content))?;
        }
        self.write_ignore_file()
    }

    fn add(&mut self, directory: PathBuf) -> Fallible<()> {
        // One chart may have many aliases. Helm reports one that is not there.
        let is_added = self.added.iter().any(|(added, _)| *added == directory);
        if is_added || !directory.join("Chart.yaml").is_file() {
            return Ok(());
        }
        let place = format!("charts/argocd-dag-{}", self.added.len());
        self.mirror.graft(&self.chart.join(&place), &directory)?;
        // Helm reads only the outermost chart's rules.
        let rules = fs::read_to_string(directory.join(IGNORE_FILE)).unwrap_or_default();
        for rule in rules.lines().map(str::trim) {
            if rule.is_empty() || rule.starts_with(['#', '!']) {
                continue;
            }
            // A rule without a `/` holds at any depth, but there is no `**` to say so.
            let is_anchored = rule.trim_end_matches('/').contains('/');
            for depth in 0..if is_anchored { 1 } else { 4 } {
                let (levels, rule) = ("*/".repeat(depth), rule.trim_start_matches('/'));
                self.ignored.push(format!("{place}/{levels}{rule}"));
            }
        }
        self.added.push((directory, place));
        Ok(())
    }

    /// Adds an empty chart in place of a dependency, and returns its version.
    fn add_stand_in(
        &mut self,
        position: usize,
        dependency: &Dependency,
        error: FetchError,
        settings: &SourceSettings,
    ) -> Fallible<String> {
        let name = format!("argocd-dag-missing-{position}");
        let directory = self.chart.join("charts").join(&name);
        let version = format!("0.0.{position}");
        let metadata = json!({"apiVersion": "v2", "name": dependency.name, "version": version});
        self.mirror
            .write(&directory.join("Chart.yaml"), yaml::write(&metadata))?;
        let template = format!("templates/{name}.yaml");
        self.mirror
            .write(&directory.join(&template), "kind: Missing\n")?;

        let namespace = settings.helm.namespace.as_ref();
        let namespace = namespace.or(settings.environment.namespace.as_ref());
        let release = release::release_name(settings);
        let kind = dependency
            .chart()
            .gap_kind(release, namespace.map(String::as_str));
        let gap = error.into_gap(kind);
        self.stand_ins.push(StandIn { template, gap });
        Ok(version)
    }

    /// Leaves out a template, as Helm names it from the chart. Returns false if it can't.
    pub fn leave_out(&mut self, template: &Path, files: &mut Files) -> Fallible<bool> {
        let Some(place) = self.place_of(template, files) else {
            return Ok(false);
        };
        // No character of a name may pass for a pattern.
        let rule = place.replace(['[', ']', '*', '\\'], "?");
        if self.ignored.contains(&rule) {
            return Ok(false);
        }
        self.ignored.push(rule);
        self.write_ignore_file()?;
        Ok(true)
    }

    fn place_of(&self, template: &Path, files: &mut Files) -> Option<String> {
        if template.starts_with("templates") {
            return Some(template.display().to_string());
        }
        let file = template_file::find(self.chart, template, files)?;
        for (directory, place) in &self.added {
            if let Ok(rest) = file.strip_prefix(directory) {
                return Some(format!("{place}/{}", rest.display()));
            }
        }
        Some(file.strip_prefix(self.chart).ok()?.display().to_string())
    }

    /// The chart and the dependencies that were added.
    pub fn directories(&self) -> impl Iterator<Item = &Path> {
        let added = self.added.iter().map(|(directory, _)| directory.as_path());
        added.chain([self.chart])
    }

    fn write_ignore_file(&mut self) -> Fallible<()> {
        if self.ignored.is_empty() {
            return Ok(());
        }
        let file = self.chart.join(IGNORE_FILE);
        let own = fs::read_to_string(&file).unwrap_or_default();
        self.mirror
            .write(&file, format!("{own}\n{}\n", self.ignored.join("\n")))
    }
}

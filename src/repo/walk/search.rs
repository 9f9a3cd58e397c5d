//! Finds the roots among the candidates, by walking from each.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::candidates::Candidates;
use super::choice::{Lineage, choose};
use super::environment::Walker;
use super::grouping::{group, names, take_over_names};
use super::request::Query;
use crate::finding::{Code, Fallible, Finding};
use crate::render::{AppSource, Definition, Extent, GapKind, Overrides, kustomization};
use crate::repo::tree::{Environment, RepoApp, Search, Tree};
use crate::settings::Setting;
use crate::settings::shape::SettingValue;
use crate::system::paths;

struct Searcher<'w, 'a> {
    walker: &'w mut Walker<'a>,
    query: &'w Query,
}

pub fn roots(walker: &mut Walker, query: &Query) -> Fallible<(Vec<Environment>, Search)> {
    let candidates = &query.candidates;
    let mut searcher = Searcher { walker, query };
    let mut search = Search::default();
    let roots = match searcher.own_directory(candidates) {
        Some(directory) => vec![directory],
        None => {
            let mut empty_charts = Vec::new();
            let lineages = searcher.lineages(candidates, &mut empty_charts);
            let mut samples = candidates.samples.clone();
            let checkout = searcher.walker.request.checkout;
            samples.retain(|path| !is_read(&lineages, &checkout.real(path)));
            let left_out = empty_charts.iter().chain(&samples);
            search
                .left_out
                .extend(left_out.map(|path| paths::name(path)));
            choose(lineages, &mut search.left_out)
        }
    };
    let groups = group(roots);
    let mut environments = Vec::new();
    for (group, name) in groups.iter().zip(names(&groups)) {
        environments.push(Environment {
            name,
            is_one_of_several: groups.len() > 1,
            ..searcher.environment(group.iter().map(|root| root.source.clone()))
        });
    }
    if let Some(reuse) = searcher.walker.request.reuse {
        take_over_names(&mut environments, &groups, reuse.earlier);
    }
    for (environment, group) in environments.iter().zip(&groups) {
        if query
            .only
            .as_ref()
            .is_none_or(|name| *name == environment.name)
        {
            let titles = Vec::from_iter(group.iter().map(|root| root.title.clone()));
            search.taken.push((environment.name.clone(), titles));
        }
    }
    // Another revision need not have the environment.
    let may_lack_it = searcher.walker.request.reuse.is_some();
    let environments = match pick_environment(environments, query.only.as_deref()) {
        Err(_) if may_lack_it => Vec::new(),
        picked => picked?,
    };
    Ok((environments, search))
}

/// The environment that `--root` names, or without a name all of them.
pub fn pick_environment(all: Vec<Environment>, name: Option<&str>) -> Fallible<Vec<Environment>> {
    let Some(name) = name else {
        return Ok(all);
    };
    if let Some(found) = all.iter().find(|environment| environment.name == name) {
        return Ok(vec![Environment {
            is_one_of_several: false,
            ..found.clone()
        }]);
    }
    let names = Vec::from_iter(all.iter().map(|it| format!("`{}`", it.name)));
    let help = match names.as_slice() {
        [] => "list the roots under `roots`, in .argocd-dag.yaml at the top of the repository"
            .to_owned(),
        _ => format!("write {}", names.join(" or ")),
    };
    let message = format!("there is no root `{name}`");
    Err(Finding::error(Code::BadSetting, message).help(help).into())
}

impl Searcher<'_, '_> {
    fn environment(&self, roots: impl IntoIterator<Item = AppSource>) -> Environment {
        Environment {
            roots: Vec::from_iter(roots),
            cluster_files: self.query.cluster_files.clone(),
            ..Environment::default()
        }
    }

    fn lineage(&mut self, source: AppSource, path: &Path, title: String) -> Lineage {
        let tree = self.walker.walk(&self.environment([source.clone()]));
        Lineage::new(source, path, title, tree, &self.walker.request)
    }

    fn of_file(&self, file: &Path) -> AppSource {
        AppSource {
            definition: Definition::ApplicationFile {
                path: file.to_owned(),
                source_position: None,
            },
            paths: Vec::new(),
            overrides: Overrides::default(),
            ..self.query.given.clone()
        }
    }

    fn of_directory(&self, directory: &Path) -> AppSource {
        AppSource {
            paths: vec![directory.to_owned()],
            ..self.query.given.clone()
        }
    }

    /// The directory that was searched is the one root if it renders Applications itself.
    fn own_directory(&mut self, candidates: &Candidates) -> Option<Lineage> {
        let checkout = self.walker.request.checkout;
        let directory = &candidates.directory;
        let real = checkout.real(directory);
        let is_in_it = |file: &PathBuf| checkout.real(file).parent() == Some(&real);
        let may_render = candidates.files.iter().any(is_in_it)
            || real.join("Chart.yaml").is_file()
            || kustomization::find(directory, checkout).is_some();
        if !may_render {
            return None;
        }
        let lineage = self.lineage(self.of_directory(directory), directory, ".".to_owned());
        // The top of a repository has many files that are no manifests, such as `package.json`.
        let is_broken = lineage.tree.apps.first()?.render.has_lost_objects();
        (lineage.has_children() && !is_broken).then_some(lineage)
    }

    /// A chart that gives no Application is added to `empty_charts`.
    fn lineages(
        &mut self,
        candidates: &Candidates,
        empty_charts: &mut Vec<PathBuf>,
    ) -> Vec<Lineage> {
        // This renders the apps side by side, and the walks below find them done.
        let files = Vec::from_iter(candidates.files.iter().map(|file| self.of_file(file)));
        self.walker.walk(&self.environment(files.clone()));

        let mut lineages = Vec::new();
        for (source, file) in files.into_iter().zip(&candidates.files) {
            lineages.push(self.lineage(source, file, paths::name(file)));
        }
        for chart in &candidates.charts {
            if is_read(&lineages, &self.walker.request.checkout.real(chart)) {
                continue;
            }
            let found = self.of_chart(chart);
            if found.is_empty() {
                empty_charts.push(chart.clone());
            }
            lineages.extend(found);
        }
        // A chart may be a part of one that came after it.
        empty_charts.retain(|chart| !is_read(&lineages, &self.walker.request.checkout.real(chart)));
        lineages
    }

    /// A chart that needs values to give Applications is a candidate with each file of values in it.
    fn of_chart(&mut self, chart: &Path) -> Vec<Lineage> {
        let plain = self.lineage(self.of_directory(chart), chart, paths::name(chart));
        if plain.has_children() && plain.mostly_renders() {
            return vec![plain];
        }
        let entries = fs::read_dir(&plain.path).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let is_for_values = |name: &String| {
            name.contains("values") && name.ends_with(".yaml") && name != "values.yaml"
        };
        let mut lineages = Vec::new();
        for name in BTreeSet::from_iter(names.filter(is_for_values)) {
            let title = format!("{} --values {name}", paths::name(chart));
            let mut source = self.of_directory(chart);
            let files = SettingValue::List(vec![name]);
            source
                .overrides
                .flags
                .insert(Setting::HelmValueFiles, files, None);
            lineages.push(self.lineage(source, chart, title));
        }
        lineages.retain(|lineage| lineage.has_children() && lineage.mostly_renders());
        if lineages.is_empty() && plain.has_children() {
            lineages.push(plain);
        }
        lineages
    }
}

fn is_read(lineages: &[Lineage], path: &Path) -> bool {
    lineages
        .iter()
        .any(|lineage| lineage.touched.contains(path))
}

/// A check that has read no app must not pass.
pub fn error_if_nothing_was_read(tree: &Tree) -> Option<Finding> {
    let mut apps = tree.apps.iter().filter(|app| app.spec.is_some());
    let is_read = |app: &RepoApp| app.render.extent != Extent::No;
    // A directory of Applications for charts has been checked as far as it can be without them.
    let is_for_chart = |app: &RepoApp| {
        let mut gaps = app.render.gaps.iter();
        app.parent.is_some() && gaps.any(|gap| matches!(gap.kind, GapKind::Chart { .. }))
    };
    let has_only_charts = apps.clone().next().is_some() && apps.clone().all(is_for_chart);
    if apps.any(is_read) || has_only_charts || !tree.unreadable.is_empty() {
        return None;
    }
    let how_to_give =
        "give the root's manifest with `--application FILE`, or its directory as PATH";
    if tree.environments.is_empty() {
        let message = "there is no Application and no ApplicationSet to start from";
        let finding = Finding::error(Code::NoManifests, message)
            .help(how_to_give)
            .help("a chart may need `--values FILE`; to check one app, leave out `--all-apps`");
        return Some(finding);
    }
    let mut finding = Finding::error(
        Code::NoManifests,
        "the roots lead to no app that could be read",
    );
    let gap = tree
        .apps
        .iter()
        .find_map(|app| Some((app, app.render.gaps.first()?)));
    if let Some((app, gap)) = gap {
        finding = finding.note(format!("{}: {}", app.name, gap.message));
        finding.help.extend(gap.help.clone());
    }
    Some(finding.help(format!("if these are not the roots, {how_to_give}")))
}

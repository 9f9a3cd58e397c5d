//! The kustomizations of a build as Kustomize is to see them, with their charts pointed at the
//! cache, and the mirror that shows them so.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};
use walkdir::WalkDir;

use super::fields;
use crate::finding::Fallible;
use crate::render::context::{Gap, GapKind};
use crate::render::files;
use crate::render::helm::template;
use crate::render::kustomize::kustomization::{self, FILE_FIELDS, PLUGIN_FIELDS, RESOURCE_FIELDS};
use crate::render::repositories::{Chart, Repositories, url};
use crate::system::mirror::Mirror;
use crate::system::paths;
use crate::yaml::find_ignoring_case;

/// What the mirror of a build is to show. Each path in it is real.
#[derive(Default)]
pub struct Plan {
    /// By directory.
    pub kustomizations: BTreeMap<PathBuf, Kustomization>,
    /// The roots of the repositories of remote bases.
    pub trees: BTreeSet<PathBuf>,
    /// The inflated charts, by the place at which a kustomization names them.
    pub charts: BTreeMap<PathBuf, InflatedChart>,
    /// Cached files, by the place at which a kustomization names them.
    pub downloads: BTreeMap<PathBuf, PathBuf>,
    /// Whether Kustomize may download the files that aren't manifests.
    pub allows_urls: bool,
    /// Kustomize is left to download a patch, values or some such file.
    pub names_urls: bool,
    pub gaps: Vec<Gap>,
}

pub struct Kustomization {
    pub file: PathBuf,
    pub content: Json,
    pub is_changed: bool,
    /// Whether objects that it works on may have been left out.
    pub is_partial: bool,
}

#[derive(Clone)]
pub struct InflatedChart {
    /// Where its files are.
    pub directory: PathBuf,
    pub hides_schemas: bool,
}

impl Kustomization {
    pub fn directory(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    pub fn set_list(&mut self, key: &str, items: Vec<Json>) {
        if fields::list(&self.content, key) != items {
            // An empty list stays: Kustomize refuses a kustomization without any field.
            fields::set(&mut self.content, key, items);
            self.is_changed = true;
        }
    }

    /// The files in its directory that Kustomize may load.
    fn files(&self) -> Vec<PathBuf> {
        let directory = self.directory();
        let has_plugins = PLUGIN_FIELDS
            .iter()
            .any(|field| !find_ignoring_case(&self.content, field).is_empty());
        let mut files = vec![paths::real(&self.file)];
        if has_plugins {
            let entries = WalkDir::new(directory).into_iter();
            let entries = entries.filter_entry(|entry| entry.file_name() != ".git");
            files.extend(entries.flatten().map(|entry| paths::real(entry.path())));
        }
        let mut named = kustomization::named_files(&self.content);
        for field in RESOURCE_FIELDS {
            named.extend(
                fields::texts(&self.content, field)
                    .into_iter()
                    .map(str::to_owned),
            );
        }
        for path in named {
            files.push(paths::real(&paths::join(directory, path)));
        }
        files.retain(|file| file.starts_with(directory) && file.is_file());
        files
    }
}

impl Plan {
    pub fn changes_nothing(&self) -> bool {
        self.kustomizations.values().all(|one| !one.is_changed)
            && self.charts.values().all(|chart| !chart.hides_schemas)
    }

    /// Kustomize refuses a link to a file outside a kustomization's directory, so the files that it
    /// loads are copied.
    pub fn fill(&self, mirror: &mut Mirror) -> Fallible<()> {
        for tree in &self.trees {
            mirror.add_tree(tree);
        }
        for (directory, kustomization) in &self.kustomizations {
            mirror.open(directory)?;
            for file in kustomization.files() {
                mirror.copy(&file, &file)?;
            }
        }
        for (place, file) in &self.downloads {
            mirror.copy(place, file)?;
        }
        for (place, chart) in &self.charts {
            chart.fill(place, mirror)?;
        }
        self.write_changes(mirror)
    }

    pub fn write_changes(&self, mirror: &mut Mirror) -> Fallible<()> {
        for kustomization in self.kustomizations.values() {
            if kustomization.is_changed {
                mirror.write(
                    &kustomization.file,
                    files::write_yaml(&kustomization.content),
                )?;
            }
        }
        Ok(())
    }
}

impl InflatedChart {
    fn fill(&self, place: &Path, mirror: &mut Mirror) -> Fallible<()> {
        mirror.graft(place, &self.directory)?;
        // Kustomize loads the chart's own value files. Helm reads the rest, and follows links.
        for entry in fs::read_dir(&self.directory)
            .into_iter()
            .flatten()
            .flatten()
        {
            let file = entry.path();
            if file.extension().is_some_and(|end| end == "yaml") && file.is_file() {
                mirror.copy(&place.join(entry.file_name()), &file)?;
            }
        }
        if self.hides_schemas {
            let own = fs::read_to_string(self.directory.join(".helmignore")).unwrap_or_default();
            let rules = format!("{own}\n{}\n", template::FILE);
            mirror.write(&place.join(".helmignore"), rules)?;
        }
        Ok(())
    }
}

/// Leaves out each patch, generator or other entry that names a URL which may not be fetched.
pub fn screen_urls(plan: &mut Plan, one: &mut Kustomization) {
    for field in FILE_FIELDS {
        let (key, rest) = field.split_once('.').unwrap_or((field, ""));
        let mut entries = fields::list(&one.content, key);
        // A generator's object is there, whichever of its keys are.
        for entry in entries.iter_mut().filter(|_| key.ends_with("Generator")) {
            if let Some(Json::Array(files)) = entry.get_mut(rest) {
                files.retain(|file| allows_url(plan, file.as_str().and_then(url_of_file)));
            }
        }
        entries.retain(|entry| {
            let mut texts = fields::texts(entry, rest).into_iter().chain(entry.as_str());
            allows_url(plan, texts.find_map(url_of_file))
        });
        one.set_list(key, entries);
    }
    let schema = fields::text(&one.content, "openapi.path");
    if !allows_url(plan, schema.and_then(url_of_file)) {
        fields::remove(&mut one.content, "openapi");
        one.is_changed = true;
    }
}

/// Notes the download, or else the gap.
pub fn allows_url(plan: &mut Plan, url: Option<&str>) -> bool {
    let Some(url) = url else {
        return true;
    };
    if plan.allows_urls {
        plan.names_urls = true;
    } else {
        let message = format!("file {} was not fetched", url::without_credentials(url));
        let gap = Gap::new(GapKind::Other, message).help("keep it in the repository");
        plan.gaps.push(gap);
    }
    plan.allows_urls
}

/// The URL in an entry that names a file, as `path` or `key=path`.
pub fn url_of_file(entry: &str) -> Option<&str> {
    kustomization::possible_paths(entry).find(|path| url::is_http(path))
}

pub struct Inflation<'a> {
    pub repositories: &'a Repositories,
    /// The build has `--enable-helm`.
    pub is_enabled: bool,
    /// The kustomization's directory.
    pub directory: &'a Path,
    /// The namespace for a chart that names none.
    pub namespace: Option<&'a str>,
    pub chart_home: Option<&'a str>,
}

impl Inflation<'_> {
    pub fn localize_all(self, one: &mut Kustomization, plan: &mut Plan) {
        const RETIRED: &str = "helmChartInflationGenerator";
        let mut entries = fields::list(&one.content, "helmCharts");
        entries.extend(fields::list(&one.content, RETIRED).iter().map(modernize));
        if let Some(chart_home) = fields::text(&one.content, &format!("{RETIRED}.chartHome")) {
            let globals = json!({"chartHome": chart_home});
            fields::set(&mut one.content, "helmGlobals", globals);
        }
        one.set_list(RETIRED, Vec::new());

        let inflation = Inflation {
            chart_home: fields::text(&one.content, "helmGlobals.chartHome"),
            ..self
        };
        let entries = entries
            .into_iter()
            .filter_map(|entry| inflation.localize(entry, plan))
            .collect();
        one.set_list("helmCharts", entries);
    }

    /// Takes an item of `helmCharts`, or the configuration of a generator, which has the same
    /// fields. Returns one that Kustomize won't fetch, unless it must be left out.
    pub fn localize(&self, mut entry: Json, plan: &mut Plan) -> Option<Json> {
        let version = match find_ignoring_case(&entry, "version").pop() {
            Some(Json::Number(number)) => number.to_string(),
            _ => fields::text(&entry, "version")
                .unwrap_or_default()
                .to_owned(),
        };
        let chart = Chart {
            repository: fields::text(&entry, "repo").unwrap_or_default(),
            name: fields::text(&entry, "name").unwrap_or_default(),
            version: &version,
        };
        let kind = chart.gap_kind(
            fields::text(&entry, "releaseName"),
            fields::text(&entry, "namespace").or(self.namespace),
        );
        if !self.is_enabled {
            let gap = Gap::new(kind, format!("{chart} was not inflated"));
            let help = "set ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS=--enable-helm, as in argocd-cm";
            plan.gaps.push(gap.help(help));
            return None;
        }

        // Where Kustomize would look for it, and so where `valuesFile` may point.
        let mut below_home = chart.name.to_owned();
        if !chart.repository.is_empty() && !version.is_empty() {
            below_home = format!("{0}-{version}/{0}", chart.name);
        }
        let chart_home = fields::text(&entry, "chartHome").or(self.chart_home);
        let chart_home = paths::join(self.directory, chart_home.unwrap_or("charts"));
        let place = paths::real(&paths::join(&chart_home, &below_home));
        let mut directory = place.clone();
        if !place.is_dir() && !chart.repository.is_empty() {
            match self.repositories.chart(chart) {
                Ok(cached) => directory = cached,
                Err(error) => {
                    plan.gaps.push(error.into_gap(kind));
                    return None;
                }
            }
        }
        let inflated = InflatedChart {
            // Kustomize has no way to pass on `--skip-schema-validation`.
            hides_schemas: template::schema_may_download(&directory),
            directory,
        };
        if !chart.repository.is_empty() {
            // Without these two no version of Kustomize pulls it, and each looks for it by name.
            fields::remove(&mut entry, "repo");
            fields::remove(&mut entry, "version");
            let name = format!("argocd-dag-{}", plan.charts.len());
            plan.charts
                .insert(paths::real(&chart_home.join(&name)), inflated.clone());
            fields::set(&mut entry, "name", name);
        }
        plan.charts.insert(place, inflated);
        Some(entry)
    }
}

/// An item of the retired `helmChartInflationGenerator`, as one of `helmCharts`.
fn modernize(old: &Json) -> Json {
    let mut entry = Json::Object(Default::default());
    for (old_key, key) in [
        ("chartName", "name"),
        ("chartVersion", "version"),
        ("chartRepoUrl", "repo"),
        ("values", "valuesFile"),
        ("valuesLocal", "valuesInline"),
        ("valuesMerge", "valuesMerge"),
        ("releaseName", "releaseName"),
        ("releaseNamespace", "namespace"),
    ] {
        if let Some(value) = find_ignoring_case(old, old_key).pop() {
            entry[key] = value.clone();
        }
    }
    entry
}

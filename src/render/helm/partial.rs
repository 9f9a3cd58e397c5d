//! Renders as much of a chart as can be, with the dependencies and values that can be had.
//!
//! The chart is put together from links. That takes the place of `helm dependency build`, which
//! would copy every dependency and fetch it again for each app.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::dependencies::{self, Dependencies, Dependency, Missing, chart_field};
use super::template::{self, Template, failed_template};
use super::values::{self, Downloads};
use crate::finding::Fallible;
use crate::render::chart_files::{self, OutsideSchema};
use crate::render::context::{Context, Gap, GapKind};
use crate::render::files::{self, Files};
use crate::render::repositories::{Chart, FetchError, Repositories, url};
use crate::render::scratch::Scratch;
use crate::settings::SourceSettings;
use crate::system::mirror::Mirror;
use crate::system::paths;

/// How many failing templates may be left out. Each costs another run of Helm.
const MOST_LEFT_OUT: usize = 20;

/// `gaps` starts with the values that the source is known to lack.
pub fn render_available(
    path: &Path,
    context: Context,
    repositories: &Repositories,
    files: &mut Files,
    gaps: &mut Vec<Gap>,
) -> Fallible<Vec<Template>> {
    let _span = tracing::info_span!("helm", path = %path.display()).entered();
    let chart = context.checkout.real(path);
    let mut settings = context.settings.clone();
    let downloads = download_values(&chart, &mut settings, context, repositories, files, gaps);
    let context = Context {
        settings: &settings,
        ..context
    };
    let scratch = Scratch::new(context)?;
    files.touch_tree(&chart)?;
    let dependencies = Dependencies::read(&chart, files)?;
    let missing = dependencies.missing(files);
    let mut flags = template::release_flags(context.settings)?;
    let root = context.repository_root(path);
    let given = values::arguments(&chart, &root, context, &downloads, files)?;
    flags.extend(given.flags);
    note_charts(&dependencies, &missing, &given.value_files, context, files);
    let mut run = Run {
        path,
        scratch: &scratch,
        flags,
        inline_values: values::inline(&context.settings.helm),
    };
    let mut assembly = Assembly::new(&chart, &scratch);
    let must_skip_schemas = |assembly: &Assembly| {
        !gaps.is_empty() || !assembly.stand_ins.is_empty() || assembly.refers_to_outside_schema()
    };

    let is_complete = missing.dependencies.is_empty();
    // Only an assembly can keep Helm from reading the chart's `.git`.
    let is_repository = chart.join(".git").is_dir();
    if gaps.is_empty() && !is_repository && (is_complete || missing.has_unknown_archives) {
        if must_skip_schemas(&assembly) {
            run.skip_schemas();
        }
        match run.template(&chart, files) {
            Err(error) if !is_complete && dependencies::are_missing(&error) => {}
            result => return result,
        }
    }
    // Argo CD would now run `helm dependency build`, unless an unknown archive is what seems missing.
    if !is_complete && (gaps.is_empty() || !missing.has_unknown_archives) {
        dependencies.check_lock()?;
    }
    assembly.add_missing(
        dependencies,
        &missing,
        context.settings,
        repositories,
        files,
    )?;
    if must_skip_schemas(&assembly) {
        run.skip_schemas();
    }
    run.template_what_works(&scratch.copy_of(&chart), &mut assembly, files, gaps)
}

/// Records the chart and its dependencies. The values matter only for those that may be left out.
fn note_charts(
    dependencies: &Dependencies,
    missing: &Missing,
    value_files: &[String],
    context: Context,
    files: &mut Files,
) {
    let chart = &dependencies.chart;
    files.charts.scan(chart);
    let [name, version] = ["name", "version"].map(|key| chart_field(chart, key, files));
    if let (Some(name), Some(version)) = (name, version) {
        files.charts.add(&name, &version, String::new());
    }
    let mut layers = Vec::new();
    if !missing.dependencies.is_empty() {
        layers = values::layers(chart, value_files, &context.settings.helm, files);
    }
    for dependency in dependencies.listed() {
        let values = values::digest_for(dependency.called(), &layers);
        let Chart { name, version, .. } = dependency.chart();
        files.charts.add(name, version, values);
    }
}

/// Fetches the value files at URLs, and takes those that can't be had out of the settings.
fn download_values(
    chart: &Path,
    settings: &mut SourceSettings,
    context: Context,
    repositories: &Repositories,
    files: &mut Files,
    gaps: &mut Vec<Gap>,
) -> Downloads {
    let mut downloads = Downloads::new();
    let mut is_kept = |written: &str| {
        let text = context.substitute(written);
        let Some(scheme) = values::url_scheme(&text) else {
            return true;
        };
        let is_allowed = context.operator.allows_values_scheme(scheme);
        if is_allowed && url::is_http(&text) {
            match repositories.file(&text) {
                Ok(file) => drop(downloads.insert(text.clone(), file)),
                Err(error) => gaps.push(error.into_gap(GapKind::Other)),
            }
            return downloads.contains_key(&text);
        }
        // Other schemes are those of Helm plugins, such as `secrets://`, which name a file.
        if let Some((_, file)) = text.rsplit_once("://") {
            // A key may come first, as in `secrets+age-import://key.txt?secrets.yaml`.
            for file in file.split('?') {
                files.touch_unchecked(&paths::join(chart, file));
            }
        }
        let is_kept = is_allowed && !repositories.is_offline();
        if !is_kept {
            // Without `://`, it is likelier a value that was put in the wrong place.
            let shown = match text.contains("://") {
                true => url::without_credentials(&text),
                false => format!("{scheme}:…"),
            };
            let message = format!("file {shown} was not fetched");
            gaps.push(Gap::new(GapKind::Other, message));
        }
        is_kept
    };
    let helm = &mut settings.helm;
    helm.value_files.retain(|file| is_kept(file));
    helm.file_parameters.retain(|pair| is_kept(&pair.value));
    downloads
}

struct Run<'a> {
    path: &'a Path,
    scratch: &'a Scratch,
    flags: Vec<String>,
    inline_values: Option<String>,
}

impl Run<'_> {
    fn skip_schemas(&mut self) {
        self.flags.push("--skip-schema-validation".to_owned());
    }

    fn template(&self, chart: &Path, files: &mut Files) -> Fallible<Vec<Template>> {
        let inline_values = self.inline_values.as_deref();
        let manifests = template::template(chart, &self.flags, inline_values, self.scratch, files);
        let manifests = manifests.map_err(|error| self.scratch.restore_paths(error))?;
        Ok(template::split_by_template(self.path, &manifests))
    }

    /// A template may need the helpers or the default values of a chart that is missing. Those that
    /// fail are left out, one by one.
    fn template_what_works(
        &self,
        copy: &Path,
        assembly: &mut Assembly,
        files: &mut Files,
        gaps: &mut Vec<Gap>,
    ) -> Fallible<Vec<Template>> {
        let lacks_something = !gaps.is_empty() || !assembly.stand_ins.is_empty();
        let mut left_out = Vec::new();
        let mut first_error = None;
        let mut templates = loop {
            let error = match self.template(copy, files) {
                Ok(templates) => break templates,
                Err(error) => error,
            };
            let Some(template) = failed_template(&error).filter(|_| lacks_something) else {
                return Err(error);
            };
            if left_out.len() == MOST_LEFT_OUT || !assembly.leave_out(&template, files)? {
                gaps.extend(assembly.stand_ins.drain(..).map(|stand_in| stand_in.gap));
                let message = "the chart's templates fail without what is missing";
                gaps.push(Gap::new(GapKind::Other, message));
                return Ok(Vec::new());
            }
            left_out.push(template);
            first_error.get_or_insert(error);
        };

        for stand_in in assembly.stand_ins.drain(..) {
            if templates.iter().any(|template| stand_in.wrote(template)) {
                templates.retain(|template| !stand_in.wrote(template));
                gaps.push(stand_in.gap);
            }
        }
        // All that is missing is disabled, so it was not the cause.
        if let Some(error) = first_error.filter(|_| gaps.is_empty()) {
            return Err(error);
        }
        for template in left_out {
            let message = format!("{} fails without what is missing", template.display());
            gaps.push(Gap::new(GapKind::Other, message));
        }
        Ok(templates)
    }
}

const IGNORE_FILE: &str = ".helmignore";

/// A chart with its dependencies, put together from links. Each path in it is the real path of an
/// original.
struct Assembly<'a> {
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
            ignored: vec![".git".to_owned()],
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
                    Ok(paths::real(&directory))
                }
                None => repositories.chart(dependency.chart()),
            };
            match directory {
                Ok(directory) => {
                    files.charts.scan(&directory);
                    self.add(directory)?;
                }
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
                .write(&file, files::write_yaml(&dependencies.content))?;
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
            .write(&directory.join("Chart.yaml"), files::write_yaml(&metadata))?;
        let template = format!("templates/{name}.yaml");
        self.mirror
            .write(&directory.join(&template), "kind: Missing\n")?;

        let namespace = settings.helm.namespace.as_ref();
        let namespace = namespace.or(settings.environment.namespace.as_ref());
        let release = template::release_name(settings);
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
        let file = dependencies::find_template_file(self.chart, template, files)?;
        for (directory, place) in &self.added {
            if let Ok(rest) = file.strip_prefix(directory) {
                return Some(format!("{place}/{}", rest.display()));
            }
        }
        Some(file.strip_prefix(self.chart).ok()?.display().to_string())
    }

    /// Whether the chart does, or any dependency that was added.
    fn refers_to_outside_schema(&self) -> bool {
        let added = self.added.iter().map(|(directory, _)| directory.as_path());
        let mut charts = added.chain([self.chart]);
        charts.any(|chart| chart_files::outside_schema(chart) != OutsideSchema::No)
    }

    fn write_ignore_file(&mut self) -> Fallible<()> {
        let file = self.chart.join(IGNORE_FILE);
        let own = fs::read_to_string(&file).unwrap_or_default();
        self.mirror
            .write(&file, format!("{own}\n{}\n", self.ignored.join("\n")))
    }
}

//! Follows the kustomizations of a build, to learn which files it reads and what it does to names.
//!
//! Kustomize keeps files within their kustomization's directory, but lets a base be anywhere, so
//! this is also what keeps a build within the repository.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value as Json;

use super::command::Edits;
use super::kustomization::{self, PLUGIN_FIELDS, RESOURCE_FIELDS, texts};
use crate::finding::{Code, Fallible, Finding};
use crate::limits;
use crate::render::files::{Files, outside_repository};
use crate::render::renames::Renames;
use crate::system::paths;
use crate::yaml::{Document, Value, find_ignoring_case};

const CHART_NAME_FIELDS: [&str; 2] = ["helmCharts.name", "helmChartInflationGenerator.chartName"];
const CHART_HOME_FIELDS: [&str; 2] = [
    "helmGlobals.chartHome",
    "helmChartInflationGenerator.chartHome",
];

/// Starts at an app's real path. Returns the real directories that the build may write to.
pub fn walk(
    app: &Path,
    edits: &Edits,
    files: &mut Files,
    renames: &mut Renames,
) -> Fallible<BTreeSet<PathBuf>> {
    let mut walker = Walker {
        files,
        renames,
        kustomizations: HashMap::new(),
        chart_homes: Vec::new(),
        stack: Vec::new(),
        visits: 0,
    };
    for patch in &edits.settings.patches {
        for path in find_ignoring_case(patch, "path")
            .into_iter()
            .filter_map(Json::as_str)
        {
            walker.touch_entry(app, path)?;
        }
    }
    walker.visit(app, &Affixes::default(), Some(edits))?;
    Ok(walker
        .kustomizations
        .into_keys()
        .chain(walker.chart_homes)
        .collect())
}

#[derive(Clone, Default)]
struct Affixes {
    prefix: String,
    suffix: String,
}

struct Walker<'a, 'c> {
    files: &'a mut Files<'c>,
    renames: &'a mut Renames,
    /// Each directory that was visited, with its kustomization.
    kustomizations: HashMap<PathBuf, Rc<Option<Document>>>,
    chart_homes: Vec<PathBuf>,
    /// The directories on the way to the current one.
    stack: Vec<PathBuf>,
    visits: usize,
}

impl Walker<'_, '_> {
    /// Returns the affixes that an object ends up with if it passes through this kustomization.
    ///
    /// Only the app's own kustomization has `edits`.
    fn visit(
        &mut self,
        directory: &Path,
        outer: &Affixes,
        edits: Option<&Edits>,
    ) -> Fallible<Affixes> {
        // A loop is for Kustomize to report.
        if self.stack.iter().any(|earlier| earlier == directory) {
            return Ok(outer.clone());
        }
        self.count_visit()?;
        let document = self.read_kustomization(directory)?;
        let Some(root) = Option::as_ref(&document).map(Document::root) else {
            return Ok(outer.clone());
        };
        let mut affixes = self.record_renames(root, outer, edits);

        self.stack.push(directory.to_owned());
        let mut components = texts(root, &["components"]);
        if let Some(edits) = edits {
            components.extend(edits.components.iter().map(String::as_str));
        }
        // A component renames all that came before it, so the last one's affixes are the outermost.
        for entry in components.into_iter().rev() {
            if let Some(component) = self.touch_entry(directory, entry)? {
                affixes = self.visit(&component, &affixes, None)?;
            }
        }
        let mut entries = texts(root, &RESOURCE_FIELDS);
        entries.extend(texts(root, &PLUGIN_FIELDS));
        for entry in entries {
            if let Some(base) = self.touch_entry(directory, entry)? {
                self.visit(&base, &affixes, None)?;
            }
        }
        self.stack.pop();
        Ok(affixes)
    }

    fn count_visit(&mut self) -> Fallible<()> {
        self.visits += 1;
        if self.visits > limits::KUSTOMIZATIONS || self.stack.len() >= limits::DEPTH {
            let message = format!(
                "kustomizations pass the limit of {} uses or {} levels",
                limits::KUSTOMIZATIONS,
                limits::DEPTH
            );
            return Err(Finding::error(Code::Limit, message)
                .help("split the app")
                .into());
        }
        Ok(())
    }

    /// Returns the kustomization's own affixes, within the outer ones.
    fn record_renames(&mut self, root: Value, outer: &Affixes, edits: Option<&Edits>) -> Affixes {
        let mut prefix = texts(root, &["namePrefix"]).pop();
        let mut suffix = texts(root, &["nameSuffix"]).pop();
        let mut namespace = texts(root, &["namespace"]).pop();
        if let Some(edits) = edits {
            prefix = edits.settings.name_prefix.as_deref().or(prefix);
            suffix = edits.settings.name_suffix.as_deref().or(suffix);
            namespace = edits.settings.namespace.as_deref().or(namespace);
        }
        let affixes = Affixes {
            prefix: format!("{}{}", outer.prefix, prefix.unwrap_or_default()),
            suffix: format!("{}{}", suffix.unwrap_or_default(), outer.suffix),
        };
        self.renames.add_affixes(&affixes.prefix, &affixes.suffix);
        if let Some(namespace) = namespace {
            self.renames.add_namespace(namespace);
        }
        affixes
    }

    /// Reads a directory's kustomization, and touches the files that it names.
    fn read_kustomization(&mut self, directory: &Path) -> Fallible<Rc<Option<Document>>> {
        if let Some(document) = self.kustomizations.get(directory) {
            return Ok(Rc::clone(document));
        }
        // Kustomize refuses a directory with two kustomizations, so each name counts.
        for name in kustomization::FILE_NAMES {
            self.files.touch_unchecked(&directory.join(name));
        }
        let document = match kustomization::find(directory, self.files.checkout()) {
            Some(file) => Rc::new(kustomization::read(&file, self.files)?),
            None => Rc::default(),
        };
        self.kustomizations
            .insert(directory.to_owned(), Rc::clone(&document));
        if let Some(root) = Option::as_ref(&document).map(Document::root) {
            for path in kustomization::named_files(root) {
                self.touch_entry(directory, &path)?;
            }
            if !texts(root, &PLUGIN_FIELDS).is_empty() {
                self.files.touch_tree(directory)?;
            }
            self.touch_charts(directory, root)?;
        }
        Ok(document)
    }

    /// Touches the charts that a kustomization inflates.
    fn touch_charts(&mut self, directory: &Path, root: Value) -> Fallible<()> {
        let names = texts(root, &CHART_NAME_FIELDS);
        if names.is_empty() {
            return Ok(());
        }
        for field in ["helmCharts", "helmChartInflationGenerator"] {
            for chart in find_ignoring_case(root, field) {
                kustomization::check_helm_arguments(chart)?;
            }
        }
        let mut homes = texts(root, &CHART_HOME_FIELDS);
        homes.push("charts");
        for home in homes {
            let home = paths::join(directory, home);
            self.files.touch_tree(&home)?;
            for name in &names {
                self.files.touch(&paths::join(&home, name))?;
            }
            let home = paths::real(&home);
            // Kustomize makes it if need be, and so may write to its parent.
            let existing = home
                .ancestors()
                .take(2)
                .find(|path| path.is_dir() && !directory.starts_with(path));
            if let Some(existing) = existing {
                self.chart_homes.push(existing.to_owned());
            }
        }
        Ok(())
    }

    /// Touches what an entry names, and returns it if it is a local directory. It may also be a
    /// URL or inline YAML.
    fn touch_entry(&mut self, directory: &Path, entry: &str) -> Fallible<Option<PathBuf>> {
        let is_file_url = entry
            .to_lowercase()
            .trim_start_matches("git::")
            .starts_with("file://");
        if is_file_url && self.files.checkout().is_confined() {
            return Err(outside_repository(entry, self.files.checkout()));
        }
        let path = paths::join(directory, entry);
        let looks_like_path = !entry.contains('\n') && !entry.contains("://");
        if looks_like_path || path.exists() {
            self.files.touch(&path)?;
        }
        if !path.is_dir() {
            return Ok(None);
        }
        Ok(Some(paths::real(&path)))
    }
}

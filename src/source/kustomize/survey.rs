//! Follows the kustomizations of a build, to learn which files it reads and what it does to names.
//!
//! Kustomize keeps files within their kustomization's directory, but lets a base be anywhere, so this is also what
//! keeps a build within the repository.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::edit::Edits;
use super::file_in;
use crate::finding::{Code, Fallible, Finding};
use crate::limits;
use crate::source::Renames;
use crate::source::{Files, files, paths, yaml};
use crate::yaml::{Document, Value};

/// Fields that name files, as `path` or `key=path`.
const FILE_FIELDS: [&str; 16] = [
    "configMapGenerator.env",
    "configMapGenerator.envs",
    "configMapGenerator.files",
    "configurations",
    "crds",
    "helmChartInflationGenerator.values",
    "helmCharts.additionalValuesFiles",
    "helmCharts.valuesFile",
    "openapi.path",
    "patches.path",
    "patchesJson6902.path",
    "patchesStrategicMerge",
    "replacements.path",
    "secretGenerator.env",
    "secretGenerator.envs",
    "secretGenerator.files",
];

/// Fields that name configurations of plugins, which may in turn name any file below the kustomization.
const PLUGIN_FIELDS: [&str; 3] = ["generators", "transformers", "validators"];

/// A prefix and a suffix.
type Affixes = (String, String);

pub struct Survey<'a> {
    files: &'a mut Files,
    renames: &'a mut Renames,
    /// Each directory that was visited, with its kustomization.
    read: HashMap<PathBuf, Rc<Vec<Document>>>,
    charts: Vec<PathBuf>,
    /// The directories on the way to the current one.
    trail: Vec<PathBuf>,
    visits: usize,
}

impl<'a> Survey<'a> {
    /// Returns the real directories that the build may write to.
    pub fn run(
        app: &Path,
        edits: &Edits,
        files: &'a mut Files,
        renames: &'a mut Renames,
    ) -> Fallible<BTreeSet<PathBuf>> {
        let mut survey = Self {
            files,
            renames,
            read: HashMap::new(),
            charts: Vec::new(),
            trail: Vec::new(),
            visits: 0,
        };
        for path in edits
            .settings
            .patches
            .iter()
            .filter_map(|patch| patch["path"].as_str())
        {
            survey.entry(app, path)?;
        }
        survey.visit(app, &Affixes::default(), Some(edits))?;
        Ok(survey.read.into_keys().chain(survey.charts).collect())
    }

    /// Returns the affixes that an object ends up with if it passes through this kustomization.
    fn visit(
        &mut self,
        directory: &Path,
        outer: &Affixes,
        edits: Option<&Edits>,
    ) -> Fallible<Affixes> {
        // A loop is for Kustomize to report.
        if self.trail.iter().any(|earlier| earlier == directory) {
            return Ok(outer.clone());
        }
        self.visits += 1;
        if self.visits > limits::KUSTOMIZATIONS || self.trail.len() >= limits::DEPTH {
            let message = format!(
                "kustomizations pass the limit of {} uses or {} levels",
                limits::KUSTOMIZATIONS,
                limits::DEPTH
            );
            return Err(Finding::error(Code::Limit, message)
                .help("split the app")
                .into());
        }
        let documents = self.kustomization(directory)?;
        let Some(root) = documents.first().map(Document::root) else {
            return Ok(outer.clone());
        };
        let own = |field, setting: Option<&String>| {
            setting
                .cloned()
                .or(texts(root, field).pop().map(str::to_owned))
        };
        let settings = edits.map(|edits| edits.settings);
        let prefix = own(
            "namePrefix",
            settings.and_then(|set| set.name_prefix.as_ref()),
        )
        .unwrap_or_default();
        let suffix = own(
            "nameSuffix",
            settings.and_then(|set| set.name_suffix.as_ref()),
        )
        .unwrap_or_default();
        let mut affixes = (
            format!("{}{prefix}", outer.0),
            format!("{suffix}{}", outer.1),
        );
        add_once(
            &mut self.renames.affixes,
            Some(affixes.clone()).filter(|affixes| *affixes != Affixes::default()),
        );
        add_once(
            &mut self.renames.namespaces,
            own("namespace", settings.and_then(|set| set.namespace.as_ref())),
        );

        self.trail.push(directory.to_owned());
        let added = edits
            .iter()
            .flat_map(|edits| &edits.components)
            .map(String::as_str);
        // A component renames all that came before it, so the last one's affixes are the outermost.
        for component in texts(root, "components").into_iter().chain(added).rev() {
            if let Some(component) = self.entry(directory, component)? {
                affixes = self.visit(&component, &affixes, None)?;
            }
        }
        for entry in ["resources", "bases"]
            .into_iter()
            .chain(PLUGIN_FIELDS)
            .flat_map(|field| texts(root, field))
        {
            if let Some(base) = self.entry(directory, entry)? {
                self.visit(&base, &affixes, None)?;
            }
        }
        self.trail.pop();
        Ok(affixes)
    }

    /// Reads a directory's kustomization, and notes the files that it names.
    fn kustomization(&mut self, directory: &Path) -> Fallible<Rc<Vec<Document>>> {
        if let Some(documents) = self.read.get(directory) {
            return Ok(Rc::clone(documents));
        }
        let documents =
            Rc::new(file_in(directory).map_or(Ok(Vec::new()), |file| self.files.read_yaml(&file))?);
        self.read
            .insert(directory.to_owned(), Rc::clone(&documents));
        for root in documents.iter().map(Document::root) {
            for text in FILE_FIELDS.into_iter().flat_map(|field| texts(root, field)) {
                self.entry(directory, text)?;
                self.entry(
                    directory,
                    text.split_once('=').map_or(text, |(_, path)| path),
                )?;
            }
            if PLUGIN_FIELDS
                .iter()
                .any(|field| !texts(root, field).is_empty())
            {
                self.files.touch_tree(directory)?;
            }
            self.inflation(directory, root)?;
        }
        Ok(documents)
    }

    fn inflation(&mut self, directory: &Path, root: Value) -> Fallible<()> {
        let names = [
            texts(root, "helmCharts.name"),
            texts(root, "helmChartInflationGenerator.chartName"),
        ]
        .concat();
        let homes = [
            texts(root, "helmGlobals.chartHome"),
            texts(root, "helmChartInflationGenerator.chartHome"),
        ];
        for home in homes
            .concat()
            .into_iter()
            .chain(["charts"])
            .filter(|_| !names.is_empty())
        {
            let home = paths::real(&paths::join(directory, home));
            self.files.touch_tree(&home)?;
            names
                .iter()
                .try_for_each(|name| self.files.touch(&paths::join(&home, name)))?;
            // Kustomize makes it if need be.
            let existing = home
                .ancestors()
                .take(2)
                .find(|path| path.is_dir() && !directory.starts_with(path));
            self.charts.extend(existing.map(Path::to_owned));
        }
        Ok(())
    }

    /// Notes what an entry names, and returns it if it is a local directory. It may also be a URL or inline YAML.
    fn entry(&mut self, directory: &Path, text: &str) -> Fallible<Option<PathBuf>> {
        let lower = text.to_lowercase();
        if self.files.boundary.is_some() && lower.trim_start_matches("git::").starts_with("file://")
        {
            return Err(files::outside(text));
        }
        let path = paths::real(&paths::join(directory, text));
        if path.exists() || !(text.contains('\n') || text.contains("://")) {
            self.files.touch(&path)?;
        }
        Ok(Some(path).filter(|path| path.is_dir()))
    }
}

fn texts<'a>(root: Value<'a>, field: &str) -> Vec<&'a str> {
    yaml::find(root, field)
        .into_iter()
        .filter_map(Value::text)
        .filter(|text| !text.is_empty())
        .collect()
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: Option<T>) {
    list.extend(item.filter(|item| !list.contains(item)));
}

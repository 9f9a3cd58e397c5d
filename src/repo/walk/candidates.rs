//! The files and charts below a directory that hold Applications or sets, any of which may be a root.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::bytes::Regex;
use walkdir::WalkDir;

use super::definitions::{collect_sources, is_set, read_roots};
use crate::finding::Code;
use crate::k8s::manifest::Object;
use crate::render::repositories::url;
use crate::render::{self, Checkout};
use crate::system::{git, paths};

/// A line at which a document says that it is an Application or a set. In a List it is indented.
static KIND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\bkind"?:\s*["']?Application(Set)?\b"#).expect("it is part of the program")
});

/// What is in a directory with one of these words in its name is taken not to be deployed.
const SAMPLE_WORDS: &str = "archived deprecated disabled examples fixtures graveyard inactive retired \
    samples skeleton starters testdata unused";
/// Further down, these may as well be the name of an app.
const SAMPLES_AT_THE_TOP: &str =
    "archive backup doc docs example old sample template templates test tests";

/// Each path counts from the checkout's directory.
#[derive(Clone, Default)]
pub struct Candidates {
    /// The directory that was searched.
    pub directory: PathBuf,
    pub files: Vec<PathBuf>,
    pub charts: Vec<PathBuf>,
    /// Examples, archives and the like. They count only where there is nothing else.
    pub samples: Vec<PathBuf>,
    /// The paths that the files name in each repository, by its URL.
    sources: BTreeMap<String, Vec<String>>,
}

impl Candidates {
    /// `directory` is a real path.
    pub fn below(directory: &Path, checkout: &Checkout) -> Self {
        let name = |path: &Path| match paths::between(checkout.directory(), path) {
            same if same.as_os_str().is_empty() => PathBuf::from("."),
            relative => relative,
        };
        let found: Vec<(PathBuf, Option<Vec<Object>>)> = manifest_files(directory)
            .into_par_iter()
            .filter_map(|file| match chart_of(&file, directory) {
                _ if !mentions_application(&file, checkout) => None,
                Some(chart) => Some((chart.to_owned(), None)),
                None => Some((file.clone(), Some(definitions(&name(&file), checkout)?))),
            })
            .collect();
        let found = BTreeMap::from_iter(found);
        let has_others = found.keys().any(|path| !is_sample(path, directory));

        let mut candidates = Self {
            directory: name(directory),
            ..Self::default()
        };
        for (path, objects) in found {
            match objects {
                _ if has_others && is_sample(&path, directory) => {
                    candidates.samples.push(name(&path))
                }
                Some(objects) => candidates.add_file(name(&path), &objects),
                None => candidates.charts.push(name(&path)),
            }
        }
        candidates
    }

    fn add_file(&mut self, file: PathBuf, objects: &[Object]) {
        self.files.push(file);
        let mut sources = BTreeMap::new();
        for object in objects {
            collect_sources(object.root(), &mut sources);
        }
        for (url, paths) in sources {
            let known = self.sources.entry(url.to_owned()).or_default();
            known.extend(paths.into_iter().map(str::to_owned));
        }
    }

    /// The URLs that the checkout at `top` stands for, going by the paths that it has. There are none
    /// if the files name one of the `known` URLs.
    pub fn own_repositories(&self, top: &Path, known: &[&str]) -> Vec<String> {
        let known = BTreeSet::from_iter(known.iter().map(|it| url::identity(it)));
        if self
            .sources
            .keys()
            .any(|it| known.contains(&url::identity(it)))
        {
            return Vec::new();
        }
        let mut own = Vec::new();
        for (url, written) in &self.sources {
            // Every repository has its own top.
            let directories = written.iter().map(|path| paths::join(top, path));
            let directories = Vec::from_iter(directories.filter(|path| path != top));
            let present = directories.iter().filter(|path| path.is_dir()).count();
            if present > 0 && 2 * present >= directories.len() {
                own.push(url.clone());
            }
        }
        own
    }
}

/// The real paths of the YAML and JSON files, without links and without what git ignores.
fn manifest_files(directory: &Path) -> Vec<PathBuf> {
    let known = git::work_tree(directory).and_then(|top| {
        let files = git::known_files(top)?.into_iter();
        Some(Vec::from_iter(files.map(|file| top.join(file))))
    });
    let mut files = known.unwrap_or_else(|| {
        let entries = WalkDir::new(directory).into_iter();
        let entries = entries.filter_entry(|entry| entry.file_name() != ".git");
        entries.flatten().map(|entry| entry.into_path()).collect()
    });
    files.retain(|file| {
        let extension = file.extension().unwrap_or_default();
        ["yaml", "yml", "json"].iter().any(|it| extension == *it)
            && file.starts_with(directory)
            && file.symlink_metadata().is_ok_and(|it| it.is_file())
    });
    files
}

fn mentions_application(file: &Path, checkout: &Checkout) -> bool {
    render::read_stream(file, checkout).is_ok_and(|input| {
        memchr::memmem::find(&input.bytes, b"argoproj.io/").is_some() && KIND.is_match(&input.bytes)
    })
}

/// The outermost chart that a file is a template of.
fn chart_of<'a>(file: &'a Path, directory: &Path) -> Option<&'a Path> {
    let inside = file
        .ancestors()
        .skip(1)
        .take_while(|it| it.starts_with(directory));
    let charts = inside.filter(|chart| {
        let is_part = ["templates", "charts"]
            .iter()
            .any(|it| file.starts_with(chart.join(it)));
        is_part && chart.join("Chart.yaml").is_file()
    });
    charts.last()
}

/// `None` for a file that is not meant to be applied as it is: a patch, another tool's template, or a
/// copy from a cluster. One with a syntax error is a candidate without objects, so that the error is
/// seen.
fn definitions(file: &Path, checkout: &Checkout) -> Option<Vec<Object>> {
    let objects = match read_roots(file, checkout) {
        Ok(objects) => objects,
        Err(error) => {
            let text = &error.labels.first()?.span.text().body;
            let is_template = text.contains("{{") || text.contains("{%");
            return (error.code == Code::Syntax && !is_template).then(Vec::new);
        }
    };
    let is_whole = |object: &Object| {
        let has = |path| object.root().at(path).is_some();
        let has_source =
            has("spec.source.repoURL") || has("spec.sources") || has("spec.sourceHydrator");
        let has_spec = match is_set(object) {
            true => has("spec.generators") && has("spec.template"),
            false => has_source && has("spec.destination"),
        };
        has_spec && !has("metadata.uid") && !object.name_or_prefix().contains(['$', '{', '<'])
    };
    objects.iter().any(is_whole).then_some(objects)
}

fn is_sample(path: &Path, directory: &Path) -> bool {
    let below = path.strip_prefix(directory).unwrap_or(path);
    let directories = if path.is_dir() {
        Some(below)
    } else {
        below.parent()
    };
    let is_among = |list: &str, word: &str| list.split_whitespace().any(|it| it == word);
    let mut names = directories.into_iter().flatten().enumerate();
    names.any(|(depth, name)| {
        let name = name.to_string_lossy().to_lowercase();
        let mut words = name.split(|c: char| !c.is_ascii_alphanumeric());
        words.any(|word| is_among(SAMPLE_WORDS, word))
            || depth == 0 && is_among(SAMPLES_AT_THE_TOP, name.trim_start_matches(['.', '_']))
    })
}

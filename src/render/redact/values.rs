//! Removes from a message the values that fed the render.
//!
//! Any value of a chart may end up in a Secret, and so may any in a patch. So all count, but for
//! names, and for what is in an object that is plainly no Secret.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex::{Captures, Regex};
use serde_json::Value as Json;

use crate::settings::SourceSettings;
use crate::{limits, yaml};

/// What stands in place of a value.
pub(super) const GONE: &str = "…";

/// A shorter value would match within the message's own words and line numbers.
const SHORTEST: usize = 4;
/// A line with more words is prose, of which only the whole and the unusual words count.
const MOST_WORDS: usize = 8;
/// How deep YAML may lie in the strings of other YAML, as a patch does in a kustomization.
const MOST_NESTING: usize = 3;

/// The words that Helm's and Kustomize's messages are made of. They stay, even if a value has them.
const USUAL_WORDS: &str = "\
    accumulating allowed anchor annotations apiversion array at boolean build builtin but \
    calling cannot character chart charts component config configmap context could data decode \
    default defined dependency deployment directory document empty error evaluating executing \
    execution exist expected failed failure false field file files find for found from function \
    generator got helm http https include index info integer interface invalid is json kind \
    kubernetes kustomization kustomize labels level line list loading local mapping marshal \
    matches merge metadata missing must name namespace none null number object of parse parsing \
    password patch patches path pointer properties property repository required resource \
    resources schema secret service source sources spec specified string stringdata such target \
    template templates that this to true type unable unexpected unknown unmarshal value values \
    version want warning with yaml";

/// The fields whose values are names and paths, in a kustomization, a patch or an object.
#[rustfmt::skip]
const NAME_FIELDS: [&str; 33] = [
    "additionalValuesFiles", "alias", "apiVersion", "bases", "behavior", "chartHome", "components",
    "configurations", "crds", "env", "envs", "fieldPath", "fieldPaths", "files", "generators",
    "group", "kind", "name", "namePrefix", "nameSuffix", "namespace", "op", "patchesStrategicMerge",
    "path", "paths", "releaseName", "repo", "repository", "resources", "transformers", "validators",
    "valuesFile", "version",
];
/// Below these, even a field such as `name` holds a value.
const VALUE_FIELDS: [&str; 4] = ["data", "stringData", "valuesInline", "valuesLocal"];

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\p{Alphabetic}\p{N}]+"));
/// Go prints a number as `7.3195528e+07`, and bytes as `[80 61 104]`.
static RESPELT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\d\.\d{3,}(e\+\d+|×10\S+)|\[\d+( \d+){3,}\]"));
static DEFAULT_VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"default\s+"([^"]*)""#));
/// What a chart says with `fail` or `required` follows this, and ends with an empty line.
static CHARTS_MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?s)execution error at \([^)]*\): (.*?)(?:\n\nUse --debug|\n: unable to run|$)")
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a built-in pattern is valid")
}

fn words(text: &str) -> impl Iterator<Item = String> {
    WORD.find_iter(text)
        .map(|word| word.as_str().to_lowercase())
}

/// What fed a render besides the files that it touched. It is looked into only for a message.
#[derive(Default)]
pub struct Sources {
    is_helm: bool,
    /// Values from the settings, each of which may be YAML.
    values: Vec<String>,
    /// The names of the parameters.
    names: Vec<String>,
    /// The patches of the settings.
    patches: Vec<Json>,
    /// The files of the charts, by their names there.
    chart_files: Vec<(PathBuf, String)>,
}

impl Sources {
    pub fn add_settings(&mut self, settings: &SourceSettings, is_helm: bool) {
        self.is_helm = is_helm;
        let helm = &settings.helm;
        self.values.extend(helm.values.clone());
        self.values
            .extend(helm.values_object.as_ref().map(Json::to_string));
        for pair in &helm.parameters {
            self.values
                .push(settings.environment.substitute(&pair.value));
        }
        let parameters = helm.parameters.iter().chain(&helm.file_parameters);
        self.names.extend(parameters.map(|pair| pair.name.clone()));
        self.patches.clone_from(&settings.kustomize.patches);
    }

    pub fn set_chart_files(&mut self, files: Vec<(PathBuf, String)>) {
        self.chart_files = files;
    }

    /// `files` are the real paths that the render read or looked for.
    pub fn vocabulary<'a>(&self, files: impl Iterator<Item = &'a PathBuf>) -> Vocabulary {
        let mut found = Vocabulary {
            is_helm: self.is_helm,
            ..Vocabulary::default()
        };
        found.names.extend(words(USUAL_WORDS));
        found
            .names
            .extend(self.names.iter().flat_map(|it| words(it)));
        for value in &self.values {
            found.add_text(value, Part::Values, 0);
        }
        for patch in &self.patches {
            found.add(patch, Part::Mixed, 0);
        }
        for (name, text) in &self.chart_files {
            found.add_file(name, text);
        }
        for file in files.filter(|file| file.exists()) {
            found.add_file(file, &read_start(file).unwrap_or_default());
        }
        found
    }
}

/// `None` for what is no plain file, since a pipe can't be read again.
fn read_start(path: &Path) -> Option<String> {
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    let mut bytes = Vec::new();
    file.take(limits::INPUT_BYTES as u64)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// What a part of a document holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Values,
    /// Values, but in [`NAME_FIELDS`].
    Mixed,
    /// Nothing secret, as in a Deployment.
    Plain,
}

/// The words of a render's input, sorted into values and names. All are in lower case.
#[derive(Default)]
pub struct Vocabulary {
    /// Whether the files of the render are a chart's values, rather than a kustomization's parts.
    is_helm: bool,
    /// Each line of each value.
    lines: HashSet<String>,
    secret_words: HashSet<String>,
    /// The words of keys, paths and names. One of them stays even if it is also a value.
    names: HashSet<String>,
    template_words: HashSet<String>,
}

impl Vocabulary {
    /// The path of a chart's file is relative, and any other is absolute.
    fn add_file(&mut self, path: &Path, text: &str) {
        self.names.extend(words(&path.to_string_lossy()));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if path.is_relative() && path.iter().any(|it| it == "templates") {
            for found in DEFAULT_VALUE.captures_iter(text) {
                self.add_value(&found[1]);
            }
            self.template_words
                .extend(words(&DEFAULT_VALUE.replace_all(text, "")));
        } else if name.ends_with(".schema.json") {
            self.names.extend(words(text));
        } else if name.starts_with("Chart.") {
            self.add_text(text, Part::Plain, 0);
        } else if self.is_helm || path.is_relative() {
            self.add_text(text, Part::Values, 0);
        } else {
            self.add_text(text, Part::Mixed, 0);
        }
    }

    /// Adds the documents of a text, or else the text as one value.
    fn add_text(&mut self, text: &str, part: Part, nesting: usize) {
        let may_be_yaml = nesting < MOST_NESTING && text.contains(':');
        let documents = may_be_yaml.then(|| yaml::read_whole(String::new(), text.into()));
        let documents = documents.and_then(Result::ok).unwrap_or_default();
        let roots: Vec<Json> = documents.iter().map(|it| it.root().to_json()).collect();
        // In a value, `a: b` may well be a password, whose `a` is then no key.
        let has_keys = nesting == 0 || part != Part::Values;
        if has_keys && roots.iter().any(|it| it.is_object() || it.is_array()) {
            for root in &roots {
                self.add(root, part_of_document(root, part), nesting);
            }
        } else if part != Part::Plain {
            self.add_value(text);
        }
    }

    fn add(&mut self, value: &Json, part: Part, nesting: usize) {
        match value {
            Json::Object(map) => {
                for (key, value) in map {
                    self.add_entry(key, value, part, nesting);
                }
            }
            Json::Array(items) => items.iter().for_each(|it| self.add(it, part, nesting)),
            _ if part == Part::Plain => {}
            Json::String(text) => self.add_text(text, part, nesting + 1),
            Json::Number(number) => self.add_value(&number.to_string()),
            Json::Null | Json::Bool(_) => {}
        }
    }

    fn add_entry(&mut self, key: &str, value: &Json, part: Part, nesting: usize) {
        // A slip may make a key of a literal, or of its end, as the comma in `{literals: a=b,c}` does.
        if part == Part::Mixed && (value.is_null() || key.contains('=')) {
            self.add_value(key);
        } else {
            self.names.extend(words(key));
        }
        let is_among = |fields: &[&str]| fields.iter().any(|it| yaml::is_same_key(it, key));
        if part == Part::Mixed && is_among(&VALUE_FIELDS) {
            return self.add(value, Part::Values, nesting);
        }
        let items = value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        for item in items {
            match item.as_str() {
                Some(text) if part != Part::Values && is_among(&NAME_FIELDS) && is_name(text) => {
                    self.names.extend(words(text));
                }
                _ => self.add(item, part, nesting),
            }
        }
    }

    fn add_value(&mut self, value: &str) {
        let decoded = BASE64_STANDARD.decode(value).ok();
        let decoded = decoded.and_then(|bytes| String::from_utf8(bytes).ok());
        let mut forms = vec![value.to_owned(), decoded.unwrap_or_default()];
        if value.len() >= SHORTEST {
            forms.push(BASE64_STANDARD.encode(value));
        }
        for line in forms.iter().flat_map(|form| form.lines()) {
            let is_prose = line.split_whitespace().count() > MOST_WORDS;
            let is_unusual = |word: &String| !word.chars().all(char::is_alphabetic);
            let own = words(line).filter(|word| !is_prose || is_unusual(word));
            self.secret_words
                .extend(own.filter(|word| word.len() >= SHORTEST));
            // Of a literal or a line of an env file, the value alone may be quoted.
            let after_key = line.split_once('=').map(|(_key, value)| value);
            let whole = [line].into_iter().chain(after_key).map(str::trim);
            self.lines
                .extend(whole.filter(|it| it.len() >= SHORTEST).map(str::to_owned));
        }
    }

    /// Whether a text has only words that are sure to be no secret.
    pub fn has_only_names(&self, text: &str) -> bool {
        words(text).all(|word| self.names.contains(&word))
    }

    pub fn redact(&self, message: &str) -> String {
        let Some(said) = CHARTS_MESSAGE.captures(message).and_then(|it| it.get(1)) else {
            return self.without_values(message);
        };
        // A chart may have worked on a value in any way, so only its own words stay.
        let is_own = |word: &str| self.template_words.contains(word) || self.names.contains(word);
        self.without_values(&message[..said.start()])
            + &keep_words(said.as_str(), is_own)
            + &self.without_values(&message[said.end()..])
    }

    fn without_values(&self, message: &str) -> String {
        let mut message = RESPELT.replace_all(message, GONE).into_owned();
        // A value of one word is left for the next step, which minds where words end.
        let is_phrase = |line: &&String| {
            !line.chars().all(char::is_alphanumeric)
                && message.contains(line.as_str())
                && words(line).any(|word| !self.names.contains(&word))
        };
        let mut phrases: Vec<&String> = self.lines.iter().filter(is_phrase).collect();
        phrases.sort_by_key(|phrase| (Reverse(phrase.len()), *phrase));
        for phrase in phrases {
            message = message.replace(phrase, GONE);
        }
        keep_words(&message, |word| {
            // Go writes a line break as `\n`, which then starts the next word.
            let is_secret = |word: &str| self.secret_words.contains(word);
            self.names.contains(word)
                || !is_secret(word) && !word.strip_prefix(['n', 'r', 't']).is_some_and(is_secret)
        })
    }
}

/// An object of an ordinary kind holds nothing secret. A Secret may, and so may a kustomization, a
/// list, the configuration of a plugin, and whatever is no object.
fn part_of_document(root: &Json, outer: Part) -> Part {
    let (Some(api_version), Some(kind)) = (root["apiVersion"].as_str(), root["kind"].as_str())
    else {
        return outer;
    };
    let may_hold_values = kind.contains("Secret")
        || kind.ends_with("List")
        || api_version == "builtin"
        || api_version.starts_with("kustomize.config.k8s.io");
    if outer == Part::Mixed && !may_hold_values {
        return Part::Plain;
    }
    outer
}

/// A field for paths may also hold a patch, or by mistake a literal such as `password=a`.
fn is_name(text: &str) -> bool {
    let is_path = |(_key, path): (&str, &str)| path.contains(['.', '/']) || text.contains("://");
    !text.contains(['\n', ' ']) && text.split_once('=').is_none_or(is_path)
}

fn keep_words(text: &str, is_kept: impl Fn(&str) -> bool) -> String {
    let replaced = WORD.replace_all(text, |found: &Captures| {
        let word = &found[0];
        if is_kept(&word.to_lowercase()) {
            word
        } else {
            GONE
        }
        .to_owned()
    });
    replaced.into_owned()
}

/// A message that a program put together, with only the words that are in its own source.
pub fn only_words_of(source: &str, message: &str) -> String {
    let own: HashSet<String> = words(source).collect();
    keep_words(message, |word| own.contains(word))
}

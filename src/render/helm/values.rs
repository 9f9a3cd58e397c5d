//! The flags that give a chart its values.
//!
//! Helm splits these flags at commas, so a path is escaped as well as checked: else one path could
//! name a second.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use crate::finding::{Code, Fallible, Finding};
use crate::render::context::Context;
use crate::render::files::{self, Files};
use crate::settings::Setting;
use crate::settings::app::{HELM_VALUES_FILE_SCHEMES, Helm};
use crate::system::cache::digest;
use crate::system::paths;

/// The files that stand for URLs, so that Helm need not download them.
pub type Downloads = HashMap<String, PathBuf>;

/// What Helm is told of a chart's values.
pub struct Arguments {
    pub flags: Vec<String>,
    /// The value files among them.
    pub value_files: Vec<String>,
}

/// `chart` and the repository's `root` are real paths.
pub fn arguments(
    chart: &Path,
    root: &Path,
    context: Context,
    downloads: &Downloads,
    files: &mut Files,
) -> Fallible<Arguments> {
    let settings = context.settings;
    let helm = &settings.helm;
    let finder = Finder {
        chart,
        root,
        context,
        downloads,
    };
    let value_files = finder
        .value_files(files)
        .map_err(|error| error.at(settings.span(Setting::HelmValueFiles)))?;
    let stdin = inline(helm).map(|_| "-");

    let mut flags = Vec::new();
    for file in value_files.iter().map(String::as_str).chain(stdin) {
        // This flag's value is read as a line of CSV.
        flags.push(format!("--values=\"{}\"", file.replace('"', "\"\"")));
    }
    for pair in &helm.parameters {
        let flag = if pair.marked { "set-string" } else { "set" };
        let value = escape_commas(&context.substitute(&pair.value));
        flags.push(format!("--{flag}={}={value}", pair.name));
    }
    for pair in &helm.file_parameters {
        let flag = finder
            .set_file_flag(&pair.name, &pair.value, files)
            .map_err(|error| error.at(settings.span(Setting::HelmFileParameters)))?;
        flags.push(flag);
    }
    Ok(Arguments { flags, value_files })
}

/// Each place that gives a chart values, as a mapping. Helm reports a file that can't be read.
pub fn layers(chart: &Path, value_files: &[String], helm: &Helm, files: &mut Files) -> Vec<Json> {
    let mut documents = Vec::new();
    for file in value_files
        .iter()
        .map(String::as_str)
        .chain(["values.yaml"])
    {
        documents.extend(files.read_yaml(&chart.join(file)).unwrap_or_default());
    }
    let inline = inline(helm).unwrap_or_default();
    documents.extend(files::parse_yaml(String::new(), inline.into()).unwrap_or_default());
    let mut layers = Vec::from_iter(documents.iter().map(|it| it.root().to_json()));
    for pair in &helm.parameters {
        let (key, rest) = pair.name.split_once('.').unwrap_or((&pair.name, ""));
        layers.push(json!({key: [rest, pair.value]}));
    }
    layers
}

/// A digest of what a dependency gets of those values.
pub fn digest_for(key: &str, layers: &[Json]) -> String {
    let values = layers.iter().flat_map(|it| [&it[key], &it["global"]]);
    let texts = values.filter(|it| !it.is_null()).map(Json::to_string);
    digest(&Vec::from_iter(texts))
}

/// The inline values, which Helm reads on standard input. They may hold passwords, which a file
/// would keep if the render is killed.
pub fn inline(helm: &Helm) -> Option<String> {
    match &helm.values_object {
        Some(object) => Some(files::write_yaml(object)),
        None => helm.values.clone(),
    }
}

/// `{a,b}` is a list. In any other value a comma is text.
fn escape_commas(value: &str) -> String {
    if value.starts_with('{') && value.ends_with('}') {
        return value.to_owned();
    }
    // A comma that the user escaped is not escaped twice.
    value.replace("\\,", ",").replace(',', "\\,")
}

/// Finds the files that a chart's settings name.
struct Finder<'a> {
    chart: &'a Path,
    root: &'a Path,
    context: Context<'a>,
    downloads: &'a Downloads,
}

struct ValueFile {
    /// A URL or an absolute path.
    location: String,
    from_glob: bool,
}

impl Finder<'_> {
    fn value_files(&self, files: &mut Files) -> Fallible<Vec<String>> {
        let helm = &self.context.settings.helm;
        let mut found = Vec::new();
        for written in &helm.value_files {
            let text = self.substitute(written)?;
            let from_glob = files::is_glob(&text) && !self.is_allowed_url(&text)?;
            let locations = if from_glob {
                self.expand_glob(&text, files)?
            } else {
                Vec::from_iter(self.locate(&text, files)?)
            };
            if locations.is_empty() && !helm.ignore_missing_value_files {
                let help = "`helm.ignoreMissingValueFiles` passes over it";
                return Err(missing_file(&text).help(help).into());
            }
            for location in locations {
                found.push(ValueFile {
                    location,
                    from_glob,
                });
            }
        }
        Ok(without_repeats(&found))
    }

    fn set_file_flag(&self, name: &str, written: &str, files: &mut Files) -> Fallible<String> {
        if name.contains([',', '=']) || name.ends_with('\\') {
            let message = format!("`{name}` can't name a file parameter");
            let help = "name one value, without `,` or `=`";
            return Err(Finding::error(Code::BadSetting, message).help(help).into());
        }
        let text = self.substitute(written)?;
        let Some(location) = self.locate(&text, files)? else {
            return Err(missing_file(&text).into());
        };
        let escaped = location.replace('\\', "\\\\").replace(',', "\\,");
        Ok(format!("--set-file={name}={escaped}"))
    }

    /// Expands the variables in a path. It refuses `$values/…` if there is no such source, since
    /// that would lose its first part like any unknown variable, and name another file.
    fn substitute(&self, written: &str) -> Fallible<String> {
        if let Some((_, rest)) = self.context.checkout.split_reference(written) {
            let reference = &written[..written.len() - rest.len()];
            return Ok(format!("{reference}{}", self.context.substitute(rest)));
        }
        if let Some(rest) = written.strip_prefix('$')
            && !rest.starts_with(['{', '$'])
            && !rest.starts_with("ARGOCD_")
        {
            let message = format!(
                "`{written}` is in another source of the Application, which no plugin is given"
            );
            let help = "put the values in `helm.values`, \
                        or beside a chart of your own that depends on this one";
            return Err(Finding::error(Code::Unsupported, message).help(help).into());
        }
        Ok(self.context.substitute(written))
    }

    /// False for a path, and an error for a URL whose scheme the operator doesn't allow.
    fn is_allowed_url(&self, text: &str) -> Fallible<bool> {
        let Some(scheme) = url_scheme(text) else {
            return Ok(false);
        };
        let operator = self.context.operator;
        if operator.allows_values_scheme(scheme) {
            return Ok(true);
        }
        let allowed = operator.helm_values_file_schemes.join(",");
        let message = format!("values can't come from a `{scheme}` URL");
        let help =
            format!("the schemes allowed are those of {HELM_VALUES_FILE_SCHEMES}: `{allowed}`");
        Err(Finding::error(Code::BadSetting, message).help(help).into())
    }

    /// The directory from which a path counts, and the rest of it.
    fn split_base(&self, text: &str) -> Fallible<(&Path, String)> {
        if let Some((root, rest)) = self.context.checkout.split_reference(text) {
            return Ok((root, rest.trim_start_matches('/').to_owned()));
        }
        if text.starts_with('/') {
            return Ok((self.root, self.context.below_root(text)?));
        }
        Ok((self.chart, text.to_owned()))
    }

    fn expand_glob(&self, pattern: &str, files: &mut Files) -> Fallible<Vec<String>> {
        let (base, pattern) = self.split_base(pattern)?;
        let found = files::expand_glob(base, &pattern, files)?;
        Ok(found
            .iter()
            .map(|path| path.display().to_string())
            .collect())
    }

    /// A URL, or the absolute path of a file that exists.
    fn locate(&self, text: &str, files: &mut Files) -> Fallible<Option<String>> {
        if let Some(file) = self.downloads.get(text) {
            return Ok(Some(file.display().to_string()));
        }
        if self.is_allowed_url(text)? {
            return Ok(Some(text.to_owned()));
        }
        let (base, rest) = self.split_base(text)?;
        let mut path = paths::join(base, rest);
        // On the user's own machine, `--values /tmp/try.yaml` means what it seems to.
        let checkout = self.context.checkout;
        if !checkout.is_upload()
            && text.starts_with('/')
            && !files.is_file(&path)
            && checkout.may_read(Path::new(text))
            && Path::new(text).exists()
        {
            path = text.into();
        }
        files.touch(&path)?;
        if !path.exists() {
            return Ok(None);
        }
        Ok(Some(path.display().to_string()))
    }
}

/// A file that is listed keeps its own place, even where a glob matches it first.
fn without_repeats(found: &[ValueFile]) -> Vec<String> {
    let mut locations = Vec::new();
    for file in found {
        let is_listed = found
            .iter()
            .any(|other| !other.from_glob && other.location == file.location);
        if file.from_glob && is_listed {
            continue;
        }
        if !locations.contains(&file.location) {
            locations.push(file.location.clone());
        }
    }
    locations
}

pub fn url_scheme(text: &str) -> Option<&str> {
    let (scheme, _) = text.split_once(':')?;
    let is_valid = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    is_valid.then_some(scheme)
}

fn missing_file(text: &str) -> Finding {
    let message = format!("there is no file `{text}` for Helm's values");
    let help = "a path counts from the chart's directory, \
                or with a leading `/` from the repository's root";
    Finding::error(Code::Unreadable, message).help(help)
}

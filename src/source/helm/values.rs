//! The flags that give a chart its values.
//!
//! Helm splits these flags at commas, so a path is escaped as well as checked: else one path could name a second.

use std::path::Path;

use crate::finding::{Code, Fallible, Finding};
use crate::settings::Settings;
use crate::source::scratch::Scratch;
use crate::source::{Files, glob, paths, yaml};

/// The operator's `helm.valuesFileSchemes`.
const SCHEMES: &str = "ARGOCD_DAG_HELM_VALUES_FILE_SCHEMES";

pub fn flags(
    chart: &Path,
    root: &Path,
    settings: &Settings,
    scratch: &Scratch,
    files: &mut Files,
) -> Fallible<Vec<String>> {
    let (helm, mut finder) = (
        &settings.helm,
        Finder {
            chart,
            root,
            settings,
            files,
        },
    );
    let mut value_files = finder
        .value_files()
        .map_err(|fault| fault.at(settings.place("helm.valueFiles")))?;
    if let Some(inline) = helm
        .values_object
        .as_ref()
        .map(yaml::write)
        .or_else(|| helm.values.clone())
    {
        value_files.push(scratch.write("values.yaml", inline)?.display().to_string());
    }
    let quoted = value_files
        .iter()
        .map(|file| format!("--values=\"{}\"", file.replace('"', "\"\"")));
    let mut flags: Vec<String> = quoted.collect();
    for pair in &helm.parameters {
        let flag = if pair.marked { "set-string" } else { "set" };
        flags.push(format!(
            "--{flag}={}={}",
            pair.name,
            escape_commas(&settings.substitute(&pair.value))
        ));
    }
    for pair in &helm.file_parameters {
        let flag = finder.file_parameter(&pair.name, &pair.value);
        flags.push(flag.map_err(|fault| fault.at(settings.place("helm.fileParameters")))?);
    }
    Ok(flags)
}

/// `{a,b}` is a list. In any other value a comma is text.
fn escape_commas(value: &str) -> String {
    let is_list = value.starts_with('{') && value.ends_with('}');
    if is_list {
        value.to_owned()
    } else {
        value.replace("\\,", ",").replace(',', "\\,")
    }
}

struct Finder<'a> {
    chart: &'a Path,
    root: &'a Path,
    settings: &'a Settings,
    files: &'a mut Files,
}

impl<'a> Finder<'a> {
    /// A file that is listed keeps its own place, even where a glob matches it first.
    fn value_files(&mut self) -> Fallible<Vec<String>> {
        let helm = &self.settings.helm;
        let mut found: Vec<(String, bool)> = Vec::new();
        for written in &helm.value_files {
            let text = self.expand(written)?;
            let is_glob = glob::is_glob(&text) && !self.is_url(&text)?;
            let matches = if is_glob {
                self.matches(&text)?
            } else {
                Vec::from_iter(self.file(&text)?)
            };
            if matches.is_empty() && !helm.ignore_missing_value_files {
                return Err(missing(&text)
                    .help("`helm.ignoreMissingValueFiles` passes over it")
                    .into());
            }
            found.extend(matches.into_iter().map(|file| (file, is_glob)));
        }
        let mut ordered = Vec::new();
        for (file, by_glob) in &found {
            if !(ordered.contains(file) || *by_glob && found.contains(&(file.clone(), false))) {
                ordered.push(file.clone());
            }
        }
        Ok(ordered)
    }

    fn file_parameter(&mut self, name: &str, written: &str) -> Fallible<String> {
        if name.contains([',', '=']) || name.ends_with('\\') {
            let finding = Finding::error(
                Code::BadSetting,
                format!("`{name}` can't name a file parameter"),
            );
            return Err(finding.help("name one value, without `,` or `=`").into());
        }
        let text = self.expand(written)?;
        let file = self.file(&text)?.ok_or_else(|| missing(&text))?;
        Ok(format!(
            "--set-file={name}={}",
            file.replace('\\', "\\\\").replace(',', "\\,")
        ))
    }

    /// `$values/…` would otherwise lose its first part, like any unknown variable, and name another file.
    fn expand(&self, written: &str) -> Fallible<String> {
        if written
            .strip_prefix('$')
            .is_some_and(|rest| !rest.starts_with(['{', '$']) && !rest.starts_with("ARGOCD_"))
        {
            let message = format!(
                "`{written}` is in another source of the Application, which no plugin is given"
            );
            let help = "put the values in `helm.values`, or beside a chart of your own that depends on this one";
            return Err(Finding::error(Code::Unsupported, message).help(help).into());
        }
        Ok(self.settings.substitute(written))
    }

    fn is_url(&self, text: &str) -> Fallible<bool> {
        let is_scheme = |scheme: &&str| {
            scheme.starts_with(|c: char| c.is_ascii_alphabetic())
                && scheme
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
        };
        let Some(scheme) = text.split_once(':').map(|parts| parts.0).filter(is_scheme) else {
            return Ok(false);
        };
        let allowed = self
            .settings
            .environment
            .get_even_empty(SCHEMES)
            .unwrap_or("https,http");
        if !allowed
            .split(',')
            .any(|allowed| allowed.trim().eq_ignore_ascii_case(scheme))
        {
            let finding = Finding::error(
                Code::BadSetting,
                format!("values can't come from a `{scheme}` URL"),
            );
            return Err(finding
                .help(format!(
                    "the schemes allowed are those of {SCHEMES}: `{allowed}`"
                ))
                .into());
        }
        Ok(true)
    }

    /// The directory from which a path counts, and the rest of it.
    fn base<'t>(&self, text: &'t str) -> (&'a Path, &'t str) {
        if text.starts_with('/') {
            (self.root, text.trim_start_matches('/'))
        } else {
            (self.chart, text)
        }
    }

    fn matches(&mut self, pattern: &str) -> Fallible<Vec<String>> {
        let (base, pattern) = self.base(pattern);
        let found = glob::expand(base, pattern, self.files)?;
        Ok(found
            .iter()
            .map(|path| path.display().to_string())
            .collect())
    }

    /// A URL, or the whole path of a file that exists.
    fn file(&mut self, text: &str) -> Fallible<Option<String>> {
        if self.is_url(text)? {
            return Ok(Some(text.to_owned()));
        }
        let (base, rest) = self.base(text);
        let mut path = paths::join(base, rest);
        // On the user's own machine, `--values /tmp/try.yaml` means what it seems to.
        if self.files.boundary.is_none()
            && text.starts_with('/')
            && !path.exists()
            && Path::new(text).exists()
        {
            path = text.into();
        }
        self.files.touch(&path)?;
        self.files.touch(&paths::real(&path))?;
        Ok(path.exists().then(|| path.display().to_string()))
    }
}

fn missing(text: &str) -> Finding {
    Finding::error(Code::Unreadable, format!("there is no file `{text}` for Helm's values"))
        .help("a path counts from the chart's directory, or with a leading `/` from the repository's root")
}

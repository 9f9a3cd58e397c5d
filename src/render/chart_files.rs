//! Looks into the files of a chart and its subcharts, including those in archives.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use serde_json::Value as Json;

use crate::limits;

pub const SCHEMA_FILE: &str = "values.schema.json";

const MOST_NESTED_ARCHIVES: usize = 8;

/// The schemas that Helm has built in, below `json-schema.org`.
const DRAFTS: [&str; 6] = [
    "schema",
    "draft-04/schema",
    "draft-06/schema",
    "draft-07/schema",
    "draft/2019-09/schema",
    "draft/2020-12/schema",
];

/// Whether checking a chart's values would make Helm load a schema from a URL or from any file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum OutsideSchema {
    No,
    /// A schema that refers outside is a plain file, which `.helmignore` can hide.
    FromFile,
    FromArchive,
}

/// Such a chart's values are not checked: the repository would choose what Helm reads, and an app
/// would be called broken whenever the schema's server can't be reached.
pub fn outside_schema(chart: &Path) -> OutsideSchema {
    let mut found = OutsideSchema::No;
    let is_schema = |path: &Path| path.ends_with(SCHEMA_FILE);
    let read = read_files(chart, &is_schema, &mut |_, bytes, is_archived| {
        if serde_json::from_slice(bytes).map_or(true, |schema| refers_outside(&schema)) {
            found = found.max(match is_archived {
                true => OutsideSchema::FromArchive,
                false => OutsideSchema::FromFile,
            });
        }
    });
    // What can't be read here may still be readable to Helm.
    read.map_or(OutsideSchema::FromArchive, |()| found)
}

fn refers_outside(schema: &Json) -> bool {
    match schema {
        Json::Array(items) => items.iter().any(refers_outside),
        Json::Object(map) => map.iter().any(|(key, value)| match (&**key, value) {
            ("$ref" | "$dynamicRef" | "$recursiveRef", Json::String(target)) => {
                !target.starts_with('#')
            }
            ("$schema", Json::String(url)) => !is_built_in(url),
            _ => refers_outside(value),
        }),
        _ => false,
    }
}

fn is_built_in(url: &str) -> bool {
    let address = url.strip_prefix("https://").or(url.strip_prefix("http://"));
    let draft = address.and_then(|address| address.strip_prefix("json-schema.org/"));
    draft.is_some_and(|draft| DRAFTS.contains(&draft.trim_end_matches('#')))
}

/// The templates, default values and schemas of all charts in a directory, by their paths there.
pub fn sources(directory: &Path) -> Vec<(PathBuf, String)> {
    let mut files = Vec::new();
    let is_source = |path: &Path| {
        is_template(path)
            || ["values.yaml", "Chart.yaml", SCHEMA_FILE]
                .iter()
                .any(|name| path.ends_with(name))
    };
    let mut add = |name: &Path, bytes: &[u8], _| {
        files.push((name.to_owned(), String::from_utf8_lossy(bytes).into_owned()));
    };
    read_files(directory, &is_source, &mut add).ok();
    files
}

/// Whether a word is in a template of the charts in a directory, or in the default values, which
/// `tpl` may evaluate.
pub fn mention(directory: &Path, word: &str) -> bool {
    let mut is_found = false;
    let is_wanted = |path: &Path| is_template(path) || path.ends_with("values.yaml");
    let mut search = |_: &Path, bytes: &[u8], _| {
        is_found = is_found || memchr::memmem::find(bytes, word.as_bytes()).is_some();
    };
    read_files(directory, &is_wanted, &mut search).ok();
    is_found
}

fn is_template(path: &Path) -> bool {
    path.iter().any(|name| name == "templates")
}

/// Gives `visit` the name and bytes of each wanted file, and whether it is in an archive.
fn read_files(
    chart: &Path,
    is_wanted: &dyn Fn(&Path) -> bool,
    visit: &mut dyn FnMut(&Path, &[u8], bool),
) -> io::Result<()> {
    let mut reader = Reader {
        is_wanted,
        visit,
        bytes_left: limits::CHART_BYTES,
    };
    let mut seen = HashSet::new();
    let mut directories = vec![chart.to_owned()];
    while let Some(directory) = directories.pop() {
        // Links may form a loop.
        if !directory.canonicalize().is_ok_and(|real| seen.insert(real)) {
            continue;
        }
        for entry in fs::read_dir(&directory).into_iter().flatten().flatten() {
            let path = entry.path();
            let name = path.strip_prefix(chart).unwrap_or(&path);
            if path.is_dir() && entry.file_name() != ".git" {
                directories.push(path);
            } else if reader.reads(name) && path.is_file() {
                reader.read(name, &mut File::open(&path)?, 0)?;
            }
        }
    }
    Ok(())
}

struct Reader<'a> {
    is_wanted: &'a dyn Fn(&Path) -> bool,
    visit: &'a mut dyn FnMut(&Path, &[u8], bool),
    bytes_left: u64,
}

impl Reader<'_> {
    fn reads(&self, name: &Path) -> bool {
        is_archive(name) || (self.is_wanted)(name)
    }

    /// `depth` is the number of archives around the file.
    fn read(&mut self, name: &Path, file: &mut dyn Read, depth: usize) -> io::Result<()> {
        if !is_archive(name) {
            let mut bytes = Vec::new();
            file.take(self.bytes_left).read_to_end(&mut bytes)?;
            self.spend(bytes.len() as u64)?;
            (self.visit)(name, &bytes, depth > 0);
            return Ok(());
        }
        if depth == MOST_NESTED_ARCHIVES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let unpacked = GzDecoder::new(file).take(self.bytes_left);
        for entry in tar::Archive::new(unpacked).entries()? {
            let mut entry = entry?;
            self.spend(entry.size())?;
            // Helm takes a backslash for a separator too.
            let name = entry.path()?.to_string_lossy().replace('\\', "/");
            if self.reads(Path::new(&name)) {
                self.read(Path::new(&name), &mut entry, depth + 1)?;
            }
        }
        Ok(())
    }

    fn spend(&mut self, bytes: u64) -> io::Result<()> {
        if bytes >= self.bytes_left {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes_left -= bytes;
        Ok(())
    }
}

fn is_archive(name: &Path) -> bool {
    name.extension().is_some_and(|end| end == "tgz")
        && name.parent().is_some_and(|it| it.ends_with("charts"))
}

//! Cuts Helm's output into inputs, so that a message can name the template at fault.

use std::path::{Path, PathBuf};

use crate::k8s::manifest::Input;
use crate::source::files::rendered_input;

/// What Helm writes before each document, followed by the path of its template.
const SOURCE_MARK: &[u8] = b"---\n# Source: ";

/// A template, with some of its output.
pub struct Template {
    /// As Helm names it, from the chart's directory.
    pub path: PathBuf,
    pub output: Input,
}

impl Template {
    fn new(chart: &Path, path: &str, output: &[u8]) -> Self {
        Self {
            path: path.into(),
            output: rendered_input(&chart.join(path), output.to_vec()),
        }
    }
}

/// Cuts the output where its template changes. Joined again, the pieces are the output.
pub fn split_by_template(chart: &Path, output: &[u8]) -> Vec<Template> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut template = String::new();
    for offset in memchr::memmem::find_iter(output, SOURCE_MARK) {
        let Some(next_template) = template_at(output, offset) else {
            continue;
        };
        if next_template == template {
            continue;
        }
        if start < offset {
            pieces.push(Template::new(chart, &template, &output[start..offset]));
        }
        start = offset;
        template = next_template;
    }
    if start < output.len() {
        pieces.push(Template::new(chart, &template, &output[start..]));
    }
    pieces
}

/// The template that a mark names, from the chart's directory.
fn template_at(output: &[u8], offset: usize) -> Option<String> {
    let starts_line = offset == 0 || output[offset - 1] == b'\n';
    if !starts_line {
        return None;
    }
    let rest = &output[offset + SOURCE_MARK.len()..];
    let line = String::from_utf8_lossy(rest.split(|&byte| byte == b'\n').next()?);
    // Helm puts the chart's name first, which need not be its directory's.
    let (_chart_name, template) = line.split_once('/')?;
    Some(template.to_owned())
}

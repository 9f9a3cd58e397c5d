//! Argo CD's rule for a `.json` file of a plain directory: it holds exactly one value.

use std::sync::Arc;

use crate::finding::{Code, Finding, Span, Text};
use crate::yaml::json_values;

#[derive(Debug, thiserror::Error)]
enum JsonFileError {
    #[error("{0}")]
    Syntax(serde_json::Error),
    #[error("the file is empty")]
    Empty,
    #[error("the file holds more than one object")]
    SecondValue { offset: usize },
}

impl JsonFileError {
    fn offset(&self, body: &str) -> usize {
        match self {
            Self::Syntax(error) => {
                // serde_json counts lines and columns from 1.
                let lines = body.split_inclusive('\n');
                let lines_before = lines.take(error.line().saturating_sub(1));
                let line_start: usize = lines_before.map(str::len).sum();
                line_start + error.column().saturating_sub(1)
            }
            Self::Empty => 0,
            Self::SecondValue { offset } => *offset,
        }
    }
}

/// The finding for a file that breaks the rule.
pub fn json_file_error(text: &Arc<Text>) -> Option<Finding> {
    let error = check_single_value(&text.body).err()?;
    let help =
        "Argo CD takes exactly one object from a .json file; mend it, or set `directory.exclude`";
    let finding = Finding::error(Code::Syntax, format!("invalid JSON: {error}"))
        .at(Span::point(text, error.offset(&text.body)))
        .help(help);
    Some(finding)
}

fn check_single_value(body: &str) -> Result<(), JsonFileError> {
    let json = json_values(body);
    if let Some(error) = json.error {
        return Err(JsonFileError::Syntax(error));
    }
    match json.values.as_slice() {
        [] => Err(JsonFileError::Empty),
        [_] => Ok(()),
        [_, second, ..] => Err(JsonFileError::SecondValue {
            offset: second.start,
        }),
    }
}

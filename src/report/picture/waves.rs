//! One app's own picture, for a page of many apps.

use std::sync::Arc;

use serde::Serialize;

use super::details::Details;
use super::model::Picture;
use super::svg;
use crate::app::Outcome;
use crate::source::SourceMap;

/// One app's picture. It keeps nothing of the outcome, and is cheap to clone. A page holds equal
/// ones once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Waves {
    json: Arc<str>,
}

#[derive(Serialize)]
struct Drawing {
    svg: String,
    details: Details,
}

impl Waves {
    /// With `sources`, each declaration is shown with its file and line.
    pub fn of(outcome: &Outcome, sources: Option<&SourceMap>) -> Self {
        let picture = Picture::of(outcome, &[]);
        let drawing = Drawing {
            svg: svg::write(&picture),
            details: Details::of_objects(outcome, sources, &picture),
        };
        let json = serde_json::to_string(&drawing).expect("it has only text, numbers and lists");
        Self { json: json.into() }
    }

    pub(super) fn json(&self) -> &str {
        &self.json
    }
}

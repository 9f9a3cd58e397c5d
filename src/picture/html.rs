//! One page that needs nothing else: a graph, a script that shows it, and the SVG of each app's
//! objects.

use std::sync::Arc;

use serde::Serialize;

use super::details::Details;
use super::shapes::Picture;
use super::{scripts, svg};
use crate::render::SourceMap;
use crate::waves::Outcome;

const TEMPLATE: &str = include_str!("page/page.html");

/// `picture` is the SVG of a graph of objects, or empty. `details` refers to `waves` by their indices.
pub fn write(title: &str, picture: &str, details: &Details, waves: &[&Waves]) -> String {
    let json = serde_json::to_string(details).expect("it has only text, numbers and lists");
    let mut data = data_block("details", &json);
    for (index, waves) in waves.iter().enumerate() {
        data += &data_block(&format!("waves-{index}"), waves.json());
    }

    // Fill the template in one pass, so that no name of the user's is taken for a placeholder.
    let mut out = String::new();
    for (index, part) in TEMPLATE.split('%').enumerate() {
        match (index % 2, part) {
            (1, "title") => out += &svg::escape(title),
            (1, "style") => out += &format!("<style>\n{}</style>", scripts::page_style()),
            (1, "picture") => out += picture.trim_end(),
            (1, "data") => out += data.trim_end(),
            (1, "script") => {
                out += &format!(
                    "<script type=\"module\">\n{}</script>",
                    scripts::page_script()
                )
            }
            _ => out += part,
        }
    }
    out
}

/// Only `</` and `<!` mean anything to HTML in a script, and JSON has them only in strings.
fn data_block(id: &str, json: &str) -> String {
    let json = json.replace("</", "<\\/").replace("<!", "\\u003c!");
    format!("<script id=\"{id}\" type=\"application/json\">{json}</script>\n")
}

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

//! One page that needs nothing else: the SVG, its details, a script that shows them, and for many
//! apps the picture of each.

use std::sync::Arc;

use serde::Serialize;

use super::details::Details;
use super::shapes::Picture;
use super::svg;
use crate::render::SourceMap;
use crate::waves::Outcome;

const TEMPLATE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
/// The page's scripts. Each imports only from those before it.
const SCRIPTS: [&str; 4] = [
    include_str!("page/graph.js"),
    include_str!("page/canvas.js"),
    include_str!("page/panel.js"),
    include_str!("page/page.js"),
];

/// `details` refers to `waves` by their indices.
pub fn write(title: &str, picture: &Picture, details: &Details, waves: &[&Waves]) -> String {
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
            (1, "style") => out += &format!("<style>\n{STYLE}</style>"),
            (1, "picture") => out += svg::write(picture).trim_end(),
            (1, "data") => out += data.trim_end(),
            (1, "script") => out += &format!("<script type=\"module\">\n{}</script>", script()),
            _ => out += part,
        }
    }
    out
}

/// The modules as one, in which nothing needs importing.
fn script() -> String {
    let lines = SCRIPTS.iter().flat_map(|text| text.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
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

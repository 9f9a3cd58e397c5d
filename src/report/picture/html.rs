//! One page that needs nothing else: the SVG, and a script that searches it and follows its arrows.

use super::model::Picture;
use super::svg;

const TEMPLATE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
const SCRIPT: &str = include_str!("page/page.js");

pub fn write(picture: &Picture) -> String {
    let style = format!("<style>\n{STYLE}</style>");
    let script = format!("<script type=\"module\">\n{SCRIPT}</script>");
    // The picture goes in last, so that no name in it is taken for a place to fill.
    TEMPLATE
        .replacen("<!-- style -->", &style, 1)
        .replacen("<!-- script -->", &script, 1)
        .replacen("<!-- picture -->", svg::write(picture).trim_end(), 1)
}

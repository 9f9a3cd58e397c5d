//! One page that needs nothing else: the SVG, and a script that searches it and follows its arrows.

use super::{Picture, svg};

pub fn write(picture: &Picture) -> String {
    // The picture goes in last, so that no name in it is taken for a place to fill.
    include_str!("page/page.html")
        .replacen(
            "<!-- style -->",
            concat!("<style>\n", include_str!("page/page.css"), "</style>"),
            1,
        )
        .replacen(
            "<!-- script -->",
            concat!(
                "<script type=\"module\">\n",
                include_str!("page/page.js"),
                "</script>"
            ),
            1,
        )
        .replacen("<!-- picture -->", svg::write(picture).trim_end(), 1)
}

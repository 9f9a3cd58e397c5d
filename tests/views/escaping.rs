//! Users' text stays text in every format. `browser/panel.rs` has the same for the page.

use serde_json::Value;

use crate::common::*;
use crate::picture::Picture;
use crate::support::objects::*;
use crate::support::*;

/// Short enough to be drawn whole.
pub const ODD: &str = r#"<b>"x"|`y`\N&lt;'@z]]>*$#1;"#;

/// The odd text is in a name, and by way of a reference in a reason.
pub fn odd_app() -> Vec<Value> {
    let odd = object("Job/odd").with("metadata.name", ODD);
    vec![
        odd,
        object("Job/a"),
        object("Job/b").needs("a").dag("same-wave-as", ODD),
        object("Job/c").needs(ODD),
    ]
}

fn texts(svg: &str) -> Vec<String> {
    let options = roxmltree::ParsingOptions {
        allow_dtd: true,
        ..Default::default()
    };
    let document = roxmltree::Document::parse_with_options(svg, options).unwrap();
    assert!(document.descendants().all(|node| !node.has_tag_name("b")));
    document
        .descendants()
        .filter(|node| node.is_text())
        .filter_map(|node| node.text())
        .map(str::to_owned)
        .collect()
}

#[test]
fn svg_and_dot() {
    let svg = view(&["graph", "-o", "svg"], &odd_app()).ok().stdout;
    assert!(Picture::read(&svg).shapes_with("").contains(&ODD));
    assert!(texts(&svg).contains(&format!("after, because of “depends-on: {ODD}”")));
    assert!(
        texts(&graphviz(&view(&["graph"], &odd_app()).ok().stdout, "svg"))
            .contains(&ODD.to_owned())
    );
}

#[test]
fn mermaid() {
    let mermaid = view(&["graph", "-o", "mermaid"], &odd_app()).ok().stdout;
    let entities =
        "#60;b#62;#34;x#34;#124;#96;y#96;#92;N#38;lt#59;#39;#64;z#93;#93;#62;#42;#36;#35;1#59;";
    assert!(
        mermaid.contains(&format!("(\"{entities}<br>Job")),
        "{mermaid}"
    );
}

#[test]
fn markdown() {
    let markdown = view(&["plan", "-o", "markdown"], &odd_app()).ok().stdout;
    assert!(
        markdown.contains("<code>Job/&#60;b&#62;\"x\"&#124;&#96;y&#96;&#92;N&#38;lt;"),
        "{markdown}"
    );
    assert!(
        markdown.contains("| after Job/&#60;b&#62;\"x\"&#124;&#96;y&#96;"),
        "{markdown}"
    );
    let links = [
        object("Job/a").with("metadata.name", "www.example.com"),
        object("Job/b").needs("www.*"),
    ];
    assert!(
        view(&["plan", "-o", "markdown"], &links)
            .ok()
            .stdout
            .contains("after Job/www&#8288;.example.com")
    );
    for line in markdown.lines().filter(|line| line.starts_with('|')) {
        assert_eq!(line.matches('|').count(), 4, "{line}");
        let outside_code: String = line.split('`').step_by(2).collect();
        assert!(
            !outside_code
                .replace("<code>", "")
                .replace("</code>", "")
                .contains(['<', '@']),
            "{line}"
        );
    }
}

#[test]
fn json() {
    let plan = json_of(&view(&["plan", "-o", "json"], &odd_app()).ok());
    assert_eq!(each(&plan["waves"][1]["objects"], "name"), [ODD, "b"]);
}

#[test]
fn control_characters_forge_no_line_and_move_no_cursor() {
    let name = "x\n::error::forged\r\u{1b}[2J\u{ffff}";
    let objects = [
        object("Job/x")
            .with("metadata.name", name)
            .dag("id", "x")
            .needs("gone"),
        object("Job/y").needs("x"),
    ];
    let formats = [
        "plan",
        "plan -o markdown",
        "explain y",
        "check",
        "check -o github",
        "graph",
        "graph -o mermaid",
    ];
    for args in formats.into_iter().chain(["graph -o svg"]) {
        let args: Vec<&str> = args.split(' ').chain(["--missing-refs", "warn"]).collect();
        let printed = view(&args, &objects).ok().stdout;
        assert!(
            printed.contains("forged")
                && !printed.contains("\n::error")
                && !printed.contains(['\r', '\u{1b}']),
            "{printed}"
        );
        if args.contains(&"svg") {
            assert_eq!(Picture::read(&printed).shapes.len(), 2);
        }
    }
}

#[test]
fn github_properties() {
    let tree = Tree::new(&[("a,b::c%0A.yaml", &stream(&[object("Job/a").needs("50%0A")]))]);
    let printed = tree.run(&["check", "-o", "github"]).stdout;
    assert!(
        printed.contains(",file=a%2Cb%3A%3Ac%250A.yaml,line=5::Job/a depends on `50%250A`"),
        "{printed}"
    );
}

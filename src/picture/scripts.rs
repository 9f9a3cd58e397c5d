//! The JavaScript of the page and of the extension, each joined into one script.
//!
//! In each list a module imports only from those before it. The joined modules share one scope, so
//! no two may have a name in common.

/// Lays out and draws apps, for the page and the extension alike.
const DRAWING: [&str; 4] = [
    include_str!("drawing/common.js"),
    include_str!("drawing/layout.js"),
    include_str!("drawing/diagram.js"),
    include_str!("drawing/sides.js"),
];
const DRAWING_STYLE: &str = include_str!("drawing/diagram.css");

const PAGE: [&str; 11] = [
    include_str!("page/graph.js"),
    include_str!("page/lists.js"),
    include_str!("page/panel.js"),
    include_str!("page/app-panel.js"),
    include_str!("page/address.js"),
    include_str!("page/viewport.js"),
    include_str!("page/canvas.js"),
    include_str!("page/objects-view.js"),
    include_str!("page/app-diagrams.js"),
    include_str!("page/apps-view.js"),
    include_str!("page/page.js"),
];
const PAGE_STYLE: &str = include_str!("page/page.css");

const EXTENSION: [&str; 7] = [
    include_str!("extension/applications.js"),
    include_str!("extension/order.js"),
    include_str!("extension/waves.js"),
    include_str!("extension/links.js"),
    include_str!("extension/status-bar.js"),
    include_str!("extension/view.js"),
    include_str!("extension/extension.js"),
];
const EXTENSION_STYLE: &str = include_str!("extension/extension.css");

pub fn page_script() -> String {
    join(&PAGE)
}

pub fn page_style() -> String {
    [DRAWING_STYLE, PAGE_STYLE].concat()
}

/// Argo CD joins all extensions into one classic script, so this one keeps its names in a function.
pub fn ui_extension() -> String {
    let style = serde_json::Value::from([DRAWING_STYLE, EXTENSION_STYLE].concat());
    format!(
        "// argocd-dag {}, for Argo CD's UI.\n(() => {{\n\"use strict\";\n{}register({style});\n}})();\n",
        env!("CARGO_PKG_VERSION"),
        join(&EXTENSION),
    )
}

fn join(modules: &[&str]) -> String {
    let modules = DRAWING.iter().chain(modules);
    let lines = modules.flat_map(|text| text.split_inclusive('\n'));
    lines
        .filter(|line| !line.starts_with("import "))
        .map(|line| line.strip_prefix("export ").unwrap_or(line))
        .collect()
}

//! The parts of `--help` that all commands share.

pub const PROGRAM: &str = "argocd-dag";

/// The end of a command's help. Each example is its arguments, and a comment that may be empty.
pub fn examples(examples: &[(&str, &str)]) -> String {
    let width = examples
        .iter()
        .map(|(call, _)| call.len())
        .max()
        .unwrap_or(0);
    let heading = *clap::builder::Styles::default().get_header();
    let mut text = format!(
        "`{PROGRAM} docs` lists the pages of the manual, and `{PROGRAM} docs diagnostics` explains \
         each error.\n\n{heading}Examples:{heading:#}"
    );
    for (call, comment) in examples {
        if comment.is_empty() {
            text += &format!("\n  {PROGRAM} {call}");
        } else {
            text += &format!("\n  {PROGRAM} {call:width$}  # {comment}");
        }
    }
    text
}

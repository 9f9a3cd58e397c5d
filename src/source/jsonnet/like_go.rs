//! Mends the standard library where it would give other manifests than go-jsonnet, which Argo CD
//! uses.

use serde_json::Value as Json;

use crate::yaml;

/// Goes before each file, on its first line. The library has no other way to change `std`.
pub const PRELUDE: &str = "local __std = std; local std = __std + import '<like go>'; ";

/// What the prelude imports.
pub const NAME: &str = "<like go>";
pub const OVERRIDES: &str = "{
  base64(input):: std.base64(if std.isString(input) then std.encodeUTF8(input) else input),
  base64Decode(str):: std.decodeUTF8(std.base64DecodeBytes(str)),
  id(x):: x,
  parseYaml(str):: std.parseJson(std.native('<like go>')(str)),
}";

/// YAML 1.1, where `0644` is octal and `<<` merges. With any `---` it is a list, in which empty
/// documents count.
pub fn parse_yaml(text: &str) -> Option<Json> {
    // With a line break before it, a `---` on the first line is found like any other.
    let padded = format!("\n{text}");
    let pieces: Vec<&str> = padded.split("\n---").collect();
    if pieces.len() == 1 {
        return parse_document(text);
    }
    let mut documents = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        if index == 0 && text.starts_with("---") {
            continue;
        }
        let mut document = piece.to_string();
        // Each piece but the last lost its line break to the split.
        if index + 1 < pieces.len() {
            document.push('\n');
        }
        documents.push(parse_document(&document)?);
    }
    Some(Json::Array(documents))
}

fn parse_document(text: &str) -> Option<Json> {
    let documents = yaml::read_whole(String::new(), text.into()).ok()?;
    match documents.first() {
        Some(document) => Some(document.root().to_json()),
        None => Some(Json::Null),
    }
}

//! Mends the standard library where it would give other manifests than go-jsonnet, which Argo CD uses.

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

/// YAML 1.1, where `0644` is octal and `<<` merges. With any `---` it is a list, in which empty documents count.
pub fn parse_yaml(text: &str) -> Option<Json> {
    let one = |text: &str| {
        let documents = yaml::read_whole(String::new(), text.into()).ok()?;
        Some(
            documents
                .first()
                .map_or(Json::Null, |document| document.root().to_json()),
        )
    };
    let lines = format!("\n{text}");
    let pieces: Vec<&str> = lines.split("\n---").collect();
    if pieces.len() == 1 {
        return one(text);
    }
    // Each piece but the last lost its line break to the split.
    let ended = pieces
        .iter()
        .enumerate()
        .map(|(at, &piece)| [piece, if at + 1 < pieces.len() { "\n" } else { "" }].concat());
    ended
        .skip(usize::from(text.starts_with("---")))
        .map(|piece| one(&piece))
        .collect()
}

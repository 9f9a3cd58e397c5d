//! JSON, YAML, base64 and hashes.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use gotmpl::Value;
use serde_json::Value as Json;
use sha2::Digest;

use super::call::{Call, Function, fixed, wrong_type};
use super::yaml;
use crate::sets::fault::{Fault, Outcome};
use crate::sets::read;
use crate::sets::values::{Entries, from_json, to_json};

pub const FUNCTIONS: &[Function] = &[
    fixed("toJson", 1, |call| {
        Ok(escape_html(&to_json(&call.values[0]).to_string()))
    }),
    fixed("toPrettyJson", 1, |call| {
        Ok(escape_html(&format!("{:#}", to_json(&call.values[0]))))
    }),
    fixed("toRawJson", 1, |call| {
        Ok(to_json(&call.values[0]).to_string().into())
    }),
    fixed("fromJson", 1, |call| {
        let json = serde_json::from_str(call.text(0)?).unwrap_or(Json::Null);
        Ok(from_json(&json))
    }),
    fixed("mustFromJson", 1, |call| {
        match serde_json::from_str(call.text(0)?) {
            Ok(json) => Ok(from_json(&json)),
            Err(error) => Err(Fault::refused(error.to_string())),
        }
    }),
    fixed("toYaml", 1, |call| {
        Ok(yaml::write(&to_json(&call.values[0])).into())
    }),
    fixed("fromYaml", 1, |call| match read_yaml(call)? {
        Value::Nil => Ok(Entries::new().into()),
        map @ Value::Map(_) => Ok(map),
        other => Err(wrong_type("a mapping", &other)),
    }),
    fixed("fromYamlArray", 1, |call| match read_yaml(call)? {
        Value::Nil => Ok(Vec::new().into()),
        list @ Value::List(_) => Ok(list),
        other => Err(wrong_type("a list", &other)),
    }),
    fixed("b64enc", 1, |call| {
        Ok(BASE64_STANDARD.encode(call.text(0)?).into())
    }),
    fixed("b64dec", 1, |call| {
        let bytes = BASE64_STANDARD.decode(call.text(0)?.replace(['\r', '\n'], ""));
        // Sprig gives the words of Go's error as the result.
        let text = bytes.ok().and_then(|bytes| String::from_utf8(bytes).ok());
        text.map(Value::from)
            .ok_or_else(|| Fault::unevaluated("its argument is not text in base64"))
    }),
    fixed("sha1sum", 1, |call| {
        Ok(hex(&sha1::Sha1::digest(call.text(0)?)))
    }),
    fixed("sha256sum", 1, |call| {
        Ok(hex(&sha2::Sha256::digest(call.text(0)?)))
    }),
    fixed("sha512sum", 1, |call| {
        Ok(hex(&sha2::Sha512::digest(call.text(0)?)))
    }),
    fixed("adler32sum", 1, |call| {
        Ok(adler2::adler32_slice(call.text(0)?.as_bytes())
            .to_string()
            .into())
    }),
];

fn read_yaml(call: &Call) -> Outcome<Value> {
    Ok(from_json(&read::first_document(call.text(0)?)?))
}

fn escape_html(json: &str) -> Value {
    let escaped = json.replace('<', r"\u003c").replace('>', r"\u003e");
    escaped.replace('&', r"\u0026").into()
}

fn hex(bytes: &[u8]) -> Value {
    let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    digits.into()
}

//! `urlParse`, by the rules of Go's `net/url`. Unlike a browser's, they keep a default port and the
//! case of a host, and take a URL without a scheme.

use std::sync::LazyLock;

use gotmpl::Value;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use regex::Regex;

use super::call::{Function, fixed, pattern};
use crate::gotemplate::budget::Fault;
use crate::gotemplate::values::Entries;

pub const FUNCTIONS: &[Function] = &[fixed("urlParse", 1, |call| {
    parse(call.text(0)?).ok_or_else(|| Fault::refused("that is not a URL"))
})];

/// What Go escapes in a user's name or password.
#[rustfmt::skip]
const IN_USER: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b'$').remove(b'&').remove(b'+')
    .remove(b',').remove(b';').remove(b'=');

static PARTS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:([A-Za-z][A-Za-z0-9+.-]*):)?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$"));
/// The user, the host with its port, and the host's name in either of its forms.
static AUTHORITY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:([\w.:~!$&'()*+,;=%@-]*)@)?((?:\[([\w:.%]+)\]|([\w.~!$&'()*+,;=-]*))(?::[0-9]*)?)$",
    )
});

fn parse(url: &str) -> Option<Value> {
    let parts = PARTS
        .captures(url)
        .filter(|_| !url.contains(|c: char| c.is_ascii_control()))?;
    let part = |number| parts.get(number).map_or("", |it| it.as_str());
    let (scheme, mut path) = (part(1), part(2));
    let (mut opaque, mut authority) = ("", "");
    if !path.starts_with('/') && !scheme.is_empty() {
        opaque = std::mem::take(&mut path);
    } else if path
        .split('/')
        .next()
        .is_some_and(|first| first.contains(':'))
    {
        return None;
    } else if let Some(rest) = path.strip_prefix("//")
        && !(scheme.is_empty() && rest.starts_with('/'))
    {
        (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    }

    let authority = AUTHORITY.captures(authority)?;
    let of_authority = |number| authority.get(number).map_or("", |it| it.as_str());
    let mut user = Vec::new();
    for text in of_authority(1).splitn(2, ':') {
        user.push(utf8_percent_encode(&decode(text)?, IN_USER).to_string());
    }
    let fields = [
        ("fragment", decode(part(4))?),
        ("host", of_authority(2).to_owned()),
        ("hostname", [of_authority(3), of_authority(4)].concat()),
        ("opaque", opaque.to_owned()),
        ("path", decode(path)?),
        ("query", part(3).to_owned()),
        ("scheme", scheme.to_lowercase()),
        ("userinfo", user.join(":")),
    ];
    Some(Entries::from(fields.map(|(key, text)| (key.into(), text.into()))).into())
}

/// `None` if a `%` is not followed by two hexadecimal digits.
fn decode(text: &str) -> Option<String> {
    let is_escape = |rest: &str| {
        rest.get(..2)
            .is_some_and(|it| it.bytes().all(|b| b.is_ascii_hexdigit()))
    };
    let is_valid = text.split('%').skip(1).all(is_escape);
    is_valid.then(|| percent_decode_str(text).decode_utf8_lossy().into_owned())
}

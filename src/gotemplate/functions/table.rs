//! Finds a function by its name.

use super::call::{Function, variadic};
use super::{cases, dicts, encoding, lists, numbers, patterns, printing, text, urls, versions};
use crate::finding::words;
use crate::gotemplate::budget::{Fault, Outcome};

const TABLES: [&[Function]; 10] = [
    cases::FUNCTIONS,
    dicts::FUNCTIONS,
    encoding::FUNCTIONS,
    lists::FUNCTIONS,
    numbers::FUNCTIONS,
    patterns::FUNCTIONS,
    printing::FUNCTIONS,
    text::FUNCTIONS,
    urls::FUNCTIONS,
    versions::FUNCTIONS,
];

/// Other names for the same function. A `must` form differs only in how it words a failure.
#[rustfmt::skip]
const ALIASES: [(&str, &str); 36] = [
    ("biggest", "max"), ("int64", "int"), ("push", "append"), ("trimall", "trimAll"),
    ("tuple", "list"), ("osBase", "base"), ("osClean", "clean"), ("osDir", "dir"),
    ("osExt", "ext"), ("osIsAbs", "isAbs"), ("mustAppend", "append"), ("mustPush", "append"),
    ("mustChunk", "chunk"), ("mustCompact", "compact"), ("mustDeepCopy", "deepCopy"),
    ("mustFirst", "first"), ("mustHas", "has"), ("mustInitial", "initial"), ("mustLast", "last"),
    ("mustMerge", "merge"), ("mustMergeOverwrite", "mergeOverwrite"), ("mustPrepend", "prepend"),
    ("mustRegexFind", "regexFind"), ("mustRegexFindAll", "regexFindAll"),
    ("mustRegexReplaceAll", "regexReplaceAll"), ("mustRegexSplit", "regexSplit"),
    ("mustRegexReplaceAllLiteral", "regexReplaceAllLiteral"), ("mustRest", "rest"),
    ("mustReverse", "reverse"), ("mustSlice", "slice"), ("mustToJson", "toJson"),
    ("mustToPrettyJson", "toPrettyJson"), ("mustToRawJson", "toRawJson"), ("mustUniq", "uniq"),
    ("mustWithout", "without"), ("typeIsLike", "typeIs"),
];

/// The rest of sprig: the clock, chance, keys, and some that sets hardly use.
#[rustfmt::skip]
const UNEVALUATED: &[&str] = &[
    "ago", "date", "date_in_zone", "date_modify", "dateInZone", "dateModify", "duration",
    "durationRound", "htmlDate", "htmlDateInZone", "must_date_modify", "mustDateModify",
    "mustToDate", "now", "toDate", "unixEpoch",
    "randAlpha", "randAlphaNum", "randAscii", "randBytes", "randInt", "randNumeric", "shuffle",
    "uuidv4",
    "bcrypt", "buildCustomCert", "decryptAES", "derivePassword", "encryptAES", "genCA",
    "genCAWithKey", "genPrivateKey", "genSelfSignedCert", "genSelfSignedCertWithKey",
    "genSignedCert", "genSignedCertWithKey", "htpasswd",
    "abbrevboth", "add1f", "addf", "b32dec", "b32enc", "divf", "hello", "initials", "maxf", "minf",
    "mulf", "round", "seq", "subf", "swapcase", "toDecimal", "untitle", "urlJoin", "wrap",
    "wrapWith",
];

pub fn find(name: &str) -> Outcome<Function> {
    let alias = ALIASES.iter().find(|(alias, _)| *alias == name);
    let name = alias.map_or(name, |(_, original)| original);
    if let Some(function) = TABLES.into_iter().flatten().find(|it| it.name == name) {
        return Ok(*function);
    }
    if let Some(name) = UNEVALUATED.iter().find(|&&known| known == name) {
        return Ok(variadic(name, 0, |_| {
            Err(Fault::unevaluated("this function is not evaluated"))
        }));
    }
    let mut message = format!("there is no function `{name}`");
    if let Some(near) = words::nearest(name, names()) {
        message += &format!("; did you mean `{near}`, or the parameter `.{name}`?");
    } else {
        message += &format!("; a parameter is written `.{name}`");
    }
    Err(Fault::refused(message))
}

/// The names of the functions that are evaluated, without aliases.
pub fn names() -> impl Iterator<Item = &'static str> {
    TABLES.into_iter().flatten().map(|function| function.name)
}

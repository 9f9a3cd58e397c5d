//! `std.manifestYamlDoc` with `quote_keys=false`. The library and go-jsonnet disagree on which keys
//! may be bare, and the library can't be told.

use rsjsonnet_lang::program::{Value, ValueKind};

const INDENT: &str = "  ";

/// Keys that are quoted in any case of their letters.
const RESERVED: [&str; 18] = [
    "-",
    "-.inf",
    "-inf",
    "-infinity",
    ".inf",
    ".nan",
    "false",
    "inf",
    "infinity",
    "n",
    "nan",
    "no",
    "null",
    "off",
    "on",
    "true",
    "y",
    "yes",
];

/// `None` if the value holds a function.
pub fn write(value: &Value, indents_lists: bool) -> Option<String> {
    let mut writer = Writer {
        out: String::new(),
        indents_lists,
    };
    writer.value(value, 0)?;
    Some(writer.out)
}

struct Writer {
    out: String,
    /// Whether a list under a key starts further right than the key.
    indents_lists: bool,
}

impl Writer {
    fn value(&mut self, value: &Value, depth: usize) -> Option<()> {
        match value.kind() {
            ValueKind::Null => self.out += "null",
            ValueKind::Bool(value) => self.out += &value.to_string(),
            ValueKind::Number(number) => self.out += &number.to_string(),
            ValueKind::String(text) => self.string(&text, depth),
            ValueKind::Array(items) if items.is_empty() => self.out += "[]",
            ValueKind::Object(fields) if fields.is_empty() => self.out += "{}",
            ValueKind::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        self.new_line(depth);
                    }
                    self.item(item, depth)?;
                }
            }
            ValueKind::Object(fields) => {
                for (index, (key, value)) in fields.iter().enumerate() {
                    if index > 0 {
                        self.new_line(depth);
                    }
                    self.field(key.value(), value, depth)?;
                }
            }
            ValueKind::Function => return None,
        }
        Some(())
    }

    fn item(&mut self, item: &Value, depth: usize) -> Option<()> {
        self.out.push('-');
        if item.to_array().is_some_and(|items| !items.is_empty()) {
            self.new_line(depth + 1);
        } else {
            self.out.push(' ');
        }
        self.value(item, depth + usize::from(!item.is_string()))
    }

    fn field(&mut self, key: &str, value: &Value, depth: usize) -> Option<()> {
        if may_be_bare(key) {
            self.out += key;
        } else {
            self.quoted(key);
        }
        self.out.push(':');
        let inner = match value.kind() {
            ValueKind::Array(items) if !items.is_empty() => depth + usize::from(self.indents_lists),
            ValueKind::Object(fields) if !fields.is_empty() => depth + 1,
            _ => {
                self.out.push(' ');
                return self.value(value, depth);
            }
        };
        self.new_line(inner);
        self.value(value, inner)
    }

    fn string(&mut self, text: &str, depth: usize) {
        let Some(lines) = text.strip_suffix('\n') else {
            return self.quoted(text);
        };
        self.out.push('|');
        for line in lines.split('\n') {
            self.new_line(depth + 1);
            self.out += line;
        }
    }

    /// As JSON, which leaves the control characters from U+007F on unescaped.
    fn quoted(&mut self, text: &str) {
        for c in serde_json::Value::from(text).to_string().chars() {
            if c.is_control() {
                self.out += &format!("\\u{:04x}", u32::from(c));
            } else {
                self.out.push(c);
            }
        }
    }

    fn new_line(&mut self, depth: usize) {
        self.out.push('\n');
        self.out += &INDENT.repeat(depth);
    }
}

fn may_be_bare(key: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-/.".contains(c);
    let is_date =
        key.matches('-').count() == 2 && key.chars().all(|c| c.is_ascii_digit() || c == '-');
    let is_reserved = key == "---" || RESERVED.iter().any(|word| word.eq_ignore_ascii_case(key));
    !key.is_empty() && key.chars().all(is_plain) && !is_reserved && !is_date && !is_number(key)
}

fn is_number(key: &str) -> bool {
    let binary = key.strip_prefix('-').unwrap_or(key).strip_prefix("0b");
    if binary.is_some_and(|digits| !digits.is_empty() && digits.chars().all(|c| "01_".contains(c)))
    {
        return true;
    }
    // Go looks for a hexadecimal number anywhere in the key.
    let is_hex_digit = |c: char| c.is_ascii_hexdigit() || c == '_';
    if key
        .match_indices("0x")
        .any(|(at, _)| key[at + 2..].starts_with(is_hex_digit))
    {
        return true;
    }
    let is_digit = |c: char| c.is_ascii_digit();
    let underscores_join_digits = key
        .match_indices('_')
        .all(|(at, _)| key[..at].ends_with(is_digit) && key[at + 1..].starts_with(is_digit));
    underscores_join_digits && key.replace('_', "").parse().is_ok_and(f64::is_finite)
}

//! A diff that `git apply` takes.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use similar::{Algorithm, DiffOp, DiffTag};

use crate::migrate::FileChange;
use crate::view::text::{CYAN, GREEN, NORMAL, RED, STRONG, paint};

/// The lines of context to try. `git apply` needs one.
const CONTEXTS: [usize; 3] = [3, 2, 1];

/// The diff of all the changes, with files named from `base`. It has the files' own bytes, and no
/// styles.
pub fn write(changes: &[FileChange], base: &Path) -> String {
    let mut out = String::new();
    for change in changes {
        let path = change.path.strip_prefix(base).unwrap_or(&change.path);
        let [old_name, new_name] = ["a", "b"].map(|side| quoted_path(side, path));
        let Some(hunks) = hunks(change) else {
            out += &format!("{new_name} changes too. Its diff would show a Secret's value.\n");
            continue;
        };
        out += &format!("diff --git {old_name} {new_name}\n");
        // A tab ends a name with a space in it.
        let end = if new_name.contains(' ') { "\t" } else { "" };
        match change.old {
            Some(_) => out += &format!("--- {old_name}{end}\n"),
            None => out += "new file mode 100644\n--- /dev/null\n",
        }
        out += &format!("+++ {new_name}{end}\n{hunks}");
    }
    out
}

/// The diff in colour for a terminal, where control characters must be spelt out.
pub fn styled(diff: &str) -> String {
    let mut out = String::new();
    for line in diff.lines() {
        let is_header = ["diff ", "--- ", "+++ "]
            .iter()
            .any(|it| line.starts_with(it));
        let style = match line.chars().next() {
            _ if is_header => STRONG,
            Some('+') => GREEN,
            Some('-') => RED,
            Some('@') => CYAN,
            _ => NORMAL,
        };
        out += &paint(style, &line.replace('\t', " "));
        out.push('\n');
    }
    out
}

/// `None` if even the least context would show a Secret's value.
fn hunks(change: &FileChange) -> Option<String> {
    // Git ends a line at an LF alone.
    let [old, new]: [Vec<&str>; 2] = [change.old.as_deref().unwrap_or_default(), &change.new]
        .map(|text| text.split_inclusive('\n').collect());
    let operations = similar::capture_diff_slices(Algorithm::Patience, &old, &new);
    let [old_secrets, new_secrets] = change.secret_lines();
    let shows = |secrets: &BTreeSet<usize>, lines| secrets.range(lines).next().is_some();
    let is_safe = |operation: &DiffOp| {
        !shows(&old_secrets, operation.old_range()) && !shows(&new_secrets, operation.new_range())
    };
    let groups = CONTEXTS
        .into_iter()
        .map(|context| similar::group_diff_ops(operations.clone(), context))
        .find(|groups| groups.iter().flatten().all(is_safe))?;

    let mut out = String::new();
    // The lines that earlier hunks have added, less those that they have removed.
    let mut shift = 0;
    for group in groups {
        let (mut old_count, mut new_count) = (0, 0);
        let mut lines = String::new();
        for operation in &group {
            let (tag, old_lines, new_lines) = operation.as_tag_tuple();
            old_count += old_lines.len();
            new_count += new_lines.len();
            if tag == DiffTag::Equal {
                push_lines(&mut lines, ' ', &old[old_lines]);
            } else {
                push_lines(&mut lines, '-', &old[old_lines]);
                push_lines(&mut lines, '+', &new[new_lines]);
            }
        }
        let old_start = group[0].old_range().start;
        let new_start = old_start.saturating_add_signed(shift);
        shift += new_count.cast_signed() - old_count.cast_signed();
        let old_range = hunk_range(old_start..old_start + old_count);
        let new_range = hunk_range(new_start..new_start + new_count);
        out += &format!("@@ -{old_range} +{new_range} @@\n{lines}");
    }
    Some(out)
}

fn push_lines(out: &mut String, sign: char, lines: &[&str]) {
    for line in lines {
        out.push(sign);
        out.push_str(line);
        if !line.ends_with('\n') {
            out.push_str("\n\\ No newline at end of file\n");
        }
    }
}

fn hunk_range(lines: Range<usize>) -> String {
    let first = lines.start + usize::from(!lines.is_empty());
    format!("{first},{}", lines.len())
}

/// A path for a diff's header. It is in quotes, with octal escapes, if it has a byte that Git would
/// misread.
fn quoted_path(side: &str, path: &Path) -> String {
    let mut bytes = side.as_bytes().to_vec();
    for name in path.iter().filter(|name| *name != "/") {
        bytes.push(b'/');
        bytes.extend(name.as_encoded_bytes());
    }
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') && !b"\"\\".contains(byte);
    let mut text = String::new();
    for byte in &bytes {
        if is_plain(byte) {
            text.push(char::from(*byte));
        } else {
            text += &format!("\\{byte:03o}");
        }
    }
    if bytes.iter().all(is_plain) {
        return text;
    }
    format!("\"{text}\"")
}

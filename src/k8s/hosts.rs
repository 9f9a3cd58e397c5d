//! Finds the host names of Services in free text: a command line, a variable, a config file.

/// A Service, as a host name gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Host<'a> {
    pub service: &'a str,
    /// `None` for the namespace of whoever looks it up.
    pub namespace: Option<&'a str>,
}

/// How keys end whose value is a host: `DB_HOST`, `--server`, `brokers`.
const HOST_KEYS: [&str; 12] = [
    "host", "hosts", "hostname", "server", "servers", "addr", "address", "url", "uri", "endpoint",
    "broker", "brokers",
];
/// Commands and flags that a host follows.
const HOST_COMMANDS: [&str; 9] = [
    "-h", "-z", "-zv", "-vz", "nslookup", "dig", "ping", "curl", "wget",
];

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_')
}

/// The hosts in a text. A word counts only where it stands as a host does, since `postgres` is also
/// a user and a program.
pub fn find(text: &str) -> Vec<Host<'_>> {
    find_under_key("", text)
}

/// The hosts in the value of a key, whose name may show that the value is one.
pub fn find_under_key<'a>(key: &str, text: &'a str) -> Vec<Host<'a>> {
    let bytes = text.as_bytes();
    let mut hosts = Vec::new();
    let (mut previous, mut gap_start) = (key, 0);
    while let Some(gap_length) = bytes[gap_start..].iter().position(|&byte| is_word(byte)) {
        let start = gap_start + gap_length;
        let length = bytes[start..]
            .iter()
            .take_while(|&&byte| is_word(byte))
            .count();
        let word = &text[start..start + length];
        if let Some(host) = qualified(word) {
            hosts.push(host);
        } else if stands_as_host(previous, &text[gap_start..start], &bytes[start + length..]) {
            hosts.extend(short(word));
        }
        (previous, gap_start) = (word, start + length);
    }
    hosts.sort_unstable();
    hosts.dedup();
    hosts
}

/// `db.shop.svc`, with a pod's name before it or the cluster's domain after it.
fn qualified(word: &str) -> Option<Host<'_>> {
    let (before, after) = word.split_once(".svc")?;
    if !after.is_empty() && !after.starts_with('.') {
        return None;
    }
    let mut labels = before.rsplit('.');
    let namespace = labels.next();
    Some(Host {
        service: labels.next()?,
        namespace,
    })
}

/// `db` or `db.shop`, each perhaps with the name of a StatefulSet's pod before it.
fn short(word: &str) -> Option<Host<'_>> {
    if !word.starts_with(|c: char| c.is_ascii_lowercase()) {
        return None;
    }
    let mut labels: Vec<&str> = word.trim_end_matches('.').split('.').collect();
    let is_pod = labels[0]
        .rsplit_once('-')
        .is_some_and(|(_, end)| end.parse::<u32>().is_ok());
    if is_pod && labels.len() > 1 {
        labels.remove(0);
    }
    match labels[..] {
        [service] => Some(Host {
            service,
            namespace: None,
        }),
        [service, namespace] => Some(Host {
            service,
            namespace: Some(namespace),
        }),
        _ => None,
    }
}

fn stands_as_host(previous: &str, gap: &str, rest: &[u8]) -> bool {
    // Neither the scheme of a URL nor its user is the host.
    let mut authority = rest
        .iter()
        .take(256)
        .take_while(|&&byte| byte != b'/' && !byte.is_ascii_whitespace());
    if rest.starts_with(b"://") || (gap.ends_with("//") && authority.any(|&byte| byte == b'@')) {
        return false;
    }
    let has_port = matches!(rest, [b':', next, ..] if next.is_ascii_digit() || *next == b'$');
    if has_port || gap.ends_with("//") || gap.ends_with('@') {
        return true;
    }
    let ends_with = |key: &&str| {
        let end = previous
            .len()
            .checked_sub(key.len())
            .and_then(|start| previous.get(start..));
        end.is_some_and(|end| end.eq_ignore_ascii_case(key))
    };
    let is_its_value = gap.bytes().all(|byte| b" =:\"'\\".contains(&byte));
    is_its_value && (HOST_COMMANDS.contains(&previous) || HOST_KEYS.iter().any(ends_with))
}

#[cfg(test)]
mod tests {
    fn found(text: &str) -> String {
        let hosts = super::find(text).into_iter();
        let names = hosts.map(|host| format!("{}/{}", host.namespace.unwrap_or("."), host.service));
        names.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_host_is_found_where_it_stands_as_one() {
        let cases = [
            (
                "URL=postgres://u:p@db.shop.svc.cluster.local:5432/app",
                "shop/db",
            ),
            ("curl --fail http://graph/drain", "./graph"),
            ("pg_isready -h db -U postgres", "./db"),
            (
                "until nc -z cache.infra 6379; do sleep 1; done",
                "infra/cache",
            ),
            ("BROKERS=kafka-0.kafka:9092,kafka-1.kafka:9092", "./kafka"),
            ("DB_HOST=db", "./db"),
            ("{\"host\": \"db\"}", "./db"),
            ("http://db.$(NAMESPACE).svc", "./db"),
            ("POSTGRES_USER=postgres", ""),
            ("postgres -c max_connections=200 é", ""),
            ("https://www.example.co.uk/db", ""),
            ("host:\n  db: x", ""),
        ];
        for (text, hosts) in cases {
            assert_eq!(found(text), hosts, "{text}");
        }
    }
}

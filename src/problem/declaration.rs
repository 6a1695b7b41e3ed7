//! What a library's test says of itself in a comment, as oj-verify and competitive-verifier ask.

use std::path::Path;

use crate::compare::Tolerance;
use crate::problem::Data;

/// Such a line comes first, or after the includes.
const BYTES_READ: usize = 64 << 10;
const MARKS: [&str; 4] =
    ["verification-helper:", "verify-helper:", "competitive-verifier:", "#define"];

pub struct Declaration {
    pub address: String,
    pub tolerance: Option<Tolerance>,
}

impl Declaration {
    /// `None` if the source names no problem by its address.
    pub fn in_source(path: &Path) -> Option<Self> {
        let start = path.is_file().then(|| Data::File { path, binary: false }.start(BYTES_READ))?;
        Self::in_text(&String::from_utf8_lossy(&start))
    }

    fn in_text(text: &str) -> Option<Self> {
        let text = text.replace("\\\n", " ");
        let value_of = |key: &str| {
            text.lines().find_map(|line| {
                let (before, rest) = MARKS.iter().find_map(|mark| line.split_once(mark))?;
                // A macro that is commented out names the problem of an earlier day.
                let is_live = !line.contains("#define") || before.trim().is_empty();
                let mut words = rest.split_whitespace();
                (is_live && words.next()? == key)
                    .then(|| words.next())?
                    .map(|it| it.trim_matches('"'))
            })
        };
        let address = value_of("PROBLEM").filter(|it| it.contains("://"))?.to_owned();
        Some(Self { address, tolerance: value_of("ERROR").and_then(|it| it.parse().ok()) })
    }

    /// The parts of its address, from the last. Aizu's older pages have the name after `?id=`.
    pub fn names(&self) -> Vec<&str> {
        let address = self.address.split('#').next().unwrap_or_default();
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        let id = query.split('&').find_map(|it| it.strip_prefix("id="));
        id.into_iter().chain(path.rsplit('/').filter(|it| !it.is_empty())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_write_it_gives_the_name() {
        let name = |text| Some(Declaration::in_text(text)?.names()[0].to_owned());
        for text in [
            "#define PROBLEM \"https://a.example/problem/sum\"",
            "// #define PROBLEM \"https://a.example/old\"\n#define PROBLEM \\\n  \"https://a.example/sum/\"",
            "# verification-helper: PROBLEM https://a.example/tasks/sum?lang=en#input",
            "/* competitive-verifier: PROBLEM http://a.example/description.jsp?id=sum&lang=jp */",
        ] {
            assert_eq!(name(text).as_deref(), Some("sum"), "{text}");
        }
        assert_eq!(name("#define PROBLEM \"sum\""), None);
    }
}

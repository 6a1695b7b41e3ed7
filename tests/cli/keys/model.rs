//! A problem that is made of features, and a class whose rights and wrongs are known.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use toml::{Table, Value};

use super::features::Feature;
use crate::common::Workspace;

/// No first test holds it, and only the student `rare` fails on it.
pub const RARE_INPUT: u32 = 777;
const FIRST_TESTS: [(&str, u32); 3] = [("sample1", 4), ("2", 9), ("3", 21)];

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Shell,
    C,
    Python,
    Java,
}

impl Language {
    fn file(self) -> &'static str {
        match self {
            Self::Shell => "twice.sh",
            Self::C => "twice.c",
            Self::Python => "twice.py",
            Self::Java => "Twice.java",
        }
    }

    /// `«name:text»` is a part, with the text that it has unless a feature gives another.
    fn template(self) -> &'static str {
        match self {
            Self::Shell => {
                "«open:»\n«read:read n»\n«check:»\n«before:»\n«double:r=$((n * 2))»\n\
                 r=$((r + («slip:0»)))\n«options:»\n«print:echo $r»\n«after:»\n"
            }
            Self::C => {
                "#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\nint «main:main»(void) {\n\
                 long n, r;\nif (scanf(\"%ld\", &n) != 1) return 1;\n«check:»\n«before:»\n\
                 «double:r = n * 2;»\n«seed:»\nprintf(\"%ld\\n\", r + («slip:0»));\nreturn 0;\n}\n"
            }
            Self::Python => {
                "def double(n):\n    «before:»\n    «double:r = n * 2»\n    return r + («slip:0»)\n\
                 if __name__ == '__main__':\n    print(double(int(input())))\n"
            }
            Self::Java => {
                "public class Twice {\nstatic int of(int n) { «before:» return n * 2 + («slip:false» ? 1 : 0); }\n\
                 public static void main(String[] words) {\n\
                 System.out.println(of(new java.util.Scanner(System.in).nextInt())); } }\n"
            }
        }
    }
}

pub struct Problem {
    language: Language,
    pub features: Vec<&'static Feature>,
}

/// Few problems that between them have each of `wanted`, filled up with any of `others` that fit.
pub fn draw(seed: u8, wanted: &[&'static Feature], others: &[&'static Feature]) -> Vec<Problem> {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let mut shuffled = |features: &[&'static Feature]| {
        let mut features = features.to_vec();
        features.sort_by_cached_key(|_| random.next_u32());
        features
    };
    let (mut left, mut problems) = (shuffled(wanted), Vec::new());
    left.sort_by_key(|it| it.languages.len());
    while let Some(first) = left.first() {
        let mut problem = Problem { language: first.languages[0], features: Vec::new() };
        left.retain(|it| !problem.take(it));
        for feature in shuffled(others).into_iter().take(others.len() / 3) {
            problem.take(feature);
        }
        problems.push(problem);
    }
    problems
}

impl Problem {
    fn take(&mut self, new: &'static Feature) -> bool {
        let clashes = |old: &&Feature| {
            old.settings == new.settings
                || old
                    .claims
                    .split_whitespace()
                    .any(|it| new.claims.split(' ').any(|own| own == it))
        };
        let fits = new.languages.contains(&self.language) && !self.features.iter().any(clashes);
        self.features.extend(fits.then_some(new));
        fits
    }

    pub fn settings(&self) -> Table {
        let mut all = Table::new();
        for feature in &self.features {
            let own = feature.settings.replace("MODEL", &self.solution("model"));
            let own = own.replace("WRONG", &self.solution("wrong"));
            for (key, value) in own.parse::<Table>().unwrap() {
                match (all.get_mut(&key), value) {
                    (Some(Value::Array(list)), Value::Array(more)) => list.extend(more),
                    (_, value) => _ = all.insert(key, value),
                }
            }
        }
        all
    }

    pub fn answer(&self, input: u32) -> String {
        let own = self.features.iter().find_map(|it| it.answer);
        own.map_or_else(|| format!("{}\n", 2 * input), |answer| answer(input))
    }

    /// Writes the problem `twice` and the folder `class`. Gives the students who fail a visible test.
    pub fn write(&self, files: &Workspace) -> Vec<String> {
        let settings = self.settings();
        files.write("twice/problem.toml", settings.to_string());
        for (name, input) in FIRST_TESTS {
            files.tests("twice/tests", &[(name, &format!("{input}\n"), &self.answer(input))]);
        }
        for (name, text) in self.features.iter().flat_map(|it| it.files) {
            files.write(format!("twice/{name}"), text);
        }
        let hand_in = |place: &str, changes: &[(&str, &str)]| {
            if place.starts_with("twice/") && !self.is_folder() {
                files.write(place, self.program(changes));
                return;
            }
            files.write(format!("{place}/{}", self.language.file()), self.program(changes));
            for (name, text) in self.features.iter().flat_map(|it| it.handed_in) {
                files.write(format!("{place}/{name}"), text);
            }
        };
        let home = if settings.contains_key("reference") { "own" } else { "solutions/accepted" };
        hand_in(&format!("twice/{home}/{}", self.solution("model")), &[]);
        hand_in(
            &format!("twice/solutions/wrong_answer/{}", self.solution("wrong")),
            &[("slip", "n > 0")],
        );

        let liberties = Vec::from_iter(self.features.iter().flat_map(|it| it.liberty).copied());
        hand_in("class/right", &liberties);
        hand_in("class/rare", &[("slip", &format!("n == {RARE_INPUT}"))]);
        hand_in("class/small", &[("slip", "n > 30")]);
        hand_in("class/wrong", &[("slip", "n > 0")]);
        let mut failing = vec!["wrong".to_owned()];
        for feature in self.features.iter().filter(|it| !it.breach.is_empty()) {
            let key = feature.settings.split(' ').next().unwrap().replace('_', "");
            let name = format!("breaks{key}{}", failing.len());
            hand_in(&format!("class/{name}"), feature.breach);
            failing.push(name);
        }
        failing
    }

    fn is_folder(&self) -> bool {
        self.language == Language::Java
            || self
                .features
                .iter()
                .flat_map(|it| it.handed_in)
                .any(|it| it.0 == "Makefile" || it.0.ends_with(".py"))
    }

    /// The name of one of the problem's own solutions.
    fn solution(&self, stem: &str) -> String {
        if self.is_folder() { stem.to_owned() } else { self.language.file().to_owned() }
    }

    fn program(&self, changes: &[(&str, &str)]) -> String {
        let parts = changes.iter().chain(self.features.iter().flat_map(|it| it.parts));
        let fill = |piece: &'static str| match piece.split_once('»') {
            None => piece.to_owned(),
            Some((part, rest)) => {
                let (name, usual) = part.split_once(':').unwrap();
                parts.clone().find(|it| it.0 == name).map_or(usual, |it| it.1).to_owned() + rest
            }
        };
        self.language.template().split('«').map(fill).collect()
    }
}

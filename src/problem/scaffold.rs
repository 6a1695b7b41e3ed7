//! The files of a new problem, which `templates/` holds.

use std::path::Path;

use include_dir::{Dir, include_dir};

use crate::base::text;

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");
const LANGUAGES: &str = "languages";

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The output is compared with an answer file
    Batch,
    /// Several outputs are right, and a program tells which
    Checker,
    /// The submission talks to a program
    Interactive,
    /// Test functions call the submission
    Unit,
}

impl Kind {
    fn folder(self) -> &'static str {
        match self {
            Self::Batch => "batch",
            Self::Checker => "checker",
            Self::Interactive => "interactive",
            Self::Unit => "unit",
        }
    }

    pub fn usual_language(self) -> &'static str {
        if self == Self::Unit { "python" } else { "c" }
    }

    /// The templates of its solution and of its own program, without their extension.
    fn programs(self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::Batch => ("sum", None),
            Self::Checker => ("sum", Some("checker")),
            Self::Interactive => ("guess", Some("interactor")),
            Self::Unit => ("adder", None),
        }
    }
}

/// Each file's path inside the problem, and its text. `language` is an id of `config.toml`.
pub fn files(title: &str, kind: Kind, language: &str) -> Result<Vec<(String, String)>, String> {
    let (solution, program) = kind.programs();
    let Some((extension, accepted)) = template(language, solution) else {
        let ids = TEMPLATES
            .get_dir(LANGUAGES)
            .into_iter()
            .flat_map(Dir::dirs)
            .map(|it| text::file_name(it.path()));
        let known: Vec<_> = ids.filter(|id| template(id, solution).is_some()).collect();
        return Err(format!(
            "there is no such problem in `{language}`. Choose one of {}.",
            known.join(", ")
        ));
    };
    let mut files = Vec::new();
    // Unit tests are written in the solution's language.
    let root = Path::new(kind.folder()).join(if kind == Kind::Unit { language } else { "" });
    let root = root.components().as_path();
    let mut folders = Vec::from_iter(TEMPLATES.get_dir(root));
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        for file in folder.files() {
            let path = file.path().strip_prefix(root).unwrap_or(file.path());
            let text = (file.contents_utf8().unwrap_or_default().replace("{extension}", extension))
                .replace("\"{title}\"", &toml::Value::from(title).to_string())
                .replace("# {title}", &format!("# {title}"));
            files.push((path.display().to_string(), text));
        }
    }
    files.push((format!("solutions/accepted/{solution}.{extension}"), accepted.to_owned()));
    if accepted.contains("a + b") {
        files.push((
            format!("solutions/wrong_answer/{solution}_minus.{extension}"),
            accepted.replace("a + b", "a - b"),
        ));
    }
    if let Some((name, (_, text))) =
        program.and_then(|name| Some((name, template(language, name)?)))
    {
        files.push((format!("{name}.{extension}"), text.to_owned()));
    }
    files.sort();
    Ok(files)
}

/// Its extension and its text.
fn template(language: &str, name: &str) -> Option<(&'static str, &'static str)> {
    let mut files = TEMPLATES.get_dir(Path::new(LANGUAGES).join(language))?.files();
    let file = files.find(|file| file.path().file_stem() == Some(name.as_ref()))?;
    file.path().extension()?.to_str().zip(file.contents_utf8())
}

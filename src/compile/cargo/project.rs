//! Reads the Cargo project around a binary's source: all that its crates are built from.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use toml::{Table, Value};
use walkdir::WalkDir;

use crate::base::failure::Failure;
use crate::base::{paths, text};
use crate::compile::sources::{self, SourceFile};

const MANIFEST: &str = "Cargo.toml";
/// Stands in for the project's own binaries, so that editing one builds no crate again.
pub const STAND_IN: &str = "judge_stand_in";
const NOT_FOR_THE_LIBRARY: [&str; 6] =
    ["bin", "test", "bench", "example", "dev-dependencies", "default-run"];
/// The name of the copy of those parts of `.cargo/config.toml` that shape a program.
pub const SETTINGS: &str = "project-config.toml";
const MOST_PACKAGES: usize = 50;

pub struct Project {
    /// Its manifests, its lock file and the sources of its libraries, from the folder above them all.
    pub files: Vec<SourceFile>,
    /// The binary's own, among `files`.
    pub manifest: PathBuf,
    pub edition: String,
    /// What the binary's `required-features` asks for.
    pub features: Vec<String>,
    /// What Cargo sets for a build and a run: the package's name and version, and the project's `[env]`.
    pub env: BTreeMap<String, String>,
    /// Where `files` were read from.
    pub paths: Vec<PathBuf>,
}

fn read_manifest(folder: &Path) -> Result<Table, Failure> {
    let path = folder.join(MANIFEST);
    let text = text::read_settings(&path).map_err(|cause| cause.to_string());
    (text.and_then(|it| text::parse_toml(&it).map_err(|(_, message)| message)))
        .map_err(|why| Failure::submission(format!("{}: {why}", path.display())))
}

/// The sources of the binaries of the package in `folder`.
pub fn binaries(folder: &Path) -> Vec<PathBuf> {
    let manifest = read_manifest(folder).unwrap_or_default();
    let listed = manifest.get("bin").and_then(Value::as_array).into_iter().flatten();
    let listed = listed.filter_map(|bin| Some(folder.join(bin.get("path")?.as_str()?)));
    let found =
        folder.join("src/bin").read_dir().into_iter().flatten().flatten().map(|it| it.path());
    let found = found.map(|path| if path.is_dir() { path.join("main.rs") } else { path });
    let mut all: Vec<_> = listed.chain(found).chain([folder.join("src/main.rs")]).collect();
    all.retain(|path| {
        manifest.contains_key("package")
            && path.extension() == Some("rs".as_ref())
            && path.is_file()
    });
    all.sort();
    all.dedup();
    all
}

/// The folders that a manifest's dependencies name by a relative path.
fn path_dependencies(folder: &Path, table: &Table) -> Vec<PathBuf> {
    let of_entry = |(key, value): (&String, &Value)| match (key.as_str(), value.as_table()) {
        ("dependencies" | "build-dependencies", Some(crates)) => (crates.values())
            .filter_map(|it| {
                Some(Path::new(it.get("path")?.as_str()?)).filter(|it| it.is_relative())
            })
            .flat_map(|path| paths::real(&folder.join(path)))
            .collect(),
        (_, Some(inner)) => path_dependencies(folder, inner),
        (_, None) => Vec::new(),
    };
    table.iter().flat_map(of_entry).collect()
}

/// The nearest `.cargo/config.toml` of the project, with only the keys that change what a program does.
fn settings_of(home: &Path) -> Option<(PathBuf, Table)> {
    let own_folders = home.ancestors().filter(|it| it.join(MANIFEST).is_file());
    let mut files = own_folders
        .flat_map(|it| ["config.toml", "config"].map(|name| it.join(".cargo").join(name)));
    let path = files.find(|it| it.is_file())?;
    let mut settings: Table = text::parse_toml(&text::read_settings(&path).ok()?).ok()?;
    settings.retain(|key, _| ["build", "target", "profile", "env"].contains(&key));
    for (key, value) in &mut settings {
        let tables = match (key.as_str(), value) {
            ("build", Value::Table(build)) => vec![build],
            ("target", Value::Table(targets)) => {
                targets.iter_mut().filter_map(|it| it.1.as_table_mut()).collect()
            }
            _ => Vec::new(),
        };
        tables.into_iter().for_each(|table| table.retain(|key, _| key == "rustflags"));
    }
    Some((path, settings))
}

fn env_of(settings: &Table) -> BTreeMap<String, String> {
    let variables = settings.get("env").and_then(Value::as_table).into_iter().flatten();
    let text = |value: &Value| Some(value.get("value").unwrap_or(value).as_str()?.to_owned());
    variables.filter_map(|(name, value)| Some((name.clone(), text(value)?))).collect()
}

fn required_features(manifest: &Table, home: &Path, source: &Path) -> Vec<String> {
    let is_this = |bin: &&Value| match (bin.get("path"), bin.get("name")) {
        (Some(Value::String(path)), _) => paths::is_same(&home.join(path), source),
        (_, name) => {
            name.and_then(Value::as_str).map(Path::new) == source.file_stem().map(Path::new)
        }
    };
    let mut listed = manifest.get("bin").and_then(Value::as_array).into_iter().flatten();
    let features = listed.find(is_this).and_then(|it| it.get("required-features")?.as_array());
    features.into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
}

impl Project {
    /// `None` if `source` is no binary of a project, or needs nothing that `rustc` alone lacks.
    pub fn around(source: &Path) -> Result<Option<Self>, Failure> {
        let source = paths::real(source)?;
        let Some(home) = source.ancestors().find(|it| it.join(MANIFEST).is_file()) else {
            return Ok(None);
        };
        if !binaries(home).iter().any(|it| paths::is_same(it, &source)) {
            return Ok(None);
        }
        let mut own = read_manifest(home)?;
        let mut above = home.ancestors().filter_map(|it| Some((it, read_manifest(it).ok()?)));
        let workspace = above.find(|(_, manifest)| manifest.contains_key("workspace"));
        let inherited =
            workspace.as_ref().and_then(|(_, it)| it["workspace"].get("package")?.get("edition"));
        let edition = own["package"]
            .get("edition")
            .map(|it| it.as_str().or(inherited.and_then(Value::as_str)));
        let edition = edition.flatten().unwrap_or("2015").to_owned();
        let has_crates =
            own.get("dependencies").and_then(Value::as_table).is_some_and(|it| !it.is_empty());
        let has_library = |folder: &Path, it: &Table| {
            it.contains_key("lib") || folder.join("src/lib.rs").is_file()
        };
        let settings = settings_of(home);
        let shapes_build = |it: &Table| it.contains_key("features") || it.contains_key("profile");
        let has_own_build = settings.is_some()
            || home.join("build.rs").is_file()
            || shapes_build(&own)
            || workspace.as_ref().is_some_and(|it| shapes_build(&it.1))
            || text::read_settings(&source).is_ok_and(|it| it.contains("CARGO_PKG_"));
        if !has_crates && !has_own_build && !has_library(home, &own) && edition.as_str() <= "2021" {
            return Ok(None);
        }
        let (settings_path, settings) = settings.unzip();
        let mut env = settings.as_ref().map(env_of).unwrap_or_default();
        for key in ["name", "version"] {
            let value = own["package"].get(key).and_then(Value::as_str).unwrap_or_default();
            env.insert(format!("CARGO_PKG_{}", key.to_uppercase()), value.to_owned());
        }
        let features = required_features(&own, home, &source);

        own.retain(|key, _| !NOT_FOR_THE_LIBRARY.contains(&key));
        if let Some(Value::Table(package)) = own.get_mut("package") {
            package.retain(|key, _| !NOT_FOR_THE_LIBRARY.contains(&key));
        }
        let stand_in = [("name", STAND_IN.to_owned()), ("path", format!("{STAND_IN}.rs"))];
        own.insert(
            "bin".into(),
            vec![Table::from_iter(stand_in.map(|(key, it)| (key.to_owned(), it.into())))].into(),
        );
        let mut manifests =
            BTreeMap::from_iter(workspace.clone().map(|(folder, it)| (folder.to_owned(), it)));
        manifests.insert(home.to_owned(), own);
        let mut pending: Vec<_> =
            manifests.iter().flat_map(|(folder, it)| path_dependencies(folder, it)).collect();
        while let Some(folder) = pending.pop().filter(|_| manifests.len() < MOST_PACKAGES) {
            if let Entry::Vacant(unread) = manifests.entry(folder) {
                let manifest = read_manifest(unread.key())?;
                pending.extend(path_dependencies(unread.key(), &manifest));
                unread.insert(manifest);
            }
        }

        let root = home
            .ancestors()
            .find(|it| manifests.keys().all(|folder| folder.starts_with(it)))
            .unwrap_or(home);
        let name_of =
            |path: &Path| Path::new("project").join(path.strip_prefix(root).unwrap_or(path));
        let mut project = Self {
            files: Vec::new(),
            manifest: name_of(&home.join(MANIFEST)),
            edition,
            features,
            env,
            paths: Vec::from_iter(settings_path),
        };
        project
            .files
            .push(SourceFile::supplied(SETTINGS, settings.unwrap_or_default().to_string().into()));
        project.files.push(SourceFile::supplied(
            name_of(&home.join(format!("{STAND_IN}.rs"))),
            "fn main() {}".into(),
        ));
        for (folder, mut manifest) in manifests.clone() {
            if let Some(Value::Table(workspace)) = manifest.get_mut("workspace") {
                // Its other members are not copied, and so must not be looked for.
                let member =
                    home.strip_prefix(&folder).ok().map(|it| format!("./{}", it.display()));
                workspace.remove("default-members");
                workspace.insert("members".into(), Vec::from_iter(member).into());
            }
            project.files.push(SourceFile::supplied(
                name_of(&folder.join(MANIFEST)),
                manifest.to_string().into(),
            ));
            project.paths.push(folder.join(MANIFEST));
            let (programs, is_library) = (binaries(&folder), has_library(&folder, &manifest));
            let is_entered = |path: &Path| {
                let is_other = paths::is_made_by_tool(path)
                    || path.join(MANIFEST).exists()
                    || path.ends_with("src/bin");
                path == folder || !paths::is_clutter(path) && !is_other
            };
            for entry in WalkDir::new(&folder)
                .sort_by_file_name()
                .into_iter()
                .filter_entry(|it| is_entered(it.path()))
                .flatten()
            {
                let path = entry.path();
                let is_code = path.extension() == Some("rs".as_ref())
                    && !programs.iter().any(|it| it == path);
                let is_at_top = |name| path == folder.join(name);
                if entry.file_type().is_file()
                    && (is_code && is_library || is_at_top("Cargo.lock") || is_at_top("build.rs"))
                {
                    project
                        .files
                        .push(SourceFile::supplied(name_of(path), sources::read_file(path)?));
                    project.paths.push(path.to_owned());
                }
                sources::check_size(&project.files)?;
            }
        }
        Ok(Some(project))
    }
}

//! Tells how a class is laid out, and gives each file to its student.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::kind::{self, Kind};
use super::lms::{self, Filed};
use super::names::{self, Names};
use super::{Bundle, Item, Pattern, Request, attempts, nbgrader, repository};
use crate::base::order::Order;
use crate::base::{paths, text};
use crate::class::owner::Owner;
use crate::class::roster::Entry;
use crate::problem::is_header;
use crate::record::Lms;

const MOST_WRAPPERS: usize = 4;
/// Stands in for a file name that was nothing but the student's id.
const NAMELESS: &str = "main";

#[derive(Default)]
pub struct Sorted {
    pub layout: &'static str,
    pub lms: Option<Lms>,
    pub bundles: Vec<Bundle>,
    pub strays: Vec<String>,
    /// The other files that are nobody's, in a class whose names people typed.
    pub stray_documents: Vec<String>,
}

struct Sorter<'a> {
    request: &'a Request<'a>,
    names: &'a Names,
    enrolled: HashSet<&'a str>,
    bundles: BTreeMap<String, Bundle>,
    strays: Vec<String>,
    stray_documents: Vec<String>,
}

/// Each item as it is named inside the download, with what the system's names say of it.
type Download = Vec<(Item, Filed)>;

pub fn sort(mut items: Vec<Item>, request: &Request, names: &Names) -> Sorted {
    if request.is_one_student {
        items.retain(Item::is_file);
        let bundles = vec![Bundle { owner: Owner::new("student", ""), items }];
        return Sorted { layout: "one student's folder", bundles, ..Sorted::default() };
    }
    let enrolled = request.roster.iter().flat_map(|it| &it.entries).map(Entry::id).collect();
    let (bundles, strays, stray_documents) = Default::default();
    let mut sorter = Sorter { request, names, enrolled, bundles, strays, stray_documents };
    sorter.drop_earlier_results(&mut items);
    // What is ignored makes nobody a student, so it comes when they are all known.
    items.order_by_key(|item| item.is_ignored);
    let (lms, download) = sorter.download(&items).unzip();
    let layout = match (request.pattern, lms) {
        (Some(pattern), _) => {
            let filed = download.into_iter().flatten().map(|(item, filed)| (item.shown, filed));
            let mut filed: HashMap<_, _> = filed.collect();
            for item in sorter.unwrapped(items) {
                sorter.by_pattern(filed.remove(&item.shown), item, pattern);
            }
            sorter.merge_spellings();
            "--pattern"
        }
        (None, Some(lms)) => {
            download.into_iter().flatten().for_each(|(item, filed)| sorter.by_lms(item, filed));
            lms.name()
        }
        (None, None) => sorter.by_folders(items),
    };
    let Sorter { bundles, strays, mut stray_documents, .. } = sorter;
    stray_documents.retain(|_| lms.is_none());
    let mut bundles: Vec<_> = bundles.into_values().collect();
    if lms.is_none() && request.pattern.is_none() {
        nbgrader::settle(&mut bundles, request, names);
    }
    for bundle in &mut bundles {
        attempts::keep_newest(bundle);
        // What stands where the owner's folder should be, such as a link, is not nothing.
        let is_blocked =
            |it: &&mut Item| it.name.is_empty() && it.obstacle.is_some() && !it.is_set_aside;
        bundle.items.iter_mut().filter(is_blocked).for_each(|it| it.name = NAMELESS.to_owned());
        bundle.items.retain(Item::is_file);
    }
    Sorted { layout, lms, bundles, strays, stray_documents }
}

fn below(folder: &str, items: &[Item]) -> Vec<Item> {
    let inside = items.iter().filter_map(|item| match item.top() {
        (own, Some(rest)) if own == folder && !rest.is_empty() => {
            Some(Item { name: rest.to_owned(), ..item.clone() })
        }
        _ => None,
    });
    inside.collect()
}

impl Sorter<'_> {
    fn could_be_work(&self, item: &Item) -> bool {
        !item.name.ends_with('/')
            && !item.is_ignored
            && (kind::is_archive(item)
                || Kind::of(item, self.request.config, self.names).could_be_program())
    }

    /// The top-level files and folders that hold work, and whether each is a folder.
    fn tops<'i>(&self, items: &'i [Item]) -> BTreeMap<&'i str, bool> {
        let mut tops = BTreeMap::new();
        for item in items {
            let (name, rest) = item.top();
            if !tops.contains_key(name) && self.could_be_work(item) {
                tops.insert(name, rest.is_some());
            }
        }
        tops
    }

    /// A folder that `--out` named on another day is not a student's.
    fn drop_earlier_results(&self, items: &mut Vec<Item>) {
        let results = items.iter().filter(|item| item.top().1 == Some("results.json"));
        let mut folders: HashSet<_> = results.map(|item| item.top().0.to_owned()).collect();
        for item in items.iter().filter(|item| !item.name.ends_with(".html")) {
            if folders.contains(item.top().0) && self.could_be_work(item) {
                folders.remove(item.top().0);
            }
        }
        items.retain(|item| !folders.contains(item.top().0));
    }

    /// The download of an LMS, which may lie in wrappers.
    fn download(&self, class: &[Item]) -> Option<(Lms, Download)> {
        let (mut items, mut path) = (class.to_vec(), vec![text::file_name(self.request.class)]);
        for _ in 0..=MOST_WRAPPERS {
            let tops = Vec::from_iter(self.tops(&items));
            let (roster, names) = (self.request.roster, self.names);
            let folder =
                lms::Folder { items: &items, class, path: &path, tops: &tops, roster, names };
            if let Some((lms, filed)) = lms::read(&folder) {
                return Some((lms, items.into_iter().zip(filed).collect()));
            }
            let [(wrapper, true)] = tops[..] else { break };
            if self.enrolled.contains(wrapper) {
                break;
            }
            path.push(wrapper.to_owned());
            items = below(wrapper, &items);
        }
        None
    }

    fn unwrapped(&self, mut items: Vec<Item>) -> Vec<Item> {
        for _ in 0..MOST_WRAPPERS {
            let Some(inside) = self.inside_wrapper(&items) else { break };
            items = inside;
        }
        items
    }

    /// The contents of a lone folder that holds the whole class rather than one student's work.
    fn inside_wrapper(&self, items: &[Item]) -> Option<Vec<Item>> {
        let tops = self.tops(items);
        let is_lemon_contest =
            items.iter().any(|it| it.top().1.is_none() && it.name.ends_with(".cdf"));
        if is_lemon_contest && tops.contains_key("source") {
            return Some(below("source", items));
        }
        let (&folder, _) =
            tops.iter().next().filter(|(_, is_folder)| **is_folder && tops.len() == 1)?;
        let inside = below(folder, items);
        if let Some(pattern) = self.request.pattern {
            let students = |items: &[Item]| {
                let read = items.iter().filter_map(|it| self.read_pattern(it, pattern));
                read.map(|(owner, _)| owner.student.id).collect::<HashSet<_>>().len()
            };
            let (outer, inner) = (students(items), students(&inside));
            let is_wrapper = outer == 0 || inner > outer && self.holds_students(&inside);
            return is_wrapper.then_some(inside);
        }
        if self.enrolled.contains(folder) || self.names.exactly(folder).is_some() {
            return None;
        }
        let is_named_so = folder.to_lowercase().ends_with("submissions")
            || folder == names::stem(&text::file_name(self.request.class));
        let is_project = repository::is_one_project(&inside, self.request, true);
        let is_wrapper = !is_project && self.holds_students(&inside);
        (is_named_so && !(is_project && repository::is_asked_for(&inside, self.request))
            || is_wrapper)
            .then_some(inside)
    }

    fn holds_students(&self, items: &[Item]) -> bool {
        let mut owners = BTreeSet::new();
        for item in items.iter().filter(|item| self.could_be_work(item)) {
            let (folders, file) = item.name.rsplit_once('/').unwrap_or(("", &item.name));
            let mut parts = folders.split_terminator('/').chain([names::stem(file)]);
            let first = parts.next().unwrap_or_default();
            owners.insert(self.names.exactly(first).and_then(|_| parts.next()).unwrap_or(first));
        }
        let students = owners.iter().filter(|it| names::could_be_a_student(it, self.names)).count();
        students > 1 && students * 3 > owners.len() * 2
    }

    fn has_problem_folders(&self, items: &[Item]) -> bool {
        let folders: Vec<_> = self.tops(items).into_iter().filter(|(_, is)| *is).collect();
        let is_problem = |name| self.names.exactly(name).is_some() && !self.enrolled.contains(name);
        folders.iter().filter(|(name, _)| is_problem(name)).count() * 2 > folders.len()
    }

    /// An item with no name only tells of its owner.
    fn give(&mut self, owner: Owner, item: Item) {
        if !item.is_ignored || self.bundles.contains_key(&owner.student.id) {
            let bundle = self.bundles.entry(owner.student.id.clone()).or_default();
            bundle.owner.absorb(owner);
            bundle.items.push(item);
        }
    }

    fn stray(&mut self, item: Item) {
        if self.could_be_work(&item) {
            self.strays.push(item.shown);
        } else if !item.is_ignored && !item.name.ends_with('/') {
            self.stray_documents.push(item.name);
        }
    }

    fn by_lms(&mut self, item: Item, filed: Filed) {
        match filed {
            Filed::Owned(owned) => self.give(owned.0, owned.1),
            Filed::Index => {}
            Filed::Stray => self.stray(item),
        }
    }

    /// Gives the layout's name.
    fn by_folders(&mut self, items: Vec<Item>) -> &'static str {
        if nbgrader::is_class(self.request) {
            items.into_iter().for_each(|item| self.by_first_name(item, None));
            return "nbgrader";
        }
        let is_enrolled = |it: &Item| self.enrolled.contains(names::stem(it.top().0));
        if repository::is_one_project(&items, self.request, false) && !items.iter().any(is_enrolled)
        {
            let id = text::file_name(&paths::destination(self.request.class));
            let id = if self.request.class.is_dir() { &id } else { names::stem(&id) };
            items.into_iter().for_each(|item| self.give(Owner::new(id, ""), item));
            return "one student's folder";
        }
        let items = self.unwrapped(items);
        if self.has_problem_folders(&items) {
            items.into_iter().for_each(|item| self.by_problem_folder(item));
            self.merge_spellings();
            "a folder per problem"
        } else {
            items.into_iter().for_each(|item| self.by_first_name(item, None));
            "a folder or file per student"
        }
    }

    fn by_problem_folder(&mut self, item: Item) {
        let (folder, rest) = item.top();
        match (self.names.exactly(folder), rest) {
            (Some(problem), Some(rest)) if !rest.is_empty() => {
                let own = Item { name: rest.to_owned(), problem: Some(problem), ..item.clone() };
                self.by_first_name(own, Some(folder));
            }
            _ => self.stray(item),
        }
    }

    /// The first part of the path is the student: a folder, an archive or a lone program.
    fn by_first_name(&mut self, item: Item, problem_folder: Option<&str>) {
        let (first, rest) = item.top();
        let is_link = item.obstacle.is_some() && !first.contains('.');
        let whole =
            if rest.is_some() { first } else { names::without_copy_mark(names::stem(first)) };
        let id = problem_folder.map_or(whole, |folder| without_word(whole, folder));
        let is_own_file = || {
            let is_placed = problem_folder.is_some()
                || is_link
                || kind::is_archive(&item)
                || self.names.only_problem().is_some() && self.names.within(id).is_empty();
            (self.enrolled.contains(id) || is_placed && names::could_be_a_student(id, self.names))
                && self.could_be_work(&item)
        };
        let name = match rest {
            Some(rest) => rest.to_owned(),
            None if is_own_file() => format!("{NAMELESS}{}", &first[names::stem(first).len()..]),
            None => return self.stray(item),
        };
        self.give(Owner::new(id, ""), item.named(name));
    }

    /// The owner, and the item as theirs.
    fn read_pattern(&self, item: &Item, pattern: &Pattern) -> Option<(Owner, Item)> {
        let end = item.name.match_indices('/').nth(pattern.depth() - 1).map(|(at, _)| at);
        let described = &item.name[..end.unwrap_or(item.name.len())];
        let last = described.rsplit('/').next().unwrap_or_default();
        let extensions = if end.is_some() { "" } else { &last[names::stem(last).len()..] };
        let bare = &described[..described.len() - extensions.len()];
        let could_be_work = self.could_be_work(item);
        let is_enrolled = |id: &str| self.enrolled.contains(id);
        let read = pattern.read(&[bare, described], self.names, could_be_work, &is_enrolled)?;
        let is_document = end.is_none() && !could_be_work && !is_header(last.as_ref());
        if read.student.is_empty() || is_document && read.problem.is_empty() {
            return None;
        }
        // The id is taken out, lest its digits be read as a problem's number.
        let own_stem = last[..last.len() - extensions.len()].replacen(read.student, "", 1);
        let own_stem = own_stem.replacen(read.name, "", 1).replacen(read.attempt, "", 1);
        let own_stem = own_stem.trim_matches(|c: char| "_- .".contains(c));
        let name = match end {
            Some(end) => item.name[end + 1..].to_owned(),
            None if own_stem.is_empty() => format!("{NAMELESS}{extensions}"),
            None => format!("{own_stem}{extensions}"),
        };
        let named = self.names.within(read.problem);
        let problem = self
            .names
            .exactly(read.problem)
            .or(named.first().copied().filter(|_| named.len() == 1));
        let attempt = attempts::Attempt::parse(read.attempt);
        Some((Owner::new(read.student, read.name), Item { name, problem, attempt, ..item.clone() }))
    }

    /// In the download of an LMS the pattern gives the id, and the system still tells which files
    /// count and when they came.
    fn by_pattern(&mut self, filed: Option<Filed>, item: Item, pattern: &Pattern) {
        let (mut owner, mut own) = match (self.read_pattern(&item, pattern), &filed) {
            (_, Some(Filed::Index)) => return,
            (None, Some(Filed::Owned(owned))) if owned.1.name.is_empty() => return,
            (None, _) => return self.stray(item),
            (Some(read), _) => read,
        };
        if let Some(Filed::Owned(owned)) = filed {
            let (mut known, filed) = *owned;
            if known.student.id != owner.student.id {
                (known.label, known.student.team) = (String::new(), None);
            }
            owner.absorb(known);
            let describes_folder = item.name.split('/').count() > pattern.depth();
            let name =
                if describes_folder || filed.name.is_empty() { &filed.name } else { &own.name };
            let (problem, attempt) = (own.problem, own.attempt.or(filed.attempt));
            own = Item { problem, attempt, ..filed.named(name.clone()) };
        }
        self.give(owner, own);
    }

    /// Where students type their ids, two spellings are one student, unless both are on the roster
    /// or both handed in the same problem.
    fn merge_spellings(&mut self) {
        let mut first_spelling = BTreeMap::new();
        for (id, bundle) in std::mem::take(&mut self.bundles) {
            let first: &String =
                first_spelling.entry(text::folded(&id)).or_insert_with(|| id.clone());
            let problems = |it: &Bundle| {
                HashSet::<_>::from_iter(
                    it.items.iter().filter(|it| it.is_file()).map(|it| it.problem),
                )
            };
            let are_two =
                self.enrolled.contains(id.as_str()) && self.enrolled.contains(first.as_str());
            match self.bundles.get_mut(first) {
                Some(other) if !are_two && problems(other).is_disjoint(&problems(&bundle)) => {
                    other
                        .owner
                        .student
                        .notes
                        .push(format!("the files of {id} were taken as {first}'s"));
                    other.items.extend(bundle.items);
                }
                _ => drop(self.bundles.insert(id, bundle)),
            }
        }
    }
}

/// `s1` from `s1_add` or `add-s1`.
fn without_word<'a>(name: &'a str, word: &str) -> &'a str {
    let is_word = |text: &str| text::folded(text) == text::folded(word);
    let mut cuts =
        name.match_indices(['_', '-', ' ']).map(|(at, _)| (&name[..at], &name[at + 1..]));
    let rest = cuts.find_map(|(a, b)| if is_word(b) { Some(a) } else { is_word(a).then_some(b) });
    rest.filter(|rest| !rest.is_empty()).unwrap_or(name)
}

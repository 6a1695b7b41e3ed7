//! Finds the trees and graphs in the samples, and makes the edges of large ones.

use std::collections::{BTreeSet, HashSet};

use super::roles::Role;
use super::study::Study;
use crate::base::random::Random;
use crate::inputs::Arrangement;
use crate::inputs::shape::layout::{Field, Length};

/// Fewer pairs than this, of numbers up to their count, are connected by chance.
const LEAST_TELLING_CYCLE: i128 = 5;

/// One end of an edge.
#[derive(Clone, Copy)]
pub struct End {
    /// The field that says how many vertices there are.
    pub vertices: Field,
    /// The lowest vertex.
    pub first: i128,
    pub is_second: bool,
    /// The samples name the child, or the higher vertex, first.
    pub is_flipped: bool,
    /// Each sample is a tree, even if it states its number of edges.
    pub is_tree: bool,
}

/// The first two columns of some rows, in one test case.
struct Pairs {
    vertices: i128,
    edges: Vec<[i128; 2]>,
}

impl Pairs {
    fn is_connected(&self, first: i128) -> bool {
        let mut reached = BTreeSet::from([first]);
        while let Some(edge) =
            self.edges.iter().find(|[a, b]| reached.contains(a) != reached.contains(b))
        {
            reached.extend(edge);
        }
        reached.len() as i128 == self.vertices
    }

    fn has_no_repeats(&self) -> bool {
        BTreeSet::from_iter(self.edges.iter().map(|[a, b]| [a.min(b), a.max(b)])).len()
            == self.edges.len()
    }

    fn has_loop(&self) -> bool {
        self.edges.iter().any(|[a, b]| a == b)
    }
}

impl Study<'_> {
    /// The rows that start with `field`, as a graph on `vertices`, with its lowest vertex.
    fn pairs(&self, field: Field, vertices: Field) -> Option<(Vec<Pairs>, i128)> {
        let site = &self.sites[field];
        let is_pair = site.repeats.len() == 1
            && !site.is_in_command
            && site.line.starts_with(&[field, field + 1])
            && self.integers(vertices).is_some()
            && self.is_within(field, vertices)
            && self.is_within(field + 1, vertices);
        let [a, b] = [field, field + 1].map(|it| is_pair.then(|| self.integers(it)).flatten());
        let (a, b) = (a?, b?);
        let graph = |list: std::ops::Range<usize>| {
            let vertices = self.size_at(&self.seen[field][list.start], vertices)?;
            Some(Pairs { vertices, edges: list.map(|at| [a[at], b[at]]).collect() })
        };
        let graphs = self.lists(field).into_iter().map(graph).collect::<Option<_>>()?;
        Some((graphs, i128::from(!a.contains(&0) && !b.contains(&0))))
    }

    pub fn is_pair_of_indices(&self, field: Field) -> bool {
        self.singles_before(field).any(|it| self.pairs(field, it).is_some())
    }

    pub fn is_connected_graph(&self, field: Field) -> bool {
        let site = &self.sites[field];
        let sizes = self
            .singles_before(field)
            .filter(|&it| !site.is_counted_by(it) || site.one_fewer_than().is_some());
        let mut readings = sizes.filter_map(|it| self.pairs(field, it));
        readings.any(|(all, first)| all.iter().all(|it| it.is_connected(first) && !it.has_loop()))
    }

    /// Sets the role of each edge's ends and of each list of parents, and adds their sizes.
    pub fn find_graphs(&self, roles: &mut [Role], sizes: &mut BTreeSet<Field>) {
        let mut has_graph = false;
        for field in 0..roles.len() {
            let ends = self.singles_before(field).find_map(|it| self.end(field, it, has_graph));
            if let Some(end) = ends {
                sizes.insert(end.vertices);
                roles[field] = Role::End(end);
                roles[field + 1] = Role::End(End { is_second: true, ..end });
                has_graph = true;
            } else if let (Role::Copied, Some(parent)) = (&roles[field], self.parent(field)) {
                roles[field] = parent;
                has_graph = true;
            }
        }
    }

    /// `None` for pairs that are more likely to be queries or points.
    fn end(&self, field: Field, vertices: Field, has_graph: bool) -> Option<End> {
        let (graphs, first) = self.pairs(field, vertices)?;
        let site = &self.sites[field];
        let is_connected = graphs.iter().all(|it| it.is_connected(first));
        let follows_data = (0..field).any(|it| self.sites[it].is_counted_by(vertices));
        let has_loops = graphs.iter().any(Pairs::has_loop);
        let is_named_first = site.repeats[0].length.field().is_some_and(|count| vertices < count);
        let is_graph = match site.is_counted_by(vertices) {
            true if site.one_fewer_than().is_some() => is_connected,
            true => {
                !has_graph
                    && is_connected
                    && !has_loops
                    && graphs.iter().all(Pairs::has_no_repeats)
                    && graphs.iter().any(|it| it.vertices >= LEAST_TELLING_CYCLE)
            }
            false if has_graph => false,
            false => {
                is_connected && !(has_loops && follows_data)
                    || !follows_data && !has_loops && is_named_first
            }
        };
        let edges = || graphs.iter().flat_map(|it| &it.edges);
        let repeats = |end: usize| {
            let distinct =
                |it: &Pairs| BTreeSet::from_iter(it.edges.iter().map(|it| it[end])).len();
            graphs.iter().any(|it| distinct(it) < it.edges.len())
        };
        let is_tree =
            is_connected && graphs.iter().all(|it| it.edges.len() as i128 + 1 == it.vertices);
        let is_flipped = edges().all(|[a, b]| a > b) || is_tree && !repeats(0) && repeats(1);
        is_graph.then_some(End { vertices, first, is_second: false, is_flipped, is_tree })
    }

    /// A list with a vertex for each vertex but the root, or with one mark for the root.
    fn parent(&self, field: Field) -> Option<Role> {
        let (site, values) = (&self.sites[field], self.integers(field)?);
        if site.is_in_command || !site.is_in_list && site.line.first() != Some(&field) {
            return None;
        }
        if let Some(vertices) = site.one_fewer_than() {
            let first = i128::from(!values.contains(&0));
            return self.is_within(field, vertices).then_some(Role::Parent { first, root: None });
        }
        let [repeat] = &site.repeats[..] else { return None };
        let root = *values.iter().min().filter(|it| matches!(it, -1 | 0))?;
        let first = i128::from(root == 0 || !values.contains(&0));
        let is_tree = |list: &[i128]| {
            let up = |vertex: &i128| list.get(usize::try_from(vertex - first).ok()?).copied();
            let reaches_root = |&parent: &i128| {
                std::iter::successors(Some(parent), up).take(list.len()).any(|it| it == root)
            };
            list.iter().filter(|&&it| it == root).count() == 1 && list.iter().all(reaches_root)
        };
        let lists = self.lists(field);
        // A permutation from 0 can look like a path.
        let branches =
            lists.iter().any(|it| BTreeSet::from_iter(&values[it.clone()]).len() < it.len());
        let is_parent = matches!(repeat.length, Length::Count(_))
            && branches
            && lists.into_iter().all(|it| is_tree(&values[it]));
        is_parent.then_some(Role::Parent { first, root: Some(root) })
    }
}

/// Of a vertex after the first, among those before it.
pub fn parent_of(vertex: usize, arrangement: Arrangement, random: &mut Random) -> usize {
    match arrangement {
        Arrangement::Path => vertex - 1,
        Arrangement::Star => 0,
        _ => random.index(vertex),
    }
}

/// A spanning tree, and then other edges. Each goes up from a lower vertex, so a directed graph has no
/// cycle. None is repeated while another is left.
pub fn edges(
    (vertices, count): (usize, usize),
    arrangement: Arrangement,
    random: &mut Random,
) -> Vec<[usize; 2]> {
    let tree = (1..vertices).take(count);
    let mut edges: Vec<_> = tree.map(|it| [parent_of(it, arrangement, random), it]).collect();
    let mut taken = HashSet::new();
    if edges.len() < count {
        taken.extend(edges.iter().copied());
    }
    let possible = vertices.saturating_mul(vertices.saturating_sub(1)) / 2;
    while edges.len() < count {
        let [a, b] = [(); 2].map(|()| random.index(vertices.max(1)));
        let edge = [a.min(b), a.max(b)];
        if possible == 0 || a != b && (taken.len() == possible || taken.insert(edge)) {
            edges.push(edge);
        }
    }
    edges
}

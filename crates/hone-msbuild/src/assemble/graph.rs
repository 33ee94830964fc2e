//! Which compilation references which.

use std::ffi::OsStr;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::gaps::Gaps;
use crate::record::{Edge, Target};
use crate::schedule::Records;
use crate::solution_file::SolutionFile;

/// A node is a position in `targets`.
pub struct Graph<'a> {
    pub targets: Vec<&'a Target>,
    pub links: Vec<Vec<Link<'a>>>,
    /// The nodes that compile, each after those it references, and otherwise as the solution lists them.
    pub order: Vec<usize>,
}

pub struct Link<'a> {
    pub node: usize,
    pub target: &'a Target,
    pub aliases: &'a [String],
    pub is_direct: bool,
    pub is_reference: bool,
    pub is_analyzer: bool,
}

type NodesByFile<'a> = FxHashMap<&'a OsStr, Range<usize>>;

impl<'a> Graph<'a> {
    pub fn new(solution: &SolutionFile, records: &'a Records, gaps: &mut Gaps) -> Self {
        let (mut targets, mut files) = (Vec::new(), NodesByFile::default());
        let listed = solution.projects.iter().filter_map(|entry| records.get(&entry.path));
        for record in listed.chain(records.values()).filter(|record| !record.targets.is_empty()) {
            files.entry(record.path.as_os_str()).or_insert_with(|| {
                targets.extend(&record.targets);
                targets.len() - record.targets.len()..targets.len()
            });
        }
        let resolve = |edge: &'a Edge| Some((edge, files.get(edge.path.as_os_str())?.clone()));
        let edges: Vec<Vec<_>> =
            targets.iter().map(|target| target.edges.iter().filter_map(resolve).collect()).collect();
        let links = (0..targets.len()).map(|node| links_of(node, &targets, &edges)).collect();
        let mut graph = Self { targets, links, order: Vec::new() };
        graph.sort(gaps);
        graph
    }

    /// A reference that closes a cycle points at a later node, and so is dropped.
    fn sort(&mut self, gaps: &mut Gaps) {
        #[derive(Clone, Copy, PartialEq)]
        enum Mark {
            New,
            Open,
            Done,
        }
        let mut marks: Vec<_> =
            self.targets.iter().map(|it| if it.is_compiled { Mark::New } else { Mark::Done }).collect();
        for start in 0..marks.len() {
            let mut stack = Vec::from_iter((marks[start] == Mark::New).then(|| (start, self.links[start].iter())));
            while let Some((node, links)) = stack.last_mut() {
                marks[*node] = Mark::Open;
                match links.find(|link| link.is_reference && marks[link.node] != Mark::Done) {
                    Some(link) if marks[link.node] == Mark::Open => {
                        gaps.cycle(&self.targets[*node].project.path, &link.target.project.path)
                    }
                    Some(link) => stack.push((link.node, self.links[link.node].iter())),
                    None => {
                        marks[*node] = Mark::Done;
                        self.order.push(*node);
                        stack.pop();
                    }
                }
            }
        }
    }
}

/// As in a restore, the consumer's framework picks the framework of every project that it reaches, however far away.
fn links_of<'a>(node: usize, targets: &[&'a Target], edges: &[Vec<(&'a Edge, Range<usize>)>]) -> Vec<Link<'a>> {
    let consumer = targets[node];
    let nearest = |nodes: &Range<usize>| {
        nodes.start + consumer.framework.nearest(targets[nodes.clone()].iter().map(|it| &it.framework))
    };
    let mut links: Vec<Link<'a>> = Vec::new();
    // By the first node of each project file.
    let mut is_seen = vec![false; targets.len()];
    for (edge, nodes) in edges[node].iter().filter(|_| consumer.is_compiled) {
        let is_named = |&node: &usize| {
            edge.target_framework.is_some() && targets[node].project.target_framework == edge.target_framework
        };
        let node = nodes.clone().find(is_named).unwrap_or_else(|| nearest(nodes));
        let is_reference = edge.is_reference && !std::mem::replace(&mut is_seen[nodes.start], true);
        links.push(Link {
            node,
            target: targets[node],
            aliases: &edge.aliases,
            is_direct: true,
            is_reference,
            is_analyzer: edge.is_analyzer,
        });
    }
    let mut next = 0;
    while let Some(link) = links.get(next).filter(|_| consumer.is_transitive) {
        let is_reference = link.is_reference;
        for (_, nodes) in
            edges[link.node].iter().filter(|(edge, nodes)| is_reference && edge.is_passed_on && !nodes.contains(&node))
        {
            if !std::mem::replace(&mut is_seen[nodes.start], true) {
                let node = nearest(nodes);
                links.push(Link {
                    node,
                    target: targets[node],
                    aliases: &[],
                    is_direct: false,
                    is_reference: true,
                    is_analyzer: false,
                });
            }
        }
        next += 1;
    }
    links
}

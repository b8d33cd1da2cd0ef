//! Stars, caterpillars, random trees, and all binary trees.

use crate::{Draft, DraftNode, Network, Seed, Term, TermKind, Tree, TreeError};

/// The names x1, x2, …, padded with zeros so that they sort in that order.
pub fn numbered_names(count: usize) -> Vec<String> {
    let width = count.to_string().len();
    (1..=count).map(|k| format!("x{k:0width$}")).collect()
}

impl Tree {
    /// The tree with one hidden node: a one-factor model.
    pub fn star(names: &[impl AsRef<str>]) -> Result<Tree, TreeError> {
        let mut draft = Draft::default();
        let leaves: Vec<usize> = names.iter().map(|name| draft.leaf(name.as_ref())).collect();
        if !leaves.is_empty() {
            draft.join(leaves);
        }
        draft.build()
    }

    /// The binary tree whose hidden nodes lie on one path.
    pub fn caterpillar(names: &[impl AsRef<str>]) -> Result<Tree, TreeError> {
        let mut draft = Draft::default();
        let leaves: Vec<usize> = names.iter().map(|name| draft.leaf(name.as_ref())).collect();
        leaves.into_iter().reduce(|spine, leaf| draft.join(vec![spine, leaf]));
        draft.build()
    }

    /// A binary tree drawn uniformly from all of them.
    pub fn random(names: &[impl AsRef<str>], seed: Seed) -> Result<Tree, TreeError> {
        let mut stream = seed.child("topology", 0).stream(0);
        by_insertion(names, |edges| stream.below(edges))
    }

    /// The tree with these edges, each two nodes and perhaps their correlation. Nodes below
    /// `names.len()` are the leaves. It is written from its centre, so that equal trees with
    /// sorted names are written alike.
    /// The edges must form a tree on the nodes 0 to `edges.len()`.
    pub fn from_edges(
        names: &[impl AsRef<str>],
        edges: &[(usize, usize, Option<f64>)],
    ) -> Result<Tree, TreeError> {
        let (m, nodes) = (names.len(), edges.len() + 1);
        check_edges(m, edges)?;
        let mut around = vec![Vec::new(); nodes];
        for &(a, b, correlation) in edges {
            around[a].push((b, correlation));
            around[b].push((a, correlation));
        }
        let outward_from = |root: usize| {
            let mut order = vec![(root, root, None)];
            for at in 0..nodes {
                let (node, from, _) = order[at];
                let onward = around[node].iter().filter(|&&(next, _)| next != from);
                order.extend(onward.map(|&(next, correlation)| (next, node, correlation)));
            }
            order
        };
        let mut size: Vec<usize> = (0..nodes).map(|node| usize::from(node < m)).collect();
        let mut centre = 0;
        for &(node, from, _) in outward_from(0).iter().rev() {
            if 2 * size[node] > m {
                centre = node;
                break;
            }
            size[from] += size[node];
        }
        let mut draft = Draft::default();
        // For each node, its children's first leaves and their numbers in the draft.
        let mut below: Vec<Vec<(usize, usize)>> = vec![Vec::new(); nodes];
        for (node, from, correlation) in outward_from(centre).into_iter().rev() {
            below[node].sort_unstable();
            let first = below[node].first().map_or(node, |&(first, _)| first);
            let children = below[node].iter().map(|&(_, child)| child).collect();
            let label = names.get(node).map(|name| name.as_ref().into());
            let id = draft.push(DraftNode { label, children, correlation, support: None });
            below[from].push((first, id));
        }
        draft.build()
    }
}

/// Refuses edges that close a loop, name a node out of range, or do not end in the m leaves.
fn check_edges(m: usize, edges: &[(usize, usize, Option<f64>)]) -> Result<(), TreeError> {
    if m < 3 {
        return Err(TreeError::TooFewLeaves(m));
    }
    let nodes = edges.len() + 1;
    let (mut leader, mut degree): (Vec<usize>, _) = ((0..nodes).collect(), vec![0; nodes]);
    for &(a, b, _) in edges {
        if a.max(b) >= nodes {
            return Err(TreeError::Disconnected);
        }
        let [first, second] = [a, b].map(|mut node| {
            degree[node] += 1;
            while leader[node] != node {
                leader[node] = leader[leader[node]];
                node = leader[node];
            }
            node
        });
        if first == second {
            return Err(TreeError::Disconnected);
        }
        leader[first] = second;
    }
    let ends_in_leaves = m < nodes && (0..nodes).all(|node| (degree[node] == 1) == (node < m));
    if ends_in_leaves { Ok(()) } else { Err(TreeError::Disconnected) }
}

/// All (2m − 5)!! binary trees on these leaves: 3 for four, 15 for five, 945 for seven.
///
/// ```
/// assert_eq!(gltm_tree::binary_trees(&["a", "b", "c", "d", "e"])?.count(), 15);
/// # Ok::<(), gltm_tree::TreeError>(())
/// ```
pub fn binary_trees(names: &[impl AsRef<str>]) -> Result<impl Iterator<Item = Tree>, TreeError> {
    Tree::star(names)?;
    let count = (3..names.len()).fold(1usize, |count, k| count.saturating_mul(2 * k - 3));
    Ok((0..count).map(move |mut code| {
        let digit = |edges: usize| {
            let choice = code % edges;
            code /= edges;
            choice
        };
        by_insertion(names, digit).expect("the star has the same names")
    }))
}

/// Adds each leaf after the third in the middle of the edge that `choose` picks.
fn by_insertion(
    names: &[impl AsRef<str>],
    mut choose: impl FnMut(usize) -> usize,
) -> Result<Tree, TreeError> {
    let m = names.len();
    if m < 3 {
        return Err(TreeError::TooFewLeaves(m));
    }
    let mut edges: Vec<_> = (0..3).map(|leaf| (leaf, m, None)).collect();
    for leaf in 3..m {
        let (split, hidden) = (choose(edges.len()), m + leaf - 2);
        let far = std::mem::replace(&mut edges[split].1, hidden);
        edges.extend([(hidden, far, None), (leaf, hidden, None)]);
    }
    Tree::from_edges(names, &edges)
}

impl Network {
    /// Freely correlated factors, each given by its name and the names of its variables.
    pub fn correlated_factors<'a>(
        factors: impl IntoIterator<Item = (&'a str, Vec<&'a str>)>,
    ) -> Result<Self, TreeError> {
        let (mut draft, mut tops) = (Draft { is_forest: true, ..Draft::default() }, Vec::new());
        for (name, variables) in factors {
            let children = variables.into_iter().map(|variable| draft.leaf(variable)).collect();
            tops.push(draft.push(DraftNode {
                label: Some(name.into()),
                children,
                ..DraftNode::default()
            }));
        }
        let tie = |(a, b): (usize, usize)| Term {
            kind: TermKind::Correlation,
            from: tops[a],
            to: tops[b],
            value: None,
        };
        draft.links = gltm_linalg::pairs(tops.len()).map(tie).take(crate::MAX_TERMS + 1).collect();
        draft.join(tops);
        draft.network()
    }
}

//! Reading `--tree`, and matching its leaves to the data's names.

use anyhow::{Context, Result, anyhow, bail};
use gltm_analysis::Note;
use gltm_io::Input;
use gltm_tree::{Tree, format, names};
use std::path::Path;

/// What `--tree` gave.
pub enum Given {
    Nothing,
    Star,
    /// Trees on the same leaves, and the name of their source for messages.
    Trees(Vec<Tree>, String),
}

impl Given {
    /// Reads each argument as a file or as text. `star` beside other trees takes their leaves.
    pub fn read(arguments: &[String]) -> Result<Self> {
        let is_star = |argument: &String| argument.eq_ignore_ascii_case("star");
        let (mut trees, mut source) = (Vec::new(), String::new());
        for argument in arguments.iter().filter(|argument| !is_star(argument)) {
            let is_text = argument.trim_start().starts_with(['(', '[', '#'])
                || argument.contains("=~")
                || argument.ends_with(';');
            let (name, text) = match is_text && !Path::new(argument).exists() {
                true => ("--tree", argument.clone()),
                false => (argument.as_str(), Input::file(argument)?.read_text()?),
            };
            let drafts = format::parse(&text).context(name.to_owned())?;
            trees.push(
                drafts
                    .iter()
                    .map(|draft| draft.build())
                    .collect::<Result<Vec<Tree>, _>>()
                    .context(name.to_owned())?,
            );
            source = name.into();
        }
        let Some(leaves) = trees.first().map(|first| first[0].names().to_vec()) else {
            return Ok(if arguments.is_empty() { Self::Nothing } else { Self::Star });
        };
        for (place, _) in arguments.iter().enumerate().filter(|(_, argument)| is_star(argument)) {
            trees.insert(place, vec![Tree::star(&leaves)?]);
        }
        Ok(Self::Trees(trees.concat(), source))
    }

    /// Reads an argument that must hold at most one tree.
    pub fn read_one(argument: Option<&String>) -> Result<Self> {
        match Self::read(&Vec::from_iter(argument.cloned()))? {
            Self::Trees(trees, source) if trees.len() > 1 => {
                bail!(
                    "{source}: it holds {} trees, and this command takes one; `gltm test` compares several",
                    trees.len()
                )
            }
            given => Ok(given),
        }
    }

    /// The trees, for data whose variables are already chosen.
    pub fn into_trees(self, variables: &[String]) -> Result<Vec<Tree>> {
        Ok(match self {
            Self::Nothing => Vec::new(),
            Self::Star => vec![Tree::star(variables)?],
            Self::Trees(trees, _) => trees,
        })
    }

    /// Renames the leaves as the data spell them, and gives their places among `available` in the
    /// data's order; or `None` if no tree chooses the variables.
    pub fn bind(
        &mut self,
        available: &[String],
        noun: &str,
        prune: bool,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Vec<usize>>> {
        let Self::Trees(trees, source) = self else { return Ok(None) };
        for tree in trees.iter_mut() {
            let found = names::find(tree.names(), available);
            let lacking: Vec<&String> = tree
                .names()
                .iter()
                .zip(&found)
                .filter(|(_, at)| at.is_none())
                .map(|(name, _)| name)
                .collect();
            if let Some(twice) = lacking.iter().find(|name| available.contains(name)) {
                bail!("two {noun}s are named `{twice}`");
            }
            let matched = tree.leaves() - lacking.len();
            if !lacking.is_empty() && (!prune || matched < 3) {
                let hint =
                    if matched >= 3 { " --prune drops the leaves that have no match." } else { "" };
                return Err(anyhow!("{}{hint}", names::explain(tree.names(), available, noun))
                    .context(format!("matching {source}")));
            }
            if !lacking.is_empty() {
                notes.push(Note::new(
                    "pruned",
                    format!("Pruned from the tree, having no {noun}: {}.", names::list(&lacking)),
                ));
            }
            let shadowing: Vec<&str> = tree
                .groups()
                .map(|group| group.name)
                .filter(|name| available.iter().any(|other| other == name))
                .collect();
            if !shadowing.is_empty() {
                let list = names::list(&shadowing);
                notes.push(Note::new("hidden_not_observed", format!("Only leaves are observed: {list} names a hidden node here, and the {noun} of that name is not used.")));
            }
            *tree = tree.rename(|leaf| found[leaf].map(|at| available[at].clone()))?;
        }
        if let Some(other) = trees.iter().position(|tree| tree.names() != trees[0].names()) {
            bail!(
                "trees are compared on the same leaves, but tree {} has other leaves than tree 1; choose common ones with --columns and --prune",
                other + 1
            );
        }
        Ok(Some(
            (0..available.len())
                .filter(|&at| trees[0].names().binary_search(&available[at]).is_ok())
                .collect(),
        ))
    }

    /// Whether several of the leaves are among these names.
    pub fn has_leaves_among(&self, others: &[&str]) -> bool {
        matches!(self, Self::Trees(trees, _) if names::find(trees[0].names(), others).iter().flatten().count() >= 3)
    }
}

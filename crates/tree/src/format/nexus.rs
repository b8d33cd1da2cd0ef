//! Reading the trees of a NEXUS file; its other blocks are passed over.

use super::newick;
use super::tokens::Cursor;
use crate::{Draft, TreeError};
use std::collections::HashMap;

pub(super) fn parse(text: &str) -> Result<Vec<Draft>, TreeError> {
    let mut cursor = Cursor::new(text);
    word(&mut cursor)?;
    let (mut drafts, mut taxa, mut title) = (Vec::new(), Vec::new(), String::new());
    // Each block of taxa by its title; the trees use the last unless they are linked to another.
    let mut titled: HashMap<String, Vec<String>> = HashMap::new();
    let mut translation: HashMap<String, String> = HashMap::new();
    let mut in_trees = false;
    while !cursor.rest.is_empty() {
        match word(&mut cursor)?.to_lowercase().as_str() {
            "begin" => {
                let words = command(&mut cursor)?;
                in_trees = words.first().is_some_and(|block| block.eq_ignore_ascii_case("trees"));
                translation.clear();
            }
            "title" => title = plain(&command(&mut cursor)?.concat()),
            "taxlabels" => {
                taxa = command(&mut cursor)?;
                titled.insert(std::mem::take(&mut title), taxa.clone());
            }
            "link" if in_trees => {
                let (here, words) = (cursor, command(&mut cursor)?);
                if let Some([_, name]) =
                    words.windows(2).find(|pair| pair[0].eq_ignore_ascii_case("taxa"))
                {
                    let lacking = || here.error(format!("no block of taxa has the title `{name}`"));
                    let linked = titled.get(&plain(name)).or((titled.len() < 2).then_some(&taxa));
                    taxa = linked.ok_or_else(lacking)?.clone();
                }
            }
            "translate" if in_trees => {
                let (here, words) = (cursor, command(&mut cursor)?);
                if words.len() % 2 == 1 {
                    return Err(here.error("each entry of `translate` must be a key and a name"));
                }
                translation =
                    words.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect();
            }
            "tree" | "utree" if in_trees => {
                while !cursor.eat('=') {
                    if word(&mut cursor)?.is_empty() && cursor.peek() != Some('=') {
                        return Err(cursor.error("expected `=` after the tree's name"));
                    }
                }
                let mut draft = newick::tree(&mut cursor)?;
                translate(&mut draft, &translation, &taxa);
                drafts.push(draft);
            }
            _ => drop(command(&mut cursor)?),
        }
    }
    Ok(drafts)
}

/// NEXUS ignores case, and an underscore stands for a space.
fn plain(title: &str) -> String {
    title.to_lowercase().replace('_', " ")
}

/// A leaf is a key of the translate table, a taxon's name, or a taxon's number.
fn translate(draft: &mut Draft, translation: &HashMap<String, String>, taxa: &[String]) {
    let leaves = draft.nodes.iter_mut().filter(|node| node.children.is_empty());
    for label in leaves.filter_map(|node| node.label.as_mut()) {
        let by_number = || {
            let taxon = taxa.get(label.parse::<usize>().ok()?.checked_sub(1)?)?;
            (!taxa.contains(label)).then_some(taxon)
        };
        if let Some(name) = translation.get(label).or_else(by_number) {
            label.clone_from(name);
        }
    }
}

/// The next word, which is empty before punctuation.
fn word(cursor: &mut Cursor) -> Result<String, TreeError> {
    cursor.skip()?;
    let label = cursor.label(|c| c.is_whitespace() || "[,;=".contains(c))?;
    cursor.skip()?;
    Ok(label.text)
}

/// The remaining words of a command.
fn command(cursor: &mut Cursor) -> Result<Vec<String>, TreeError> {
    let mut words = Vec::new();
    while !cursor.eat(';') && !cursor.rest.is_empty() {
        if !cursor.eat(',') && !cursor.eat('=') {
            words.extend(Some(word(cursor)?).filter(|word| !word.is_empty()));
        }
    }
    Ok(words)
}

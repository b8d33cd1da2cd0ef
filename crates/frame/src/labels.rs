//! One label a row, and the groups that labels form.

use itertools::Itertools;
use std::collections::HashMap;
use unicode_normalization::UnicodeNormalization;

/// One label a row, stored end to end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Labels {
    text: String,
    ends: Vec<usize>,
}

/// The groups that labels form.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Levels {
    /// The distinct labels in order of appearance.
    pub names: Vec<String>,
    /// Each row's place among them.
    pub codes: Vec<usize>,
}

impl Labels {
    /// Adds a row's label. An accent may be stored with its letter or after it, and both are one.
    pub fn push(&mut self, label: &str) {
        if label.is_ascii() {
            self.text.push_str(label);
        } else {
            self.text.extend(label.nfc());
        }
        self.ends.push(self.text.len());
    }

    /// Adds the labels of further rows.
    pub fn append(&mut self, other: &Self) {
        self.ends.extend(other.ends.iter().map(|end| self.text.len() + end));
        self.text.push_str(&other.text);
    }

    /// Keeps the first rows.
    pub fn truncate(&mut self, rows: usize) {
        self.ends.truncate(rows);
        self.text.truncate(self.ends.last().copied().unwrap_or(0));
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// One row's label.
    pub fn get(&self, row: usize) -> Option<&str> {
        let end = *self.ends.get(row)?;
        Some(&self.text[row.checked_sub(1).map_or(0, |before| self.ends[before])..end])
    }

    /// The labels in order.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).filter_map(|row| self.get(row))
    }

    /// The labels of those of the given rows that exist.
    pub fn take(&self, rows: &[usize]) -> Self {
        rows.iter().filter_map(|&row| self.get(row)).collect()
    }

    /// Each row's group, counted from 0. A row without a label is a group of its own.
    pub fn groups(&self) -> Vec<usize> {
        let (mut places, mut fresh) = (HashMap::with_capacity(self.len()), 0..);
        let group = |label| match label {
            "" | "NA" => fresh.next(),
            label => *places.entry(label).or_insert_with(|| fresh.next()),
        };
        self.iter().filter_map(group).collect()
    }

    /// The groups.
    pub fn levels(&self) -> Levels {
        let (mut names, mut places) = (Vec::new(), HashMap::new());
        let code = |label| {
            *places.entry(label).or_insert_with(|| {
                names.push(String::from(label));
                names.len() - 1
            })
        };
        let codes = self.iter().map(code).collect();
        Levels { names, codes }
    }
}

impl<S: AsRef<str>> FromIterator<S> for Labels {
    fn from_iter<I: IntoIterator<Item = S>>(labels: I) -> Self {
        let mut all = Self::default();
        labels.into_iter().for_each(|label| all.push(label.as_ref()));
        all
    }
}

impl Levels {
    /// A label that occurs once and looks like a slip for a frequent one, with that one. It would
    /// silently become a group of its own.
    pub fn slip(&self) -> Option<(&str, &str)> {
        let counts = self.codes.iter().copied().counts();
        let occurring = |times: std::ops::RangeInclusive<usize>| {
            let counts = &counts;
            let names = self.names.iter().enumerate();
            names.filter(move |(level, _)| {
                counts.get(level).is_some_and(|count| times.contains(count))
            })
        };
        let plain =
            |name: &str| name.trim_end_matches('.').nfkc().collect::<String>().to_lowercase();
        let frequent: HashMap<String, &str> =
            occurring(3..=usize::MAX).map(|(_, name)| (plain(name), name.as_str())).collect();
        occurring(1..=1).find_map(|(_, name)| Some((name.as_str(), *frequent.get(&plain(name))?)))
    }
}

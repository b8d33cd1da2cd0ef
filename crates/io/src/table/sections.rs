//! Where the tables of a file start, so that two are never pooled.
//!
//! Rows that have ended do not go on below a new header that is set off by a title or a blank line, nor
//! below a blank line and a title. A header that is merely repeated, as on each page, starts nothing.

use super::notes;
use crate::FileFault;
use crate::cell;
use crate::records::{Line, is_decoration};
use gltm_frame::Place;
use gltm_frame::vocabulary::{self, is_gap};
use itertools::Itertools;
use std::ops::Range;

/// Fewer rows of numbers than this are part of a preamble.
const FEWEST_ROWS: usize = 3;

#[derive(Default)]
pub(crate) struct Sections {
    /// The first line of each table after the first.
    later: Vec<usize>,
    first: Option<usize>,
    rows: usize,
    /// The cells in the last row, and the words among them.
    width: usize,
    words: usize,
    /// Whether a blank line stood before the last row, as it does before each in some files.
    is_spaced: bool,
    pause: Pause,
    next_line: usize,
}

/// What has come since the last row.
#[derive(Default)]
struct Pause {
    start: Option<usize>,
    has_blank: bool,
    has_title: bool,
    has_names: bool,
}

impl Sections {
    /// Takes the next record, which runs over these lines.
    pub fn see(&mut self, lines: Range<usize>, cells: &[&str]) {
        let follows_blank = lines.start > std::mem::replace(&mut self.next_line, lines.end);
        self.pause.has_blank |= follows_blank || is_decoration(cells);
        let filled = || cells.iter().filter(|cell| !is_gap(cell));
        let Some(first) = filled().next().filter(|_| !is_decoration(cells)) else { return };
        self.first.get_or_insert(lines.start);
        let numbers = filled().filter(|cell| cell::is_number(cell)).count();
        let words = filled().count() - numbers;
        if first.starts_with(['#', '!']) && (self.rows == 0 || numbers == 0)
            || notes::may_be_footer(&vocabulary::plain_label(first))
        {
            return;
        }
        let is_names = numbers == 0 && words > self.words + 1 && filled().all_unique();
        // Spaces cut a title such as "Returns in 2020" into cells.
        let is_title = numbers == 0 && words == 1
            || numbers < 2 && words > self.words + 1 && cells.len() != self.width;
        if !is_names && !is_title {
            self.width = cells.len();
            return self.see_row(numbers, words);
        }
        self.pause.start.get_or_insert(lines.start);
        self.pause.has_title |= !is_names || self.pause.has_names;
        self.pause.has_names |= is_names;
    }

    fn see_row(&mut self, numbers: usize, words: usize) {
        let Pause { start, has_blank, has_title, has_names } = std::mem::take(&mut self.pause);
        let signs = [has_blank && !self.is_spaced, has_title, has_names]
            .into_iter()
            .filter(|&sign| sign)
            .count();
        self.later.extend(start.filter(|_| signs > 1 && self.rows >= FEWEST_ROWS));
        (self.is_spaced, self.words) = (has_blank && start.is_none(), words);
        self.rows += usize::from(numbers > 1);
    }

    pub fn of_lines<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Self {
        let mut sections = Self::default();
        for line in lines {
            sections
                .see(line.number..line.end(), &line.cells.iter().map(String::as_str).collect_vec());
        }
        sections
    }

    pub fn are_several(&self) -> bool {
        !self.later.is_empty()
    }

    /// The lines of the wanted table, or of the only one.
    pub fn choose(
        &self,
        wanted: Option<usize>,
        place: fn(usize) -> Place,
    ) -> Result<Range<usize>, FileFault> {
        let starts = [&[self.first.unwrap_or(1)], &self.later[..]].concat();
        match wanted.or((starts.len() == 1).then_some(1)) {
            Some(table) if (1..=starts.len()).contains(&table) => {
                Ok(starts[table - 1]..starts.get(table).copied().unwrap_or(usize::MAX))
            }
            Some(_) => Err(FileFault::NoSuchTable(starts.len())),
            None => Err(FileFault::SeveralTables(starts.into_iter().map(place).collect())),
        }
    }
}

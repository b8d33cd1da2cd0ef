//! Which character parts the cells.
//!
//! Sniffers that look for uniform rows take decimal commas for separators, and fail on aligned columns
//! and triangular matrices. These files have names above numbers, which is better evidence.

use crate::cell;
use crate::records::{Line, Separator};
use itertools::Itertools;

/// Lines that are looked at.
const SNIFFED_LINES: usize = 60;

/// What the first lines look like under one separator.
#[derive(Clone, Copy)]
struct Evidence {
    separator: Separator,
    numbers: usize,
    splits_every_line: bool,
    /// Whether most rows have one width.
    is_uniform: bool,
    /// Whether they also begin with a line of names of that width.
    is_headed: bool,
}

impl Evidence {
    fn new(separator: Separator, text: &[u8]) -> Self {
        let lines = separator.lines(text, SNIFFED_LINES);
        let numbers = |line: &Line| {
            line.cells.iter().filter(|c| cell::is_number(c.trim_end_matches('*'))).count()
        };
        let widths = lines[lines.len() / 2..].iter().counts_by(|line| line.cells.len());
        let width = widths
            .into_iter()
            .max_by_key(|&(width, count)| (count, width))
            .map_or(0, |usual| usual.0);
        // R writes no name above its row names.
        let spans =
            |line: &Line| line.cells.len() > 1 && (width - 1..=width).contains(&line.cells.len());
        let table = lines.iter().position(spans).and_then(|first| lines[first..].split_first());
        let table = table.filter(|(_, rows)| {
            5 * rows.iter().filter(|row| row.cells.len() == width).count() > 4 * rows.len()
        });
        Self {
            separator,
            numbers: lines.iter().filter(|line| line.cells.len() > 1).map(numbers).sum(),
            splits_every_line: lines.iter().all(|line| line.cells.len() > 1),
            is_uniform: table.is_some(),
            is_headed: table.is_some_and(|(first, _)| first.numbers() == 0),
        }
    }
}

impl Separator {
    /// Of those under which a header fits the rows, or else of all, the one that yields most numbers.
    pub fn of(text: &[u8]) -> Self {
        let end =
            memchr::memchr2_iter(b'\n', b'\r', text).find(|&at| at > 1 << 16).unwrap_or(text.len());
        let present = b" |,;\t".iter().filter(|byte| text[..end].contains(byte));
        let all = present.map(|&byte| Evidence::new(Self(byte), &text[..end])).collect_vec();
        let may_be_words = !all.iter().any(|one| {
            let heads_all = one.is_headed && one.splits_every_line;
            one.is_uniform && one.numbers > 0 && (heads_all || !one.separator.is_space())
        });
        let parts_words =
            |one: &Evidence| one.is_headed && may_be_words && !one.separator.is_space();
        let is_settled = |one: &Evidence| one.is_headed && one.numbers > 0 || parts_words(one);
        let rank = |one: &&Evidence| {
            (is_settled(one), parts_words(one), one.numbers, one.splits_every_line)
        };
        let Some(best) = all.iter().max_by_key(rank) else {
            return Self(b',');
        };
        // Spaces split inside cells too, and then gain a few numbers from labels such as "site 1".
        let is_as_good = |tab: &&Evidence| {
            tab.separator.0 == b'\t'
                && (3 * tab.numbers > 2 * best.numbers || is_settled(tab) && tab.numbers > 0)
        };
        all.iter().find(is_as_good).filter(|_| best.separator.is_space()).unwrap_or(best).separator
    }
}

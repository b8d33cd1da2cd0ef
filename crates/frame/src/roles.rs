//! Telling measurements from the columns that only label rows.

use crate::Head;
use itertools::Itertools;

/// What a column holds, judged from its first rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Mostly numbers. A bad cell in it is an error, not a reason to drop it.
    Measurement,
    /// Mostly text, which includes dates as they are usually written.
    Text,
    /// Numbers that name or count the rows.
    Identifier,
    /// Numbers that are dates or years.
    Date,
    /// What a program writes beside the measurements, such as a gene's place or a response's duration.
    Annotation,
}

const IDENTIFIERS: [&str; 27] = [
    "pin",
    "id",
    "ids",
    "pid",
    "sid",
    "uid",
    "idx",
    "index",
    "row",
    "rows",
    "rownames",
    "rowid",
    "unnamed",
    "subject",
    "subj",
    "participant",
    "respondent",
    "person",
    "case",
    "obs",
    "record",
    "replicate",
    "rep",
    "trial",
    "zip",
    "postcode",
    "phone",
];
const SUFFIXES: [&str; 6] = ["id", "no", "nr", "num", "number", "code"];

const GROUPS: &str = "batch block centre center chr chrom chromosome class classroom clinic cluster \
    cohort company country county couple district dyad family firm group hospital household lab litter \
    nest plate plot psu region school site state teacher team village ward";

/// The names of annotations, in families. Most are also names of measurements, so they count only beside
/// one of the family's first list that holds text or whole numbers.
const ANNOTATIONS: [[&str; 2]; 2] = [
    [
        "chr chrom chromosome seqnames seqname contig scaffold strand geneid gene genename genesymbol ensemblgeneid \
         entrezgeneid transcriptid targetid snp rsid",
        "start end stop length width pos position bp cm chromstart chromend txstart txend startposition endposition genelength \
         effectivelength efflength gc gccontent qual maf mac nchrobs entrez entrezid entrezgene",
    ],
    [
        "responseid respondentid collectorid startdate enddate recordeddate submitdate ipaddress",
        "status progress duration durationinseconds finished locationlatitude locationlongitude externalreference \
         recipientlastname recipientfirstname recipientemail qrecaptchascore lastpage seed",
    ],
];

/// Even steps are chance in fewer rows than this.
const EVEN_STEPS: usize = 5;
/// So is a first column that mostly counts up by one.
const COUNTING_STEPS: usize = 10;

impl Role {
    /// Whether a column is named like an identifier, as `id` and `case_no` are.
    pub fn is_named_as_identifier(name: &str) -> bool {
        names_identifier(&words(name))
    }

    /// The role of each column, in the light of the others.
    pub(crate) fn of_all(heads: &[Head]) -> Vec<Self> {
        let names = heads.iter().map(|head| words(&head.name).concat()).collect_vec();
        let is_in = |list: &str, name: &String| list.split_whitespace().any(|own| own == name);
        let is_code = |head: &Head| head.values.iter().all(|value| value.fract() == 0.0);
        let families = ANNOTATIONS
            .iter()
            .filter(|[sure, _]| {
                names.iter().zip(heads).any(|(name, head)| is_in(sure, name) && is_code(head))
            })
            .collect_vec();
        let role = |(at, head): (usize, &Head)| match Self::of(head, at == 0) {
            Self::Measurement
                if families.iter().copied().flatten().any(|list| is_in(list, &names[at])) =>
            {
                Self::Annotation
            }
            role => role,
        };
        heads.iter().enumerate().map(role).collect()
    }

    fn of(head: &Head, is_first: bool) -> Self {
        let (values, words) = (&head.values, words(&head.name));
        let is_whole = !values.is_empty() && values.iter().all(|value| value.fract() == 0.0);
        let steps = values.windows(2).map(|pair| pair[1] - pair[0]).collect_vec();
        let identifies = || {
            names_identifier(&words)
                || is_first && counts_up(&steps)
                || head.cells.iter().any(|cell| is_zero_padded(cell))
        };
        if 2 * head.numbers < head.cells.len() {
            Self::Text
        } else if names_date(&words) || is_whole && are_dates(values, &words) {
            Self::Date
        } else if is_first && head.is_unnamed || are_even(&steps) || is_whole && identifies() {
            Self::Identifier
        } else {
            Self::Measurement
        }
    }
}

/// Whether a column goes through the same few labels again and again, as a long table's key does.
pub(crate) fn cycles(head: &Head) -> bool {
    let period = head.cells.iter().unique().count();
    period >= 3
        && head.cells.len() >= 2 * period
        && head.cells.iter().zip(&head.cells[period..]).all(|(a, b)| a == b)
}

/// Whether a column's name is that of a kind of cluster.
pub(crate) fn names_group(name: &str) -> bool {
    let is_group = |word: &String| {
        GROUPS.split_whitespace().any(|group| group == word.strip_suffix("id").unwrap_or(word))
    };
    match &words(name)[..] {
        [word] => is_group(word),
        [word, last] => is_group(word) && SUFFIXES.contains(&last.as_str()),
        _ => false,
    }
}

/// Whether numbers may be the codes of many groups: whole, and with many levels or in long runs.
pub(crate) fn may_be_codes(head: &Head) -> bool {
    let values = &head.values;
    let is_in_runs =
        || values.iter().dedup().count() == values.iter().map(|x| x.to_bits()).unique().count();
    !values.is_empty()
        && values.iter().all(|value| value.fract() == 0.0)
        && (!gltm_stats::ordinal::has_few_levels(values.iter().copied()) || is_in_runs())
}

fn names_date(words: &[String]) -> bool {
    words.iter().any(|word| ["date", "datetime", "timestamp"].contains(&word.as_str()))
}

/// Years under that name, or days such as 20200131.
fn are_dates(values: &[f64], words: &[String]) -> bool {
    let is_day = |&value: &f64| {
        let (year, month, day) =
            (value as i64 / 10_000, value as i64 / 100 % 100, value as i64 % 100);
        (1800..2200).contains(&year) && (1..=12).contains(&month) && (1..=31).contains(&day)
    };
    let says_year = words.first().is_some_and(|word| word == "year");
    says_year && values.iter().all(|year| (1000.0..2200.0).contains(year))
        || values.iter().all(is_day)
}

fn names_identifier(words: &[String]) -> bool {
    match words.iter().map(String::as_str).collect_vec()[..] {
        [] => true,
        [word] => {
            let is_compound =
                word.strip_suffix("id").is_some_and(|stem| IDENTIFIERS.contains(&stem));
            IDENTIFIERS.contains(&word) || SUFFIXES.contains(&word) || is_compound
        }
        ["id" | "unnamed", ..] | [.., "id"] => true,
        [first, .., last] => IDENTIFIERS.contains(&first) && SUFFIXES.contains(&last),
    }
}

fn are_even(steps: &[f64]) -> bool {
    steps.len() >= EVEN_STEPS
        && steps.iter().all(|step| *step != 0.0 && (step / steps[0] - 1.0).abs() < 1e-6)
}

fn counts_up(steps: &[f64]) -> bool {
    let by_one = steps.iter().filter(|&&step| step == 1.0).count();
    steps.len() >= COUNTING_STEPS
        && steps.iter().all(|&step| step >= 1.0)
        && 2 * by_one > steps.len()
}

fn is_zero_padded(cell: &str) -> bool {
    cell.len() > 2 && cell.starts_with('0') && !cell.contains(['.', ',', 'e', 'E'])
}

/// The lower-case words of a name, cut at punctuation and where a capital follows a small letter.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(name.chars()).tuple_windows() {
        if before.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

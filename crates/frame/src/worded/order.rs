//! The order of answers in English words, where it is plain.

use itertools::Itertools;

/// Scales from low to high. Commas part the steps, and bars the answers whose order is not plain.
const SCALES: [&str; 11] = [
    "no|n|false|incorrect|wrong|absent|fail, yes|y|true|correct|right|present|pass",
    "no, maybe|sometimes|somewhat|partly, yes",
    "never|not at all|none of the time|at no time, almost never, very rarely|very seldom, \
     rarely|seldom|hardly ever|a little of the time|once in a while, sometimes|occasionally|some of the time, \
     about half the time|half the time, fairly often|quite often, often|frequently, \
     usually|mostly|most of the time|very often|very frequently, almost always|nearly always, always|all the time|all of the time",
    "not at all, several days, more than half the days|over half the days, nearly every day",
    "not at all|none|very slightly or not at all, very little|not much|not very, a little|a little bit|a bit|slightly|mildly, \
     somewhat|some, moderately|a moderate amount|fairly, quite|quite a bit|quite a lot, very|a lot|much, \
     very much|a great deal, extremely|completely",
    "terrible|awful, very poor|very bad, poor|bad, below average, fair|average|ok|acceptable|neutral, above average, good, very good, excellent",
    "none|absent, minimal|very mild, mild|slight, moderate, severe, very severe|extreme",
    "none, very low, low, medium|moderate|average, high, very high",
    "never, yearly|once a year, less than monthly|less than once a month, monthly|once a month, weekly|once a week, \
     several times a week, daily|every day|daily or almost daily",
    "very much worse, much worse, worse, somewhat worse, slightly worse|a little worse, same|the same|about the same|no change, \
     slightly better|a little better, somewhat better, better, much better, very much better",
    "definitely not, probably not, possibly|maybe|might or might not, probably|probably yes, definitely|definitely yes",
];

/// How much of a quality an answer claims, from little to much. No word at all is the empty step.
const DEGREES: &str = "not at all, not very|not so|not really|not much, slightly|a little|a bit|mildly, \
    somewhat|tend to|partly|partially, moderately|fairly|rather, quite|mostly, , very|strongly|highly|very much, \
    very strongly|extremely|completely|totally|definitely|entirely|absolutely";
/// The steps of [`DEGREES`] that deny the quality.
const DENIALS: usize = 2;
const MIDDLES: [&str; 7] =
    ["neutral", "undecided", "neither", "uncertain", "unsure", "not sure", "mixed"];
const OPPOSITES: [(&str, &str); 7] = [
    ("false", "true"),
    ("oppose", "support"),
    ("oppose", "favor"),
    ("oppose", "favour"),
    ("worse", "better"),
    ("difficult", "easy"),
    ("negative", "positive"),
];
const SHORT_NO_ANSWERS: [&str; 4] = ["na", "n a", "dk", "dk na"];
const NO_ANSWERS: [&str; 29] = [
    "dont know",
    "do not know",
    "refus",
    "not applicable",
    "does not apply",
    "no answer",
    "not answered",
    "prefer not",
    "missing",
    "not asked",
    "skipped",
    "inapplicable",
    "no opinion",
    "cant say",
    "cannot say",
    "cant choose",
    "cannot choose",
    "unable to rate",
    "unable to judge",
    "unable to answer",
    "weiß nicht",
    "weiss nicht",
    "keine angabe",
    "ne sait pas",
    "ne sais pas",
    "no sabe",
    "no contesta",
    "non so",
    "weet niet",
];

/// In lower case, with single spaces and without punctuation.
pub(super) fn plain(answer: &str) -> String {
    let spaced =
        answer.to_lowercase().replace(['\'', '’'], "").replace(|c: char| !c.is_alphanumeric(), " ");
    spaced.split_whitespace().join(" ")
}

/// Whether words say that a question was not answered.
pub(crate) fn is_no_answer(words: &str) -> bool {
    let words = plain(&words.replace(|c: char| c.is_ascii_digit(), ""));
    SHORT_NO_ANSWERS.contains(&words.as_str())
        || NO_ANSWERS.iter().any(|start| words.starts_with(start))
}

/// Whether words belong in the middle of a scale, if they belong on it at all.
pub(crate) fn is_middle(words: &str) -> bool {
    MIDDLES.iter().any(|middle| plain(words).starts_with(middle))
}

/// The answers from low to high, if that order is plain.
pub(super) fn of<'a>(answers: &[&'a str]) -> Option<Vec<&'a str>> {
    let words = answers.iter().map(|answer| plain(answer)).collect_vec();
    let on_scale =
        |scale: &&str| words.iter().map(|answer| Some(step(scale, answer)? as i64)).collect();
    let numbered =
        answers.iter().map(|answer| number(answer).filter(|_| !is_no_answer(answer))).collect();
    let mut rankings =
        std::iter::once(numbered).chain(SCALES.iter().map(on_scale)).chain([by_degree(&words)]);
    let ranks: Vec<i64> = rankings
        .find_map(|ranks: Option<Vec<i64>>| ranks.filter(|ranks| ranks.iter().all_unique()))?;
    Some(ranks.into_iter().zip(answers).sorted().map(|(_, &answer)| answer).collect())
}

fn step(scale: &str, words: &str) -> Option<usize> {
    scale.split(',').position(|step| step.split('|').any(|own| own.trim() == words))
}

/// The number in `4`, `1 - Never`, `5 = Always` or `Agree (4)`, but not in `2-4 times`.
pub(super) fn number(answer: &str) -> Option<i64> {
    let closing = || answer.strip_suffix(')')?.rsplit_once('(')?.1.parse().ok();
    let end = answer
        .char_indices()
        .find(|&(at, c)| !c.is_ascii_digit() && (at > 0 || c != '-'))
        .map_or(answer.len(), |found| found.0);
    let (digits, rest) = (&answer[..end], answer[end..].trim_start());
    let words = rest.strip_prefix(['-', '–', '=', '.', ':', ')', '(']).map(str::trim_start);
    // One letter, as in `5.l`, is a slip of the finger.
    let is_word = |words: &str| {
        words.chars().take_while(|c| c.is_alphabetic()).count() > 1
            || words.starts_with(char::is_alphabetic) && words.contains(' ')
    };
    let is_label = rest.is_empty() || words.is_some_and(is_word);
    digits.parse().ok().filter(|_| is_label).or_else(closing)
}

/// Degrees of one quality and of its opposite, such as "strongly disagree" to "agree a little".
fn by_degree(answers: &[String]) -> Option<Vec<i64>> {
    let parts: Vec<Option<(usize, &str)>> = answers
        .iter()
        .map(|answer| (!is_middle(answer)).then(|| degree_and_quality(answer)))
        .collect();
    let qualities = parts.iter().flatten().map(|part| part.1).unique().collect_vec();
    let denied = match qualities[..] {
        [_] if parts.iter().flatten().count() > 1 => None,
        [a, b] if denies(a, b) => Some(a),
        [a, b] if denies(b, a) => Some(b),
        _ => return None,
    };
    let lacks = |degree: usize| degree < DENIALS;
    let rank = |part: &Option<(usize, &str)>| match *part {
        None => Some(0),
        Some((degree, _)) if lacks(degree) => {
            denied.is_none().then_some(degree as i64 - DENIALS as i64)
        }
        Some((degree, quality)) => {
            Some(if Some(quality) == denied { -(degree as i64) } else { degree as i64 })
        }
    };
    parts.iter().map(rank).collect()
}

/// The step of the longest degree before or after the quality.
fn degree_and_quality(answer: &str) -> (usize, &str) {
    let degrees = DEGREES
        .split(',')
        .enumerate()
        .flat_map(|(step, all)| all.split('|').map(move |degree| (step, degree.trim())));
    let split = |(step, degree): (usize, &str)| {
        let before = answer.strip_prefix(degree).and_then(|rest| rest.strip_prefix(' '));
        let after = || answer.strip_suffix(degree)?.strip_suffix(' ');
        Some((step, if degree.is_empty() { answer } else { before.or_else(after)? }))
    };
    degrees.filter_map(split).min_by_key(|(_, quality)| quality.len()).unwrap_or((0, answer))
}

fn denies(low: &str, high: &str) -> bool {
    let by_prefix = ["dis", "un", "in", "im", "ir", "not "]
        .iter()
        .any(|prefix| low.strip_prefix(prefix) == Some(high));
    by_prefix || OPPOSITES.contains(&(low, high))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_orders_are_found() {
        for scale in [
            "Strongly disagree;Disagree;Somewhat disagree;Neither agree nor disagree;Somewhat agree;Agree;Strongly agree",
            "Disagree strongly;Disagree a little;Neutral; no opinion;Agree a little;Agree strongly",
            "Very Inaccurate;Moderately Inaccurate;Slightly Inaccurate;Slightly Accurate;Moderately Accurate;Very Accurate",
            "Not at all important;Slightly important;Moderately important;Very important;Extremely important",
            "Not true;Somewhat true;Very true",
            "Definitely false;Mostly false;Mostly true;Definitely true",
            "Never;Rarely;Sometimes;Often;Always",
            "Not at all;Several days;More than half the days;Nearly every day",
            "Not at all;A little;Moderately;Quite a bit;Extremely",
            "1 - Poor;2;3;4;5 = Great",
            "no;YES",
        ] {
            let scale = scale.replace("; ", ", ");
            let ordered = scale.split(';').collect_vec();
            assert_eq!(of(&ordered.iter().copied().sorted().collect_vec()), Some(ordered));
        }
    }

    #[test]
    fn doubtful_orders_are_not_guessed() {
        for answers in [
            "Never;Sometimes;Occasionally;Always",
            "Disagree;Agree;Don't know",
            "1 - Never;2 - Often;9 - Don't know",
            "red;green;blue",
            "Agree;Satisfied",
            "2-4 times a month;2-3 times a week",
            "Nie;Selten;Oft",
        ] {
            assert_eq!(of(&answers.split(';').collect_vec()), None, "{answers}");
        }
    }
}

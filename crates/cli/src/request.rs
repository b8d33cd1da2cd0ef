//! From flags to a request, and back from a request's options to flags.

use crate::flags::{self, Files, Levels, Mark, Set};
use anyhow::{Context, Result, anyhow, bail};
use gltm_analysis::blocks::{TetradOptions, TetradSet};
use gltm_analysis::{
    Command, ConstraintsOptions, CurveColumns, CvaOptions, Frame, Given, Idiom, MendOptions, Opt,
};
use gltm_analysis::{
    PosteriorOptions, Reading, Request, SILENT, Scale, SearchOptions, Transform, Worded,
};
use gltm_io::{Decimal, FrameError, Input};
use std::path::Path;

/// Options as flags, ready to paste into a shell.
pub const FLAGS: Idiom = Idiom::new(flag, |command| format!("gltm {command}"));
/// A page has room for longer lists than a screen.
const TOP_ON_A_PAGE: usize = 10;

fn flag(option: Opt, value: Option<&str>) -> String {
    let flag = format!("--{}", option.keyword().replace('_', "-"));
    let is_plain = |value: &str| value.chars().all(|c| c.is_alphanumeric() || ",._-".contains(c));
    match value {
        None => flag,
        Some(value) if is_plain(value) => format!("{flag} {value}"),
        Some(value) => format!("{flag} '{}'", value.replace('\'', "'\\''")),
    }
}

/// Bars part answers that have commas in them.
fn levels(scale: &str) -> Vec<String> {
    scale
        .split(if scale.contains('|') { '|' } else { ',' })
        .map(|level| level.trim().into())
        .collect()
}

/// A request without its trees, and the files around it.
pub struct Job<'a> {
    pub request: Request,
    pub data: Option<&'a Path>,
    pub labels: Option<&'a Path>,
    pub samples: Option<&'a Path>,
    /// Each a file or a tree's text.
    pub trees: &'a [String],
    pub files: Option<&'a Files>,
    pub newick: Option<&'a flags::Newick>,
}

impl<'a> Job<'a> {
    fn new(command: Command, seed: u64, flags: &flags::Reading, trees: &'a [String]) -> Self {
        let decimal = flags.decimal.map(|mark| match mark {
            Mark::Point => Decimal::Point,
            Mark::Comma => Decimal::Comma,
        });
        let reading = Reading {
            transpose: flags.transpose,
            missing_codes: flags.na.clone(),
            as_is: flags.as_is,
            decimal,
            header: flags.header,
            sheet: flags.sheet.clone(),
            levels: flags.levels.iter().map(|scale| levels(scale)).collect(),
            table: flags.table,
            separator: flags.separator,
            encoding: flags.encoding.clone(),
            counts: flags.counts,
        };
        let request = Request {
            reading,
            columns: flags.columns.clone(),
            prune: flags.prune,
            ..Request::new(command, seed)
        };
        Self { request, trees, data: None, labels: None, samples: None, files: None, newick: None }
    }

    /// For a command on rows or on a sample's matrix.
    fn on(data: &'a flags::Data, command: Command, seed: u64, trees: &'a [String]) -> Self {
        let mut job = Self {
            data: Some(&data.data),
            samples: data.samples.as_deref(),
            ..Self::new(command, seed, &data.reading, trees)
        };
        job.request.n = data.n.map(|n| n as usize);
        let settings = &mut job.request.settings;
        (settings.zero_mean, settings.listwise) = (data.zero_mean, data.missing.is_some());
        settings.transform = data.transform.map(|transform| match transform {
            flags::Transform::Log => Transform::Log,
            flags::Transform::Log1p => Transform::Log1p,
            flags::Transform::Ranks => Transform::Ranks,
            flags::Transform::Returns => Transform::Returns,
        });
        settings.scale = match (data.continuous, data.ordinal) {
            (true, _) => Scale::Continuous,
            (_, true) => Scale::Ordinal,
            _ => Scale::Auto,
        };
        job
    }

    fn dependence(mut self, flags: &flags::Dependence) -> Self {
        self.request.covariates = flags.covariates.clone();
        self.request.cluster = flags.cluster.clone();
        self.request.settings.block = flags.block.map(|rows| rows as usize);
        self
    }

    fn top(mut self, flags: flags::Top) -> Self {
        self.request.settings.top = flags.top.map_or(self.request.settings.top, |top| top as usize);
        self
    }

    fn levels(mut self, flags: Levels) -> Self {
        self.request.settings.alpha = flags.alpha;
        self.top(flags.top)
    }

    fn levels_and_files(mut self, levels: Levels, files: &'a Files) -> Self {
        if files.report.is_some() || files.export.is_some() {
            self.request.settings.top = TOP_ON_A_PAGE;
        }
        Self { files: Some(files), ..self.levels(levels) }
    }
}

pub fn test(flags: &flags::Test, seed: u64) -> Job<'_> {
    let job = Job::on(&flags.data, Command::Test, seed, &flags.tree);
    job.dependence(&flags.dependence).levels_and_files(flags.levels, &flags.files)
}

pub fn fit(flags: &flags::Fit, seed: u64) -> Job<'_> {
    let job = Job::on(&flags.data, Command::Fit, seed, std::slice::from_ref(&flags.tree));
    Job {
        files: Some(&flags.files),
        newick: Some(&flags.newick),
        ..job.dependence(&flags.dependence)
    }
}

pub fn scores(flags: &flags::Scores, seed: u64) -> Job<'_> {
    Job::on(&flags.data, Command::Scores, seed, std::slice::from_ref(&flags.tree))
        .dependence(&flags.dependence)
}

pub fn search(flags: &flags::Search, seed: u64) -> Job<'_> {
    let options = SearchOptions {
        resamples: flags.bootstrap.map(|count| count as usize),
        collapse: flags.collapse,
    };
    let command = flags.factors.map_or(Command::Search(options), Command::Factors);
    let job = Job::on(&flags.data, command, seed, flags.tree.as_slice());
    let job = job.dependence(&flags.dependence).levels_and_files(flags.levels, &flags.files);
    Job { newick: Some(&flags.newick), ..job }
}

pub fn mend(flags: &flags::Mend, seed: u64) -> Job<'_> {
    let command = Command::Mend(MendOptions { most: flags.most, outgroup: flags.outgroup.clone() });
    let job = Job::on(&flags.data, command, seed, flags.tree.as_slice());
    let job = job.dependence(&flags.dependence).levels_and_files(flags.levels, &flags.files);
    Job { newick: Some(&flags.newick), ..job }
}

pub fn posterior(flags: &flags::Posterior, seed: u64) -> Job<'_> {
    let flags::Posterior { draws, positive, prior_df, prior_scale, .. } = *flags;
    let command = Command::Posterior(PosteriorOptions { draws, positive, prior_df, prior_scale });
    Job::on(&flags.data, command, seed, flags.tree.as_slice()).top(flags.top)
}

pub fn tetrads(flags: &flags::Tetrads, seed: u64, say: Idiom) -> Result<Job<'_>> {
    let four = |text: &String| {
        let names: Vec<String> = text.split([',', '|']).map(|name| name.trim().into()).collect();
        <[String; 4]>::try_from(names)
            .map_err(|_| anyhow!("{} takes four names, not `{text}`", say.name(Opt::Quartet)))
    };
    let set = match flags.set {
        Some(Set::Defining) => TetradSet::Defining,
        _ if flags.quartet.is_empty() => TetradSet::Complete,
        _ => TetradSet::Listed(flags.quartet.iter().map(four).collect::<Result<_>>()?),
    };
    let split = (!flags.split.is_empty()).then(|| flags.split.clone());
    let options =
        TetradOptions { set, split, classical: flags.classical, bootstrap: flags.bootstrap };
    Ok(Job::on(&flags.data, Command::Tetrads(options), seed, flags.tree.as_slice())
        .levels(flags.levels))
}

pub fn constraints(flags: &flags::Constraints, seed: u64) -> Job<'_> {
    let command = Command::Constraints(ConstraintsOptions {
        positive: flags.positive,
        tolerance: flags.tolerance,
    });
    let job = Job::new(command, seed, &flags.reading, std::slice::from_ref(&flags.tree));
    Job { data: flags.matrix.as_deref(), ..job.top(flags.top) }
}

pub fn cva(flags: &flags::Cva, seed: u64) -> Job<'_> {
    let columns =
        CurveColumns { group: flags.group.clone(), unit: flags.unit.clone(), shape: flags.shape };
    let permutations = flags.permutations.map(|count| count as usize);
    let command = Command::Cva(columns, CvaOptions { components: flags.components, permutations });
    let job = Job::new(command, seed, &flags.reading, flags.tree.as_slice()).levels(flags.levels);
    Job {
        data: Some(&flags.data),
        labels: flags.labels.as_deref(),
        files: Some(&flags.files),
        ..job
    }
}

/// A file, or with `-` standard input.
pub fn frame(path: &Path, say: Idiom) -> Result<Frame> {
    let input = match path == Path::new("-") {
        true => Input::reader("standard input", std::io::stdin().lock()),
        false => Input::file(path),
    };
    Ok(input.map_err(worded(say))?.into_frame())
}

/// The first two cells of each line of a table, which may or may not begin with a header.
pub fn samples(frame: &Frame, say: Idiom) -> Result<Vec<[String; 2]>> {
    let table = frame
        .table(&Reading { header: true, as_is: true, ..Reading::default() })
        .map_err(worded(say))?;
    let [first, second, ..] = table.names() else {
        bail!("{}: {} needs two columns", frame.name(), say.name(Opt::Samples))
    };
    let columns = table.read_labels(&[0, 1], SILENT).map_err(worded(say))?;
    let lines = [(first.as_str(), second.as_str())]
        .into_iter()
        .chain(columns[0].iter().zip(columns[1].iter()));
    Ok(lines.map(|(first, second)| [first.into(), second.into()]).collect())
}

/// Reads an argument of --tree as a file or as text.
pub fn tree(argument: &str, say: Idiom) -> Result<Given> {
    let looks_like_text = argument.trim_start().starts_with(['(', '[', '#'])
        || ["=~", "= ~", "~~"].iter().any(|operator| argument.contains(operator))
        || argument.ends_with(';');
    if argument.eq_ignore_ascii_case("star") || looks_like_text && !Path::new(argument).exists() {
        return Given::parse(&say.name(Opt::Tree), argument).context(say.name(Opt::Tree));
    }
    let text = Input::file(argument).and_then(|file| file.read_text()).map_err(worded(say))?;
    Given::parse(argument, &text).context(argument.to_owned())
}

fn worded(say: Idiom) -> impl Fn(FrameError) -> anyhow::Error {
    move |fault| anyhow!(fault.words(say))
}

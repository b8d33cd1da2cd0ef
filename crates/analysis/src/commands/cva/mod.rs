//! `cva`.

mod components;
mod rows;

pub use rows::{BoxRow, ComponentRow, CvaBody, DirectionRow, Normality};

use crate::note::keep;
use crate::{
    AnalysisError, Answer, Conflict, Control, CurveFault, CurveNote, Description, Note, Opt,
};
use crate::{SampleInfo, Setting, Settings};
use gltm_cva::{Axis, BoxM, Cva, CvaError, Homogeneity, Observations};
use gltm_frame::{Labels, Levels};
use gltm_stats::effort;
use gltm_tree::AsNetwork;
use itertools::Itertools;

/// The thesis keeps the components with at least this share.
const LEAST_SHARE: f64 = 0.001;

/// Curves or matrices with their labels.
#[derive(Clone, Debug)]
pub struct Curves {
    /// The observations one after another, each row after row, with NaN for gaps.
    pub values: Vec<f64>,
    /// F and T.
    pub shape: (usize, usize),
    /// Each observation's group.
    pub groups: Labels,
    /// Each observation's unit (a word, a condition), to test each component for a tree.
    pub units: Option<Labels>,
    /// What the reading had to say.
    pub notes: Vec<Note>,
}

/// Options of [`cva()`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CvaOptions {
    /// The components to keep; `None` keeps those with at least 0.1%.
    pub components: Option<usize>,
    /// The permutations behind Box's M; `None` is 999, or fewer for large data.
    pub permutations: Option<usize>,
}

/// Separable canonical variate analysis, and with units a tree test of each component. A tree's
/// leaves must be among the groups.
pub fn cva(
    curves: Curves,
    tree: Option<&dyn AsNetwork>,
    options: CvaOptions,
    settings: &Settings,
    control: Control,
) -> Result<Answer<CvaBody>, AnalysisError> {
    settings.check()?;
    let tree = tree.map(AsNetwork::as_network);
    if tree.is_some() && curves.units.is_none() {
        return Err(CurveFault::TreeNeedsUnits.into());
    }
    let read = curves.groups.len();
    let (Curves { values, shape, groups, units, mut notes }, kept) = curves.complete()?;
    let (groups, units) =
        (levels(&groups, "groups")?, levels(&units.unwrap_or_default(), "units")?);
    let observations = Observations::new(values, shape, groups.codes.clone())?;
    let lone = groups.names.iter().zip(observations.sizes()).filter(|(_, size)| **size == 1);
    let lone = lone.map(|(name, _)| name.clone()).collect_vec();
    notes.extend((!lone.is_empty()).then(|| CurveNote::LoneObservations(lone).into()));

    tracing::debug!(n = kept.len(), "decomposing");
    let found = Cva::new(&observations)?;
    let count = options.components.unwrap_or(found.count_with_share(LEAST_SHARE).max(1));
    if !(1..=found.components.len()).contains(&count) {
        return Err(
            Conflict::OutOfRange(Opt::Components, 1.0, found.components.len() as f64).into()
        );
    }
    let permutations = options.permutations.unwrap_or(effort::cva::permutations(
        kept.len(),
        shape,
        groups.names.len(),
    ));
    let direction = |axis: Axis| {
        let varies = found.directions[axis as usize].within.rows() > 1;
        let (seed, permutations) =
            (settings.seed_for("box"), if varies { permutations } else { 0 });
        let tested = gltm_cva::homogeneity(&observations, axis, permutations, seed, control);
        tested.map(|tested| describe(&found, axis, count, box_rows(tested, &groups.names)))
    };
    let labels =
        |(a, &place): (usize, &usize)| (place, groups.codes[a], units.codes.get(a).copied());
    let mut body = CvaBody {
        shape: shape.into(),
        group_sizes: observations.sizes().to_vec(),
        permutations,
        directions: [direction(Axis::First)?, direction(Axis::Second)?],
        components: untested(&found, &observations, count)?,
        observations: kept.iter().enumerate().map(labels).collect(),
        units: units.names,
    };
    for (&DirectionRow { rank, points, .. }, direction) in
        body.directions.iter().zip(["first", "second"])
    {
        notes.extend(
            (rank < points).then(|| CurveNote::SingularWithin { direction, rank, points }.into()),
        );
    }
    if !body.units.is_empty() {
        body = keep(
            &mut notes,
            components::test(body, &groups.names, tree.as_deref(), settings, control)?,
        );
    }
    let kind = Description { name: "curves", ..Description::CONTINUOUS };
    let sample =
        SampleInfo { n: kept.len(), rows_read: read, ..SampleInfo::new(groups.names, kind) };
    let applied =
        [("components", Setting::Count(count)), ("permutations", Setting::Count(permutations))];
    Ok(Answer::new("cva", settings, applied, notes, sample, body))
}

impl Curves {
    /// The observations that have no gap, and their places among all.
    fn complete(mut self) -> Result<(Self, Vec<usize>), CvaError> {
        let ((rows, columns), read) = (self.shape, self.groups.len());
        let size = rows.saturating_mul(columns);
        let has_all_labels = self.units.as_ref().is_none_or(|units| units.len() == read);
        if size == 0 || self.values.len() != size.saturating_mul(read) || !has_all_labels {
            return Err(CvaError::Shape {
                values: self.values.len(),
                observations: read,
                rows,
                columns,
            });
        }
        let kept = self
            .values
            .chunks(size)
            .positions(|x| !x.iter().any(|value| value.is_nan()))
            .collect_vec();
        if kept.len() < read {
            self.notes.push(CurveNote::Incomplete(read - kept.len(), read).into());
            for (to, &from) in kept.iter().enumerate() {
                self.values.copy_within(from * size..(from + 1) * size, to * size);
            }
            self.values.truncate(kept.len() * size);
            (self.groups, self.units) =
                (self.groups.take(&kept), self.units.map(|units| units.take(&kept)));
        }
        Ok((self, kept))
    }
}

fn levels(labels: &Labels, among: &'static str) -> Result<Levels, CurveFault> {
    let levels = labels.levels();
    match levels.slip() {
        Some((written, meant)) => {
            Err(CurveFault::Slip { among, written: written.into(), meant: meant.into() })
        }
        None => Ok(levels),
    }
}

fn untested(
    found: &Cva,
    observations: &Observations,
    count: usize,
) -> Result<Vec<ComponentRow>, CvaError> {
    let scores = found.scores(observations, count)?;
    let cumulative = running(found.components.iter().map(|component| component.share));
    let row = |k: usize| ComponentRow {
        share: found.components[k].share,
        cumulative: cumulative[k],
        variates: [found.components[k].variates.0 + 1, found.components[k].variates.1 + 1],
        test: None,
        normality: None,
        scores: scores.columns().map(|column| column[k]).collect(),
        table: Vec::new(),
    };
    Ok((0..count).map(row).collect())
}

fn running(shares: impl Iterator<Item = f64>) -> Vec<f64> {
    let add = |sum: &mut f64, share: f64| {
        *sum = (*sum + share).min(1.0);
        Some(*sum)
    };
    shares.scan(0.0, add).collect()
}

/// Box's M over all groups, and then for each against the rest.
fn box_rows(tested: Option<Homogeneity>, groups: &[String]) -> Vec<BoxRow> {
    let Some(Homogeneity { overall, against_rest, .. }) = tested else { return Vec::new() };
    let row = |group, BoxM { statistic, chi_square, df, p_value }| BoxRow {
        group,
        statistic,
        chi_square,
        df,
        p_value,
    };
    let each = groups
        .iter()
        .zip(against_rest)
        .filter_map(|(group, test)| Some(row(Some(group.clone()), test?)));
    std::iter::once(row(None, overall)).chain(each).collect()
}

/// One direction, with the variates that the first `count` components use.
fn describe(found: &Cva, axis: Axis, count: usize, box_m: Vec<BoxRow>) -> DirectionRow {
    let direction = &found.directions[axis as usize];
    let variates =
        found.components[..count].iter().map(|one| <[usize; 2]>::from(one.variates)[axis as usize]);
    let used = variates.max().map_or(0, |last| last + 1);
    DirectionRow {
        points: direction.within.rows(),
        rank: direction.rank,
        shares: direction.shares(),
        cumulative: running(direction.shares().into_iter()),
        box_m,
        loadings: direction.loadings.columns().take(used).map(<[f64]>::to_vec).collect(),
        within: direction.within.to_rows(),
        between: direction.between.to_rows(),
    }
}

//! `gltm cva`.

use crate::{
    AnalysisError, Answer, Dataset, Note, SampleInfo, Scale, Setting, Settings, TestBody, naming,
    unsupported,
};
use gltm_cva::{Axis, BoxM, Cva, Observations};
use gltm_linalg::Matrix;
use gltm_stats::{Counter, Progress, Rows, SILENT, Seed};
use gltm_tree::{Tree, names};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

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
    pub groups: Vec<String>,
    /// Each observation's unit (a word, a condition), to test each component for a tree.
    pub units: Option<Vec<String>>,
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

/// One of Box's tests.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BoxRow {
    /// The group that is set against the rest; `None` for all groups at once.
    pub group: Option<String>,
    /// M.
    pub statistic: f64,
    /// Box's scaled statistic.
    pub chi_square: f64,
    /// Its degrees of freedom.
    pub df: usize,
    /// From permutations.
    pub p_value: f64,
}

/// One direction of the observations.
#[derive(Clone, Debug, Serialize)]
pub struct DirectionRow {
    /// The points along it.
    pub points: usize,
    /// The rank of its within-group covariance.
    pub rank: usize,
    /// The variates' shares, largest first.
    pub shares: Vec<f64>,
    /// Their running sums.
    pub cumulative: Vec<f64>,
    /// Box's M over all groups, and then for each against the rest.
    pub box_m: Vec<BoxRow>,
    /// The weights of each variate that a kept component uses.
    pub loadings: Vec<Vec<f64>>,
    /// The covariance within groups, for drawing.
    #[serde(skip)]
    pub within: Vec<Vec<f64>>,
    /// The covariance between groups, for drawing.
    #[serde(skip)]
    pub between: Vec<Vec<f64>>,
}

/// Mardia's test of a component's table.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Normality {
    /// The complete units.
    pub n: usize,
    /// The skewness.
    pub skewness: f64,
    /// Its p-value.
    pub skewness_p_value: f64,
    /// The kurtosis.
    pub kurtosis: f64,
    /// Its p-value.
    pub kurtosis_p_value: f64,
}

/// One component.
#[derive(Clone, Debug, Serialize)]
pub struct ComponentRow {
    /// Its share of the between- to within-group variation.
    pub share: f64,
    /// The sum of the shares so far.
    pub cumulative: f64,
    /// Its variate of each direction, from 1.
    pub variates: [usize; 2],
    /// The tree test of its table of unit means.
    pub test: Option<Answer<TestBody>>,
    /// Whether that table looks Gaussian.
    pub normality: Option<Normality>,
    /// Each observation's score.
    #[serde(skip)]
    pub scores: Vec<f64>,
    /// For each group, each unit's mean score, with NaN where it has none.
    #[serde(skip)]
    pub table: Vec<Vec<f64>>,
}

/// The findings of [`cva()`]. The sample's variables are the groups.
#[derive(Clone, Debug, Serialize)]
pub struct CvaBody {
    /// F and T.
    pub shape: [usize; 2],
    /// The observations in each group.
    pub group_sizes: Vec<usize>,
    /// The units.
    pub units: Vec<String>,
    /// The permutations behind Box's M.
    pub permutations: usize,
    /// The first direction and the second.
    pub directions: [DirectionRow; 2],
    /// The components kept, largest first.
    pub components: Vec<ComponentRow>,
    /// For each observation used: its place in the input from 0, its group and its unit.
    #[serde(skip)]
    pub observations: Vec<(usize, usize, Option<usize>)>,
}

/// Separable canonical variate analysis, and with units a tree test of each component. A tree's
/// leaves must be among the groups.
pub fn cva(
    curves: Curves,
    tree: Option<&Tree>,
    options: CvaOptions,
    settings: &Settings,
    progress: Progress,
) -> Result<Answer<CvaBody>, AnalysisError> {
    let Curves { mut values, shape, groups, units, mut notes } = curves;
    let (size, read) = (shape.0 * shape.1, groups.len());
    if values.len() != size * read
        || size == 0
        || units.as_ref().is_some_and(|units| units.len() != read)
    {
        return Err(gltm_cva::CvaError::Shape {
            values: values.len(),
            observations: read,
            rows: shape.0,
            columns: shape.1,
        }
        .into());
    }
    if tree.is_some() && units.is_none() {
        return unsupported(
            "--tree needs --unit, the column whose values are the rows of each component's table",
        );
    }
    let kept: Vec<usize> =
        values.chunks(size).positions(|x| !x.iter().any(|value| value.is_nan())).collect();
    if kept.len() < read {
        notes.push(Note::new(
            "incomplete_observations",
            format!("Left out {} of {read} observations, which have gaps.", read - kept.len()),
        ));
        kept.iter()
            .enumerate()
            .for_each(|(to, &from)| values.copy_within(from * size..(from + 1) * size, to * size));
        values.truncate(kept.len() * size);
    }
    let levels = |labels: Vec<String>| naming::levels(kept.iter().map(|&a| &labels[a]));
    let (group_names, group_of) = levels(groups);
    let (unit_names, unit_of) = units.map_or(Default::default(), levels);
    naming::check_spelling("groups", &group_names, &group_of)?;
    naming::check_spelling("units", &unit_names, &unit_of)?;
    let observations = Observations::new(values, shape, group_of)?;
    tracing::debug!(n = kept.len(), "decomposing");
    let lone = group_names
        .iter()
        .zip(observations.sizes())
        .filter(|group| *group.1 == 1)
        .map(|group| group.0)
        .collect_vec();
    if !lone.is_empty() {
        notes.push(Note::new(
            "lone_observations",
            format!(
                "Check the spelling of these groups, which have one observation each: {}.",
                names::list(&lone)
            ),
        ));
    }
    let found = Cva::new(&observations)?;
    let count = options.components.unwrap_or(found.count_with_share(LEAST_SHARE).max(1));
    if !(1..=found.components.len()).contains(&count) {
        return unsupported(format!(
            "--components must be between 1 and {}",
            found.components.len()
        ));
    }

    let scores = found.scores(&observations, count);
    let cumulative = running(found.components.iter().map(|component| component.share));
    let component = |k: usize| ComponentRow {
        share: found.components[k].share,
        cumulative: cumulative[k],
        variates: [found.components[k].variates.0 + 1, found.components[k].variates.1 + 1],
        test: None,
        normality: None,
        scores: scores.columns().map(|column| column[k]).collect(),
        table: Vec::new(),
    };
    let work = (kept.len() * size * (shape.0 + shape.1)) as f64
        + (4 * group_names.len() * shape.0.max(shape.1).pow(3)) as f64;
    let permutations = options.permutations.unwrap_or((1e11 / work).clamp(19.0, 999.0) as usize);
    let direction = |axis: Axis| {
        describe(
            &observations,
            &found,
            axis,
            count,
            &group_names,
            (permutations, Seed(settings.seed), progress),
        )
    };
    let mut body = CvaBody {
        shape: shape.into(),
        group_sizes: observations.sizes().to_vec(),
        units: unit_names,
        permutations,
        directions: [direction(Axis::First), direction(Axis::Second)],
        components: (0..count).map(component).collect(),
        observations: kept
            .iter()
            .enumerate()
            .map(|(a, &place)| (place, observations.groups()[a], unit_of.get(a).copied()))
            .collect(),
    };
    for (direction, name) in body
        .directions
        .iter()
        .zip(["first", "second"])
        .filter(|(direction, _)| direction.rank < direction.points)
    {
        notes.push(Note::new("singular_within", format!(
            "Within groups, only {} of the {} dimensions of the {name} direction vary, and the variates stay in those. If \
             that is for want of observations, they separate the groups better than they would on new data.",
            direction.rank, direction.points
        )));
    }
    if !body.units.is_empty() {
        body.test_components(&group_names, tree, settings, progress, &mut notes)?;
    }
    let sample = SampleInfo {
        variables: group_names,
        n: kept.len(),
        rows_read: read,
        kind: "curves",
        ..SampleInfo::default()
    };
    let options =
        [("components", Setting::Count(count)), ("permutations", Setting::Count(permutations))];
    Ok(Answer::new("cva", settings, options.into(), notes, sample, body))
}

fn running(shares: impl Iterator<Item = f64>) -> Vec<f64> {
    let add = |sum: &mut f64, share: f64| {
        *sum = (*sum + share).min(1.0);
        Some(*sum)
    };
    shares.scan(0.0, add).collect()
}

fn describe(
    observations: &Observations,
    found: &Cva,
    axis: Axis,
    count: usize,
    groups: &[String],
    (permutations, seed, progress): (usize, Seed, Progress),
) -> DirectionRow {
    let direction = &found.directions[axis as usize];
    let points = direction.within.rows();
    let used = found.components[..count]
        .iter()
        .map(|c| <[usize; 2]>::from(c.variates)[axis as usize] + 1)
        .max()
        .unwrap_or(0);
    let row = |group: Option<&String>, BoxM { statistic, chi_square, df, p_value }: BoxM| BoxRow {
        group: group.cloned(),
        statistic,
        chi_square,
        df,
        p_value,
    };
    let tested = (points > 1 && permutations > 0).then(|| {
        gltm_cva::homogeneity(observations, axis, permutations, seed.child("box", 0), progress)
    });
    let box_m = tested.flatten().map_or(Vec::new(), |all| {
        let each = groups
            .iter()
            .zip(all.against_rest)
            .filter_map(|(group, test)| Some(row(Some(group), test?)));
        std::iter::once(row(None, all.overall)).chain(each).collect()
    });
    DirectionRow {
        points,
        rank: direction.rank,
        shares: direction.shares(),
        cumulative: running(direction.shares().into_iter()),
        box_m,
        loadings: direction.loadings.columns().take(used).map(<[f64]>::to_vec).collect(),
        within: direction.within.to_rows(),
        between: direction.between.to_rows(),
    }
}

impl CvaBody {
    fn test_components(
        &mut self,
        groups: &[String],
        tree: Option<&Tree>,
        settings: &Settings,
        progress: Progress,
        notes: &mut Vec<Note>,
    ) -> Result<(), AnalysisError> {
        if groups.len() < 3 || self.units.len() < 3 {
            return unsupported(format!(
                "a tree test needs at least 3 groups and 3 units, and there are {} and {}",
                groups.len(),
                self.units.len()
            ));
        }
        let tested = tree.map_or(groups, Tree::names);
        if tested.len() < groups.len() {
            let others = groups.iter().filter(|group| !tested.contains(group)).collect_vec();
            notes.push(Note::new(
                "groups_outside_tree",
                format!("In the CVA but not in the tree: {}.", names::list(&others)),
            ));
        }
        // Units such as words have no order, so none is looked for.
        let settings = Settings { scale: Scale::Continuous, block: Some(1), ..settings.clone() };
        let (units, observations) = (self.units.len(), &self.observations);
        let counter = Counter::new(progress, "testing components", self.components.len());
        let test = |(k, component): (usize, &mut ComponentRow)| {
            let (mut sums, mut counts) =
                (Matrix::zeros(groups.len(), units), Matrix::zeros(groups.len(), units));
            for (&(_, group, unit), score) in observations.iter().zip(&component.scores) {
                sums[(group, unit.unwrap_or(0))] += score;
                counts[(group, unit.unwrap_or(0))] += 1.0;
            }
            let means = Matrix::from_fn(groups.len(), units, |group, unit| {
                sums[(group, unit)] / counts[(group, unit)]
            });
            component.table = means.to_rows();
            let rows = Rows::new(groups, means.into_values())?.select(tested)?;
            let complete = rows.complete();
            let normality = gltm_cva::mardia(
                complete.observations(),
                999,
                Seed(settings.seed).child("mardia", k),
            );
            component.normality = normality.map(
                |gltm_cva::Mardia { skewness, kurtosis, skewness_p_value, kurtosis_p_value }| {
                    Normality {
                        n: complete.n(),
                        skewness,
                        skewness_p_value,
                        kurtosis,
                        kurtosis_p_value,
                    }
                },
            );
            counter.advance(1);
            component.test = Some(crate::test(
                Dataset::rows(rows),
                &Vec::from_iter(tree.cloned()),
                &settings,
                SILENT,
            )?);
            Ok(())
        };
        let outcomes: Vec<Result<(), AnalysisError>> =
            self.components.par_iter_mut().enumerate().map(test).collect();
        if outcomes.iter().all(Result::is_err) {
            outcomes[0].clone()?;
        }
        for (k, fault) in outcomes
            .iter()
            .enumerate()
            .filter_map(|(k, outcome)| Some((k, outcome.as_ref().err()?)))
        {
            notes.push(Note::new(
                "component_not_tested",
                format!("Component {} was not tested: {fault}.", k + 1),
            ));
        }
        let empty = self.components[0].table.iter().flatten().filter(|mean| mean.is_nan()).count();
        if empty > 0 {
            notes.push(Note::new(
                "empty_cells",
                format!(
                    "{empty} unit × group cells have no observation; the tests use all the others."
                ),
            ));
        }
        if self.components.iter().any(|component| component.normality.is_none()) {
            notes.push(Note::new(
                "no_normality_test",
                "Mardia's test needs at least two more complete units than groups.",
            ));
        }
        Ok(())
    }
}

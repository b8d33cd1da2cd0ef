//! A tree test of each component's table, which has the groups as variables and the units as rows.

use super::{ComponentRow, CvaBody, Normality};
use crate::note::Noted;
use crate::{AnalysisError, Control, CurveFault, CurveNote, Dataset, Note, Scale, Settings};
use gltm_cva::Mardia;
use gltm_linalg::Matrix;
use gltm_stats::{Rows, Seed, effort};
use gltm_tree::Network;
use itertools::Itertools;
use rayon::prelude::*;

pub(super) fn test(
    mut body: CvaBody,
    groups: &[String],
    tree: Option<&Network>,
    settings: &Settings,
    control: Control,
) -> Result<Noted<CvaBody>, AnalysisError> {
    let units = body.units.len();
    if groups.len() < 3 || units < 3 {
        return Err(CurveFault::TooFewToTest(groups.len(), units).into());
    }
    let (tested, trees) = (tree.map_or(groups, Network::names), Vec::from_iter(tree.cloned()));
    let settings = Settings { scale: Scale::Continuous, ..settings.clone() };
    let task = control.task("testing components", body.components.len());
    let test = |(k, component): (usize, &mut ComponentRow)| {
        task.advance(1)?;
        let means = mean_scores(&component.scores, &body.observations, (groups.len(), units));
        component.table = means.to_rows();
        let rows = Rows::new(groups, means.into_values())?.select(tested)?;
        component.normality = normality(&rows, Seed(settings.seed).child("mardia", k));
        component.test =
            Some(crate::test_networks(Dataset::rows(rows), &trees, &settings, control.quiet())?);
        Ok(())
    };
    let outcomes: Vec<Result<(), AnalysisError>> =
        body.components.par_iter_mut().enumerate().map(test).collect();
    control.check()?;
    if outcomes.iter().all(Result::is_err) {
        outcomes[0].clone()?;
    }

    let outside = groups.iter().filter(|group| !tested.contains(group)).cloned().collect_vec();
    let mut notes =
        Vec::from_iter((!outside.is_empty()).then_some(CurveNote::GroupsOutsideTree(outside)));
    for (outcome, place) in outcomes.into_iter().zip(1..) {
        notes.extend(outcome.err().map(|fault| CurveNote::ComponentNotTested(place, fault)));
    }
    let empty = body.components[0].table.iter().flatten().filter(|mean| mean.is_nan()).count();
    notes.extend((empty > 0).then_some(CurveNote::EmptyCells(empty)));
    let lacks_normality = body.components.iter().any(|component| component.normality.is_none());
    notes.extend(lacks_normality.then_some(CurveNote::NoNormalityTest));
    Ok((body, notes.into_iter().map(Note::from).collect()))
}

/// The mean score of each group and unit, with NaN where there is none.
fn mean_scores(
    scores: &[f64],
    labels: &[(usize, usize, Option<usize>)],
    (groups, units): (usize, usize),
) -> Matrix {
    let (mut sums, mut counts) = (Matrix::zeros(groups, units), Matrix::zeros(groups, units));
    for (&(_, group, unit), score) in labels.iter().zip(scores) {
        sums[(group, unit.unwrap_or(0))] += score;
        counts[(group, unit.unwrap_or(0))] += 1.0;
    }
    Matrix::from_fn(groups, units, |group, unit| sums[(group, unit)] / counts[(group, unit)])
}

fn normality(rows: &Rows, seed: Seed) -> Option<Normality> {
    let complete = rows.complete();
    let Mardia { skewness, kurtosis, skewness_p_value, kurtosis_p_value } =
        gltm_cva::mardia(complete.observations(), effort::cva::NORMAL_SAMPLES, seed)?;
    Some(Normality { n: complete.n(), skewness, skewness_p_value, kurtosis, kurtosis_p_value })
}

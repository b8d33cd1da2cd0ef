//! `constraints`.

use crate::blocks::EdgeRow;
use crate::dataset::Numbers;
use crate::{
    AnalysisError, Answer, Conflict, Dataset, Description, EvidenceNote, SampleInfo, Setting,
    Settings,
};
use gltm_stats::{MAX_VARIABLES, effort};
use gltm_tree::Tree;
use gltm_tree::constraints::{self as model, Constraint, Counts, Membership, Space};
use serde::Serialize;

/// Options of [`constraints()`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConstraintsOptions {
    /// Whether all correlations must also be positive: PO+(T).
    pub positive: bool,
    /// How far each correlation of a matrix may be off.
    pub tolerance: f64,
}

impl Default for ConstraintsOptions {
    fn default() -> Self {
        Self { positive: false, tolerance: 1e-6 }
    }
}

/// One constraint.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ConstraintRow {
    /// "positive", "positivity", "tripod", "tetrad_equality", "tetrad_inequality" or "zero_pattern".
    pub kind: &'static str,
    /// The variables; for a tetrad [a, b, c, d] means ab|cd.
    pub variables: Vec<String>,
    /// What must hold.
    pub formula: String,
    /// For a violation, about how far each correlation would have to move.
    pub amount: Option<f64>,
}

/// A tree's constraints, and how a matrix stands to them. Lists are cut to the setting `top`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Constraints {
    /// Whether the model is PO+(T).
    pub positive: bool,
    /// The number of edges.
    pub dimension: usize,
    /// The number of positivity constraints.
    pub positivity: u128,
    /// The number of tripod constraints.
    pub tripod: u128,
    /// The number of tetrad equalities.
    pub tetrad_equalities: u128,
    /// The number of tetrad inequalities.
    pub tetrad_inequalities: u128,
    /// The number of independent equalities.
    pub independent_equalities: usize,
    /// Quartets that determine the tree.
    pub defining: Vec<ConstraintRow>,
    /// A basis of the equalities.
    pub basis: Vec<ConstraintRow>,
    /// The first inequalities of each kind.
    pub inequalities: Vec<ConstraintRow>,
    /// Whether the matrix is in the model.
    pub member: Option<bool>,
    /// The tolerance that it was checked to.
    pub tolerance: Option<f64>,
    /// How many constraints it breaks.
    pub violation_count: usize,
    /// The worst of them.
    pub violations: Vec<ConstraintRow>,
    /// The edges that produce a member.
    pub edges: Vec<EdgeRow>,
}

/// The findings of [`constraints()`].
#[derive(Clone, Debug, Serialize)]
pub struct ConstraintsBody {
    /// The tree's Newick, with a member's edges.
    pub tree: String,
    /// The constraints.
    pub constraints: Constraints,
}

/// Lists a tree's constraints, and checks a known matrix against them. The matrix's n is not used.
pub fn constraints(
    matrix: Option<Dataset>,
    tree: &Tree,
    options: ConstraintsOptions,
    settings: &Settings,
) -> Result<Answer<ConstraintsBody>, AnalysisError> {
    if !(0.0..1.0).contains(&options.tolerance) {
        return Err(Conflict::Tolerance.into());
    }
    let (matrix, mut notes) = match matrix {
        Some(Dataset { numbers: Numbers::Matrix(matrix), notes, .. }) => (Some(matrix), notes),
        Some(_) => return Err(Conflict::NoMatrix.into()),
        None => (None, Vec::new()),
    };
    let (counts, top) = (Counts::of(tree), settings.top);
    let space = if options.positive { Space::Positive } else { Space::Signed };
    let row = |constraint: Constraint| describe(tree, constraint, None);
    let mut found = Constraints {
        positive: options.positive,
        dimension: counts.dimension,
        positivity: counts.triples,
        tripod: counts.triples,
        tetrad_equalities: counts.equalities(),
        tetrad_inequalities: counts.resolved,
        independent_equalities: counts.independent,
        defining: model::defining_quartets(tree)
            .into_iter()
            .take(top)
            .map(Constraint::Equality)
            .map(row)
            .collect(),
        basis: model::complete_basis(tree).take(top).map(Constraint::Equality).map(row).collect(),
        inequalities: model::triples(tree.leaves())
            .take(top)
            .map(Constraint::Tripod)
            .map(row)
            .collect(),
        ..Constraints::default()
    };
    if tree.leaves() <= MAX_VARIABLES && counts.resolved > 0 {
        let paths = gltm_tree::Paths::new(tree);
        let resolved = model::fours(tree.leaves())
            .take(effort::tetrads::LISTED_FOURS)
            .filter_map(|four| paths.resolve(four));
        found.inequalities.extend(resolved.take(top).map(Constraint::Inequality).map(row));
    }
    let mut shown = tree.topology();
    if let Some(sample) = matrix {
        let membership = model::check(
            &shown,
            sample.names(),
            sample.correlation(),
            space,
            options.tolerance,
            top,
        )?;
        (found.member, found.tolerance) = (Some(membership.is_member()), Some(options.tolerance));
        match membership {
            Membership::Member(model) => {
                shown = model.tree().clone();
                found.edges = EdgeRow::all(&shown.clone().into()).map(|(_, row)| row).collect();
            }
            Membership::Outside { worst, count, exhaustive } => {
                found.violations = worst
                    .iter()
                    .map(|one| describe(tree, one.constraint, Some(one.amount)))
                    .collect();
                found.violation_count = count;
                notes.push(EvidenceNote::KnownMatrix.into());
                notes.extend((!exhaustive).then_some(EvidenceNote::BasisOnly.into()));
            }
        }
    }
    let sample = SampleInfo::new(
        tree.written_names(),
        Description { name: "none", ..Description::CONTINUOUS },
    );
    let options = [
        ("positive", Setting::Flag(options.positive)),
        ("tolerance", Setting::Number(options.tolerance)),
    ];
    Ok(Answer::new(
        "constraints",
        settings,
        options,
        notes,
        sample,
        ConstraintsBody { tree: shown.to_string(), constraints: found },
    ))
}

fn describe(tree: &Tree, constraint: Constraint, amount: Option<f64>) -> ConstraintRow {
    let variables = tree.names_of(constraint.leaves());
    let r = |a: usize, b: usize| format!("r({},{})", variables[a], variables[b]);
    let product = |a, b, c, d| format!("{} {}", r(a, b), r(c, d));
    let (kind, formula) = match constraint {
        Constraint::Positive(_) => ("positive", format!("{} > 0", r(0, 1))),
        Constraint::Positivity(_) => {
            ("positivity", format!("{} {} ≥ 0", r(0, 1), product(0, 2, 1, 2)))
        }
        Constraint::Tripod(_) => (
            "tripod",
            format!(
                "each of {}, {}, {} over the product of the other two ≥ 1",
                r(0, 1),
                r(0, 2),
                r(1, 2)
            ),
        ),
        Constraint::Equality(_) => {
            ("tetrad_equality", format!("{} = {}", product(0, 2, 1, 3), product(0, 3, 1, 2)))
        }
        Constraint::Inequality(_) => (
            "tetrad_inequality",
            format!("{} / ({}) ≤ 1", product(0, 2, 1, 3), product(0, 1, 2, 3)),
        ),
        Constraint::ZeroPath(_) => {
            ("zero_pattern", format!("{} = 0 only if {} = 0", r(0, 1), product(0, 2, 1, 2)))
        }
        Constraint::ZeroCrossing(_) => {
            ("zero_pattern", format!("{} = 0 only if {} = 0", r(0, 2), product(0, 1, 2, 3)))
        }
    };
    ConstraintRow { kind, variables, formula, amount }
}

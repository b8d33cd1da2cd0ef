//! Changes to a model, in the user's own names.

use super::Detail;
use crate::{Cell, Document, Table};
use gltm_analysis::blocks::{ChangeRow, Explanation, Remedy};
use gltm_analysis::{PValue, Settings};

pub(super) fn in_words(change: &ChangeRow) -> String {
    let [from, to] = [&change.from_node, &change.to_node]
        .map(|name| if name == "(centre)" { "the tree's centre" } else { name });
    match change.kind {
        Remedy::Residual => format!("{from} and {to} have correlated residuals"),
        Remedy::Correlation => format!("{from} and {to} are correlated"),
        Remedy::Loading if change.is_of_factor => format!("{to} also measures {from}"),
        Remedy::Loading => format!("{to} also draws on {from}"),
        Remedy::Admixture if change.replaces => {
            format!("{to} is admixed from the edge above {from} instead")
        }
        Remedy::Admixture if change.identified => {
            format!("{to} is admixed from the edge above {from}")
        }
        Remedy::Admixture => format!("{from} and {to} exchanged ancestry"),
        Remedy::Move if change.is_of_factor => format!("{from} belongs to {to} instead"),
        Remedy::Move => format!("{from} belongs beside {to}"),
    }
}

/// The ranked list, and the way on. A screen leaves out the later ones that could be chance.
pub(super) fn explanations(
    document: &mut Document,
    all: &[Explanation],
    settings: &Settings,
    detail: Detail,
) {
    let is_shown = |one: &Explanation| {
        detail == Detail::Full || one.rank == 1 || one.p_value <= settings.alpha
    };
    let all = &all[..all.partition_point(is_shown)];
    let mut table =
        Table::new("explanations", &["", "explanation", "size", "s.e.", "χ² falls by", "p"]);
    let is_tied = |one: &Explanation| all.iter().filter(|other| other.rank == one.rank).count() > 1;
    for one in all {
        table.row([
            Cell::text(format!("{}{}", one.rank, if is_tied(one) { "=" } else { "" })),
            Cell::text(in_words(&one.change)),
            Cell::fixed(one.change.estimate, 3),
            Cell::fixed(one.change.standard_error, 3),
            Cell::fixed(one.gain, 1),
            Cell::p_value(PValue::exactly(one.p_value)),
        ]);
    }
    document.table(table);
    if all.iter().any(is_tied) {
        document.item("The data cannot tell apart the explanations that share a number.");
    }
    if all.iter().all(|one| one.p_value > settings.alpha) {
        document.item("No single change stands out from chance.");
    }
    let echo = if all.len() > 1 {
        "These are alternatives, and later ones often echo the first. "
    } else {
        ""
    };
    document.item(format!(
        "{echo}{} makes changes until the model passes.",
        settings.idiom.command("mend")
    ));
}

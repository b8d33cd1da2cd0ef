//! A methods paragraph to adapt for a paper.

use super::Detail;
use crate::Document;
use gltm_analysis::blocks::FitBlock;
use gltm_analysis::{Answer, Settings};

pub(super) const FIT: &str = "The variables were modelled as the leaves of a tree with hidden inner nodes, in which two \
    variables correlate as the product of the edge correlations between them (Shiers 2016). Edges were estimated by \
    maximum likelihood within [−1, 1]. A scaled χ² and its indices are corrected by the variance of the scores.";
const LINKS: &str = "The model also had links (freely correlated or uncorrelated top factors, residual correlations or \
    further parents), whose paths add to those products. They were estimated with the edges, with no variance below zero, \
    and are reported on the standardised scale.";
pub(super) const SEARCH: &str = "Unless a tree was given, all binary trees were fitted up to seven leaves, and beyond that \
    a heuristic likelihood search was used. The p-value of the class of trees is the largest among those tested.";
pub(super) const TEST: &str = "Fit was tested by a sign-flip score test with at least 2,048 flips, which combines diffuse \
    misfit, the worst pair and the worst edge, and does not assume that continuous rows are normal. P-values of pairs, variables and \
    edges were adjusted by the largest statistic of their kind in each flip.";
pub(super) const MEND: &str = "While the model was rejected, the change that most raised its likelihood was made, with a \
    penalty of 6.63 on χ² for each parameter, and earlier changes were dropped or exchanged where that did better. The final \
    model was chosen on these data, so its test and standard errors are descriptive.";
pub(super) const GROUPS: &str = "Variables were grouped by merging small clusters in the order of their factors' \
    correlations, and assigning each variable to the factor that it correlated with most. The groups were chosen on these \
    data, so the test of their model is descriptive.";
pub(super) const EVIDENCE: &str = "Posterior probabilities of the tree's inequalities are shares of 10,000 draws from \
    IW(m + ν, I + νR). Tetrads were estimated without bias and tested with their exact covariance (Bollen and Ting 1993; \
    Drton, Massam and Olkin 2008).";
pub(super) const CVA: &str = "Observations were projected by separable canonical variate analysis (Shiers 2016), with \
    components ordered by the product of the two directions' eigenvalues. Equal covariances were tested by Box's M (Box \
    1949) with permutations of the residuals, and normality by Mardia's statistics against simulated Gaussian samples.";

const REFERENCES: [(&str, &str); 4] = [
    (
        "Bollen and Ting 1993",
        "Bollen, K. A. and Ting, K. (1993). Confirmatory tetrad analysis. Sociological Methodology 23.",
    ),
    (
        "Box 1949",
        "Box, G. E. P. (1949). A general distribution theory for a class of likelihood criteria. Biometrika 36.",
    ),
    (
        "Olkin 2008",
        "Drton, M., Massam, H. and Olkin, I. (2008). Moments of minors of Wishart matrices. Annals of Statistics 36.",
    ),
    ("Shiers 2016", "Shiers, N. (2016). PhD thesis, University of Warwick, chapters 5 to 7."),
];

pub(super) fn on_links(fit: Option<&FitBlock>) -> &'static str {
    if fit.is_some_and(|fit| fit.network.as_tree().is_none()) { LINKS } else { "" }
}

pub(super) fn write<T>(
    document: &mut Document,
    answer: &Answer<T>,
    detail: Detail,
    parts: &[&str],
) {
    if detail == Detail::Screen {
        return;
    }
    let Settings { seed, alpha, zero_mean, listwise, block, transform, .. } =
        answer.settings.shared;
    let mut settings = vec![format!("seed {seed}"), format!("α = {alpha}")];
    settings.extend(transform.map(|transform| transform.result().into()));
    settings.extend(zero_mean.then(|| "means known to be zero".into()));
    settings.extend(listwise.then(|| "listwise deletion".into()));
    settings.extend(block.map(|rows| match rows {
        1 => "rows declared independent".into(),
        _ => format!("blocks of {rows} rows"),
    }));
    settings.extend(
        answer.sample.independent_groups.map(|count| format!("{count} independent groups of rows")),
    );
    let software = format!(
        "The analysis used gltm {}, command `{}` ({}).",
        answer.version,
        answer.command,
        settings.join(", ")
    );
    let sentences: Vec<&str> = parts
        .iter()
        .copied()
        .chain([answer.sample.kind.method, &software])
        .filter(|part| !part.is_empty())
        .collect();
    let text = sentences.join(" ");
    document.heading("Methods");
    document.paragraph(&text);
    REFERENCES
        .iter()
        .filter(|(key, _)| text.contains(key))
        .for_each(|(_, reference)| document.item(reference));
}

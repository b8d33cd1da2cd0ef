//! What follows a rejection: explanations, mended models, admixtures and groups.

pub mod admixture;
pub mod groups;
pub mod links;

use gltm_tree::{Model, Network, Term, TermKind};

/// Factors called A, B, … with these numbers of variables, called a1, a2, ….
fn factors(sizes: &[usize]) -> String {
    let factor = |(&size, letter): (&usize, char)| {
        let variables: Vec<String> = (1..=size).map(|number| format!("{letter}{number}")).collect();
        format!("{} =~ {}\n", letter.to_ascii_uppercase(), variables.join(" + "))
    };
    sizes.iter().zip('a'..).map(factor).collect()
}

/// The model of a text with a value for each term, unless those are impossible. A residual's value is
/// its correlation.
fn valued(text: &str, mut value: impl FnMut(&Network, &Term) -> f64) -> Option<Model> {
    let network: Network = text.parse().ok()?;
    let mut values: Vec<f64> = network.terms().iter().map(|term| value(&network, term)).collect();
    let own = gltm_tree::System::new(&network, &values).own_variances().to_vec();
    for (value, term) in
        values.iter_mut().zip(network.terms()).filter(|pair| pair.1.kind == TermKind::Residual)
    {
        *value *= (own[term.from] * own[term.to]).sqrt();
    }
    network.with_values(values).ok()
}

//! A separable canonical variate analysis.

use super::test::verdict_word;
use super::{Detail, Page, cva_figures, methods, notes};
use crate::words::{self, count, p_is};
use crate::{Cell, Document, Table};
use gltm_analysis::{Answer, CvaBody, Idiom, Opt, Verdict};
use itertools::Itertools;

/// Components that a screen lists.
const ON_SCREEN: usize = 12;

impl Page for Answer<CvaBody> {
    fn page(&self, source: &str, detail: Detail) -> Document {
        let (body, mut document) =
            (&self.body, Document::new(&format!("Canonical variates of {source}")));
        let say = self.settings.shared.idiom;
        let (kept, [f, t]) = (body.components.len(), body.shape);
        document.verdict(format!(
            "Components kept: {kept}, with {} of what separates the groups; the first has {}.",
            percent(body.components[kept - 1].cumulative),
            percent(body.components[0].share)
        ));
        let shape = if f == 1 {
            format!("curves of {t} points")
        } else {
            format!("matrices of {f} × {t} (the second index runs fastest)")
        };
        document.paragraph(format!(
            "Used {} of {} {shape}, in {} groups: {}.",
            count(self.sample.n),
            count(self.sample.rows_read),
            self.sample.variables.len(),
            words::names(&self.sample.variables, 9)
        ));
        let shown = if detail == Detail::Full {
            kept
        } else {
            kept.min(ON_SCREEN.max(self.settings.shared.top))
        };
        document.heading(if shown < kept {
            format!("The first {shown} components ({} shows more)", say.name(Opt::Top))
        } else {
            "Components".into()
        });
        components(&mut document, body, shown, detail, say);
        document.heading("Each direction");
        directions(&mut document, body, self.settings.shared.alpha, detail);
        if detail == Detail::Full {
            cva_figures::draw(&mut document, body, &self.sample.variables);
            attach(&mut document, body, &self.sample.variables);
        }
        notes(&mut document, self);
        let tests: &[&str] = if body.units.is_empty() {
            &[]
        } else {
            &[methods::MODEL, methods::SEARCH, methods::TEST, methods::EVIDENCE]
        };
        methods::write(&mut document, self, detail, None, &[&[methods::CVA], tests].concat());
        document
    }
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// The directions that have more than one point, with their names.
pub(super) fn named_directions(body: &CvaBody) -> impl Iterator<Item = (usize, &'static str)> {
    let names =
        if body.shape[0] == 1 { ["", "curve"] } else { ["first direction", "second direction"] };
    names.into_iter().enumerate().filter(|&(axis, _)| body.shape[axis] > 1)
}

fn components(document: &mut Document, body: &CvaBody, shown: usize, detail: Detail, say: Idiom) {
    let tests =
        body.components.iter().filter_map(|component| component.test.as_ref()).collect_vec();
    let width = if detail == Detail::Full { 120 } else { 70 };
    let topology = |k: usize| {
        Some(
            body.components[k]
                .test
                .as_ref()?
                .body
                .fit
                .as_ref()?
                .network
                .topology()
                .to_string()
                .replace('\n', "; "),
        )
    };
    let trees_fit = (0..shown).filter_map(topology).all(|text| text.chars().count() <= width);
    let header = [
        "#",
        "variates",
        "share",
        "so far",
        "n",
        "posterior",
        "normal p",
        "p",
        "verdict",
        "best tree",
    ];
    let columns = if tests.is_empty() { 4 } else { header.len() - usize::from(!trees_fit) };
    let mut table = Table::new("components", &header[..columns]);
    for (k, component) in body.components[..shown].iter().enumerate() {
        let test = component.test.as_ref();
        let normal = component
            .normality
            .map(|found| found.skewness_p_value.min(found.kurtosis_p_value).among(2.0));
        let cells = [
            Cell::count(k + 1),
            Cell::text(component.variates[usize::from(body.shape[0] == 1)..].iter().join(" × ")),
            Cell::number(component.share, percent),
            Cell::number(component.cumulative, percent),
            Cell::fixed(test.map(|test| test.sample.n as f64), 0),
            Cell::probability(test.and_then(|test| test.body.posterior.joint.probability)),
            Cell::p_value(normal),
            Cell::p_value(test.and_then(|test| test.body.p_value)),
            Cell::text(test.map_or("not tested", |test| verdict_word(test.body.verdict))),
            Cell::text(topology(k).unwrap_or_default()),
        ];
        table.row(cells.into_iter().take(columns));
    }
    document.table(table);
    let Some(first) = tests.first() else { return };
    let too_long = match trees_fit {
        true => String::new(),
        false => {
            format!(" The trees are too long for the table; {} has them.", say.name(Opt::Json))
        }
    };
    document.paragraph(format!(
        "Each component's table has the groups as variables and the {} units as rows. p tests {}, and is not adjusted for the \
         number of components. \"posterior\" is the probability of all the inequalities, and \"normal p\" is Mardia's test.{}",
        body.units.len(),
        if first.body.method == gltm_analysis::Method::Given { "the given tree" } else { "whether any tree fits" },
        too_long
    ));
    let unclear =
        tests.iter().filter(|test| test.body.verdict == Verdict::Inconclusive).collect_vec();
    for reason in
        unclear.iter().filter_map(|test| Some(&test.body.reason.as_ref()?.message)).unique()
    {
        document.item(format!(
            "Inconclusive, because {reason}. A best tree is then little more than a guess."
        ));
    }
}

fn directions(document: &mut Document, body: &CvaBody, alpha: f64, detail: Detail) {
    let mut table = Table::new("box-m", &["direction", "groups", "Box's M", "df", "p"]);
    for (axis, name) in named_directions(body) {
        let direction = &body.directions[axis];
        let shares = direction.shares.iter().zip(&direction.cumulative).take(4);
        let shares = shares
            .map(|(&share, &sum)| format!("{} ({})", percent(share), percent(sum)))
            .join(", ");
        let equal = direction.box_m.first().map_or(String::new(), |all| {
            let apart = direction.box_m[1..]
                .iter()
                .filter(|row| row.p_value <= alpha)
                .filter_map(|row| row.group.clone())
                .collect_vec();
            let apart = if apart.is_empty() {
                String::new()
            } else {
                format!("; unlike the rest: {}", words::names(&apart, 6))
            };
            let finding = if all.p_value <= alpha {
                "differ, though CVA assumes them equal"
            } else {
                "may be equal, as CVA assumes"
            };
            format!(" The groups' covariances {finding} (Box's M, {}{apart}).", p_is(all.p_value))
        });
        document.item(format!("Along the {name} ({} points), the variates' shares and their sums are {shares}.{equal}", direction.points));
        for row in &direction.box_m {
            let groups =
                row.group.as_ref().map_or("all".into(), |group| format!("{group} and the rest"));
            table.row([
                Cell::text(name),
                Cell::text(groups),
                Cell::fixed(row.statistic, 1),
                Cell::count(row.df),
                Cell::p_value(row.p_value),
            ]);
        }
    }
    if detail == Detail::Full {
        document.table(table);
    }
}

fn attach(document: &mut Document, body: &CvaBody, groups: &[String]) {
    let numbered = (1..=body.components.len()).map(|k| format!("component_{k}"));
    let mut scores = Table::new(
        "scores",
        &["observation", "group", "unit"]
            .map(String::from)
            .into_iter()
            .chain(numbered)
            .collect_vec(),
    );
    for (a, &(place, group, unit)) in body.observations.iter().enumerate() {
        let labels = [
            Cell::count(place + 1),
            Cell::text(&groups[group]),
            Cell::text(unit.map_or("", |unit| &body.units[unit])),
        ];
        scores.row(
            labels.into_iter().chain(
                body.components
                    .iter()
                    .map(|component| Cell::number(component.scores[a], |_| String::new())),
            ),
        );
    }
    document.attach(scores);
    let mut loadings = Table::new("loadings", &["direction", "variate", "point", "weight"]);
    for (axis, _) in named_directions(body) {
        for (variate, weights) in body.directions[axis].loadings.iter().enumerate() {
            for (point, &weight) in weights.iter().enumerate() {
                loadings.row(
                    [axis, variate, point]
                        .map(|index| Cell::count(index + 1))
                        .into_iter()
                        .chain([Cell::fixed(weight, 4)]),
                );
            }
        }
    }
    document.attach(loadings);
    for (k, component) in
        body.components.iter().enumerate().filter(|(_, component)| !component.table.is_empty())
    {
        let mut table =
            Table::new(&format!("component-{}", k + 1), &[&[String::new()], groups].concat());
        for (place, unit) in body.units.iter().enumerate() {
            table.row(
                std::iter::once(Cell::text(unit))
                    .chain(component.table.iter().map(|means| Cell::fixed(means[place], 4))),
            );
        }
        document.attach(table);
    }
}

//! Reading, pruning and writing models with links, and what they imply.

use gltm_linalg::Matrix;
use gltm_tree::constraints::{self, Implied};
use gltm_tree::{Network, Seed, TermKind, format};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const THREE: &str = "f =~ a + b + c\ng =~ d + e + h\nk =~ i + j + l\n";

fn model(text: &str) -> Network {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn links(network: &Network) -> String {
    network.links().map(|link| network.term_name(link)).collect::<Vec<String>>().join("; ")
}

#[test]
fn lavaans_terms_mean_what_they_mean_in_cfa() {
    for (more, expected) in [
        ("", "f ~~ g; f ~~ k; g ~~ k"),
        ("k ~~ 0*f + g; a ~~ 0*b; a ~~ a; f ~~ NA*f", "f ~~ g; g ~~ k"),
        (
            "a ~~ first*b + start(0.2)*d # note\n! another\n e + h ~ ~ (0.3)?a",
            "f ~~ g; f ~~ k; g ~~ k; a ~~ b; a ~~ d; e ~~ a; h ~~ a",
        ),
        ("top =~ f + g + k; f ~~ g; f = ~ d + 0*e", "f ~~ g; f =~ d"),
        ("z ~~ a", "f ~~ g; f ~~ k; g ~~ k; z ~~ a"),
        ("one =~ z; z ~~ 0*z; one ~~ 0*f + 0*g", "f ~~ g; f ~~ k; g ~~ k; k ~~ z"),
    ] {
        assert_eq!(links(&model(&format!("{THREE}{more}"))), expected);
    }
    for same in [
        "m = ' f =~ a + b + c\n g =~ d + e + h\n k =~ i + j + l '",
        "model <- \"\nf =~ NA*a + one*a + b + c; f ~~ 1*f\ng =~ NA*d + 2*e + h\nk =~ 1*i +\n j + start(c(1, 2))*l\n\"",
        "k =~ l + j + i; g =~ d + e; g =~ h; f =~ `a` + b + c; g ~~ f",
    ] {
        assert_eq!(model(same).shape(), model(THREE).shape(), "{same}");
    }
    assert_ne!(model(&format!("{THREE}a ~~ d")).shape(), model(&format!("{THREE}a ~~ e")).shape());
}

#[test]
fn every_other_term_is_refused_by_name() {
    for term in [
        "a ~~ 1*a",
        "a ~~ 0*a",
        "a ~~ 0.3*b",
        "f ~~ 1*f",
        "f ~~ -1*g",
        "f =~ 1*d",
        "f =~ c(1, 2)*d",
        "f =~ lower(0)*d",
        "f =~ upper(1)*d",
        "f =~ equal(\"f=~b\")*d",
        "f =~ prior(\"normal(0,1)\")*d",
        "f =~ rv(\"s\")*d",
        "f ~ g",
        "a ~ 1",
        "a | t1",
        "a ~*~ a",
        "w <~ a + b",
        "p := q*r",
        "p == q",
        "p < 0",
        "p > 0",
        "level: 1",
        "group: A",
    ] {
        let message = format!("{THREE}{term}").parse::<Network>().unwrap_err().to_string();
        let named = term.rsplit(['~']).next().unwrap().trim();
        assert!(message.contains("line 4") && message.contains(named), "{term}: {message}");
    }
    for (text, expected) in [
        ("efa(\"e\")*f + efa(\"e\")*g =~ a + b + c", "`efa(\"e\")*f`"),
        ("f =~ a + start(0.5)*p*b + start(0.5)*p*c", "shares the label `p`"),
        (
            "m <- 'f =~ a + b + c'\nn <- 'g =~ d + e + h'",
            "line 2, column 1: `n <- 'g =~ d + e + h` is R code",
        ),
        (
            "m = 'f =~ a + b + c\n'\ncfa(m, d, orthogonal = TRUE)",
            "`cfa(m, d, orthogonal = TRUE)` is R code",
        ),
        ("f =~ a + b + c; g =~ d; d ~~ d", "`d ~~ d` frees the error"),
        ("f =~ a + b + c + a", "`a` is listed twice"),
        ("f =~ a + b + c g =~ d + e", "two operators"),
        ("f =~ a + b + g; g =~ c + d; g =~ f", "form a loop"),
        ("((a,#H1),b,c);", "`#H1` has only one parent"),
        ("(((a,#H1),b)#H1,c,d);", "loop"),
        ("((a,b)#H1,(c,d)#H1,e);", "children in two places"),
        ("((a,b),(c,d),e);\n0.1 NA NA NA (a,c) d", "line 2, column 1: `(a,c)` is no branch"),
    ] {
        let message = text.parse::<Network>().unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
    let many = (0..100).map(|k| format!("f{k} =~ a{k} + b{k}\n")).collect::<String>();
    assert!(
        many.parse::<Network>().unwrap_err().to_string().contains("limited to 3000 parameters")
    );
}

#[test]
fn every_spelling_gives_the_same_admixture() {
    let plain = model("(o,((a,(b,#H1)),(c,((d,e))#H1)));");
    assert_eq!(
        (links(&plain).as_str(), plain.terms()[plain.links().start].kind),
        ("(above b) =~ {d, e}", TermKind::Admixture)
    );
    for text in [
        "(o:1,((a,(b,x#LGT2:1::0.3)),(c,(d,e)x#LGT2:::0.7)));",
        "(o,((a,(b,#H1)),(c,(d,e)'my group'#H1)));",
        "#NEXUS begin trees; tree t = (o,((a,(b,#1[&gamma=0.3]:1)),(c,(d,e)#1))); end;",
        "(o:1,((a:1,b:1):1,(c:1,(d:1,e:1):1):1):1);\n0.3 0.3 0.01 <2.2e-308 b:1 (d:1,e:1):1\n",
    ] {
        assert_eq!(model(text).shape(), plain.shape(), "{text}");
    }
    for names in ["(a#1,b#1,c#H1);", "((a,b)#1,(c,d)#1,e);", "('a#H1','#H1',c);"] {
        assert!(model(names).as_tree().is_some(), "{names}");
    }
}

#[test]
fn pruning_keeps_the_marginal_model() {
    for (text, kept, expected) in [
        (THREE, "abcdeh", None),
        (THREE, "abcdei", Some("f ~~ g; f ~~ i; g ~~ i")),
        ("f =~ a + b + c + d; g =~ e + h + i; g =~ d; a ~~ e; b ~~ c", "abcd", Some("b ~~ c")),
        ("(o,((a,(b,#H1)),(c,((d,e))#H1)));", "oabc", None),
    ] {
        let whole = model(text);
        let leaves: Vec<usize> =
            (0..whole.leaves()).filter(|&leaf| kept.contains(&whole.names()[leaf])).collect();
        let part = whole.prune_to(&leaves).unwrap();
        assert_eq!(part.as_tree().is_none().then(|| links(&part)).as_deref(), expected, "{text}");
    }
}

#[test]
fn correlations_and_rows_follow_the_paths() {
    // The terms are the edges to a, b, c and d, the correlation, the residual and the loading.
    let network = model("f =~ a + b; g =~ c + d; f =~ d; a ~~ c");
    let model = network.with_values(vec![0.7, 0.6, 0.8, 0.5, 0.4, 0.1, 0.3]).unwrap();
    let expected = Matrix::from_rows(&[
        [1.0, 0.42, 0.7 * 0.4 * 0.8 + 0.1, 0.7 * (0.3 + 0.4 * 0.5)],
        [0.42, 1.0, 0.6 * 0.4 * 0.8, 0.6 * 0.5],
        [0.324, 0.192, 1.0, 0.8 * (0.5 + 0.4 * 0.3)],
        [0.35, 0.3, 0.496, 1.0],
    ]);
    assert!(model.correlation().distance(&expected) < 1e-12);
    assert!((model.standardised(5).value - 0.1 / (0.51f64 * 0.36).sqrt()).abs() < 1e-12);
    let n = 100_000;
    let moments = model.simulate(n, Seed(1)).observations().outer_square().scaled(1.0 / n as f64);
    assert!(moments.distance(&expected) < 4.0 * (2.0 / n as f64).sqrt());
    assert!(model.network().clone().with_values(vec![0.7, 0.6, 0.8, 0.9, 0.4, 0.1, 0.6]).is_err());
}

#[test]
fn reported_derivatives_equal_finite_differences() {
    let network = model("(o,((a,(b,#H1)),((c,#H2),(((d,e))#H1,(f)#H2))));");
    let at = network.generic();
    for (link, term) in itertools::iproduct!(network.links(), 0..network.terms().len()) {
        let moved = |by: f64| {
            let mut values = at.values().to_vec();
            values[term] += by;
            network.clone().with_values(values).unwrap().share(link).unwrap().value
        };
        assert!(
            ((moved(1e-6) - moved(-1e-6)) / 2e-6 - at.share(link).unwrap().derivatives[term]).abs()
                < 1e-6
        );
    }
}

#[test]
fn implied_constraints_hold_at_any_values_and_the_other_tetrads_do_not() {
    for text in [
        &format!("{THREE}a ~~ d; f =~ l"),
        &format!("{THREE}f ~~ 0*g + 0*k; b ~~ c"),
        "(o,((a,(b,#H1)),((c,f),((d,e))#H1)));",
    ] {
        let (network, m) = (model(text), model(text).leaves());
        let implied = Implied::of(&network);
        assert!(implied.resolved > 0 && (1..constraints::choose(m, 3)).contains(&implied.triples));
        for seed in 0..20 {
            let r =
                network.clone().with_random_values(-0.9, 0.9, Seed(seed)).unwrap().correlation();
            for [i, j, k] in constraints::triples(m).filter(|&triple| implied.has_triple(triple)) {
                assert!(constraints::tripod(r[(i, j)], r[(i, k)], r[(j, k)]) >= -1e-15);
            }
            for four @ [a, b, c, d] in constraints::fours(m) {
                let vanishes = r.minor(four).abs() < 1e-12 * (r[(a, c)] * r[(b, d)]).abs();
                assert_eq!(implied.paths().implies(four), vanishes, "{text}: {four:?}");
                if let Some([a, b, c, d]) = implied.resolve(four) {
                    assert!((r[(a, c)] * r[(b, d)]).abs() <= (r[(a, b)] * r[(c, d)]).abs() + 1e-15);
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_factor_model_is_written_and_read_again(
        text in "([fgkw] =~ (0\\*)?[a-efgk]( \\+ ([a-eh-j]|`x \\+# ~y`)){1,4}\n){1,4}([a-hkw] ~~ (0\\*)?[a-hk]\n){0,3}"
    ) {
        if let Ok(read) = text.parse::<Network>() {
            prop_assert_eq!(model(&read.to_string()).shape(), read.shape());
            let _ = read.prune_to(&[0, 1, 2]).map(|part| part.generic());
        }
    }

    #[test]
    fn any_migrations_are_written_and_read_again(lines in "(0.2 NA NA NA ([a-fo]|\\(a,b\\)|\\(d,e\\)|\\(c,d,e\\)) ([a-fo]|\\(a,b\\)|\\(d,e\\))\n){1,4}") {
        let Ok(read) = format!("(o,((a,b),((c,(d,e)),f)));\n{lines}").parse::<Network>() else { return Ok(()) };
        let drawn = read.generic();
        let again = model(&drawn.network().to_string()).with_annotations().unwrap();
        prop_assert!(again.correlation().distance(&drawn.correlation()) < 1e-5);
        let _ = read.prune_to(&[0, 2, 3, 6]).map(|part| part.generic());
    }

    #[test]
    fn no_text_makes_a_panic(text in "(\\(|f =~ )(\\(|\\)|,|:|;|#H1|#|`|\\?|=~|~~|~|\\+|\\*|0|=|'| |\n|[a-dé]|\n0.1 NA NA NA ){0,40}") {
        for read in format::parse(&text).into_iter().flatten().filter_map(|draft| draft.network().ok()) {
            prop_assert_eq!(model(&read.to_string()).leaves(), read.leaves());
        }
    }
}

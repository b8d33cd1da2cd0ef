//! Reading and writing trees.

use gltm_tree::{Model, Seed, Tree, TreeError, format, numbered_names};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn tree(text: &str) -> Tree {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn groups(tree: &Tree) -> Vec<String> {
    tree.groups()
        .map(|group| format!("{}:{}", group.name, tree.names_of(&group.leaves).concat()))
        .collect()
}

#[test]
fn every_spelling_gives_the_same_tree() {
    let plain = tree("((a,b,c),(d,e));");
    for text in [
        "\u{feff}[&R] ((a:1, b:1e-2,\r\n c[x [nested]]:0)95/100:[&k={1,2}]3,((d,e))):0.0",
        "((((‘a’,\"b\",'c'),d,e)));\n0.17 NA NA (a,b)",
        "#nexus [c] begin taxa; taxlabels a b c d e; end; BEGIN TREES; UTREE * 'x = y'=((1,2,3),4,5); END;",
        "#NEXUS begin trees; translate 1 a, 2 'b', 3 c, 4 d, 5 e; tree t [&p=1] = [&U] ((1,2,3),(4,5)); end;",
        "m <- ' f =~ NA*a + b # note\n + c; g =~ 1*d + e\n f ~~ g\n f ~~ 1*f '",
        "g =~ d + e + f\nf =~ a + b + c",
    ] {
        assert_eq!(
            (tree(text).names(), tree(text).splits()),
            (plain.names(), plain.splits()),
            "{text}"
        );
    }
    assert_eq!(tree("(it's,b c,d);").names(), ["b c", "d", "it's"]);
}

#[test]
fn faults_are_named_with_their_place() {
    for (text, expected) in [
        ("((a,b),\n(c,d);", "line 1, column 1: this `(` is never closed"),
        ("(a,b,c));", "column 8: this `)` closes nothing"),
        ("(a,b),(c,d);", "outer bracket"),
        ("(a,,c);", "name of a leaf"),
        ("(a,b,c:x);", "`x` is no length"),
        ("(a,'b,c);", "quote is never closed"),
        ("(a,b,a);", "two leaves are named `a`"),
        ("(a,b);", "at least 3 leaves"),
        ("f =~ a+b+c\ng =~ d+e\ng =~ c", "`g =~ c` is a link"),
        ("f =~ a+b+c\na ~~ b", "`a ~~ b` is a link"),
        ("f =~ a+b\ng =~ c+d\nh =~ e+i\nk =~ j+l", "gg =~ f + g + h + k"),
        ("f =~ a+g\ng =~ b+f", "loop"),
        ("f =~ a+0.5*b+c", "fixes"),
        ("f =~ a+b+c\nf ~ x", "line 2"),
    ] {
        let message = text.parse::<Tree>().unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn groups_survive_unrooting_pruning_and_writing() {
    let two = tree("((a,b,c)left,(d,e,f)right);");
    assert_eq!(groups(&two), ["right:def", "left:abc"]);
    assert_eq!(groups(&two.prune_to(&[0, 1, 3, 4]).unwrap()), ["right:de", "left:ab"]);
    assert_eq!(groups(&tree(&tree("((a,b)'1',(c,d)2,e);").to_string())), ["1:ab"]);
}

#[test]
fn a_caterpillar_of_100_000_leaves_needs_no_stack() {
    let on_small_stack = || {
        let text = Tree::caterpillar(&numbered_names(100_000)).unwrap().to_string();
        let read = tree(&text);
        assert_eq!((read.leaves(), read.edges()), (100_000, 199_997));
        assert_eq!(read.collapse(|_| false).to_string(), text);
    };
    std::thread::Builder::new()
        .stack_size(128 << 10)
        .spawn(on_small_stack)
        .unwrap()
        .join()
        .unwrap();
    let too_deep = format::parse(&"(".repeat(format::MAX_NODES + 1));
    assert!(matches!(too_deep, Err(TreeError::Syntax { cause, .. }) if cause.contains("limit")));
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_names_and_edges_come_back(names in prop::collection::btree_set("[ -~é中\n]{1,6}", 3..9), seed: u64) {
        let names: Vec<String> = names.into_iter().collect();
        let model = Model::random(Tree::random(&names, Seed(seed)).unwrap(), -1.0, 1.0, Seed(seed)).unwrap();
        let read = Model::from_annotations(tree(&model.tree().to_string())).unwrap();
        prop_assert_eq!(read.tree().names(), names);
        prop_assert!(read.correlation().distance(&model.correlation()) < 1e-7);
    }

    #[test]
    fn whatever_is_read_can_be_written_and_read_again(
        text in "(#NEXUS begin trees; |\\(|f =~ )(\\(|\\)|,|:|;|'|\\[|\\]|=~|~~|\\+|\\*|=| |\n|[a-d1é]|tree |translate ){0,40}"
    ) {
        for read in format::parse(&text).into_iter().flatten().filter_map(|draft| draft.build().ok()) {
            prop_assert_eq!(tree(&read.to_string()).splits(), read.splits());
        }
    }
}

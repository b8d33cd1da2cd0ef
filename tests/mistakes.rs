//! A caller's mistake gives an error, never a panic or a wrong number.

use gltm_analysis::{Column, Command, Dataset, Frame, Given, Request, Settings};
use gltm_fit::{Dependence, Estimate, RowSettings, TestSettings};
use gltm_posterior::{Checks, InverseWishart, Prior, Space};
use gltm_stats::{Centring, Matrix, Moments, Rows, SILENT, Sample, Seed, Wishart, tail};
use gltm_tetrad::{Form, Tetrad, defining_quartets, joint_test};
use gltm_tree::{Draft, Model, Tree, constraints};

/// Names in an order that is not theirs: x10 sorts before x2.
fn names() -> Vec<String> {
    (1..=11).map(|k| format!("x{k}")).collect()
}

fn model() -> Model {
    Model::random(Tree::caterpillar(&names()).unwrap(), 0.7, 0.9, Seed(1)).unwrap()
}

fn rows() -> Rows {
    model().simulate(300, Seed(1)).select(&names()).unwrap()
}

fn sample() -> Sample {
    Sample::from_rows(&rows(), Centring::Estimated).unwrap()
}

fn estimate() -> Estimate {
    Estimate::from_rows(rows(), &RowSettings::default(), SILENT).unwrap()
}

#[test]
fn the_order_of_a_sample_never_matters() {
    let (model, sample) = (model(), sample());
    let quartets = defining_quartets(model.tree());
    let test = joint_test(&sample, &quartets, Form::Unbiased);
    assert!(test.p_value > 0.05 && test == joint_test(&sample.sorted(), &quartets, Form::Unbiased));
    let exact =
        model.correlation().block(&gltm_stats::positions(model.tree().names(), &names()).unwrap());
    assert!(
        constraints::check(model.tree(), &names(), &exact, Space::Signed, 1e-9, 1)
            .unwrap()
            .is_member()
    );
}

#[test]
#[should_panic(expected = "out of range")]
fn a_matrix_is_indexed_like_a_slice_and_never_reads_the_next_column() {
    let matrix = Matrix::identity(3);
    assert_eq!((matrix.get(3, 0), matrix.get(0, 3), matrix.get(2, 2)), (None, None, Some(1.0)));
    std::hint::black_box(matrix[(3, 0)]);
}

#[test]
fn samples() {
    assert!(Matrix::from_nested(&[vec![1.0, 2.0], vec![3.0]]).is_none());
    assert!(rows().take(&[300]).is_err() && rows().row(300).is_empty());
    assert!(sample().rounded_to(f64::NAN).is_err());
    assert!(Moments::empty(2).merge(&Moments::of(rows().observations())).is_err());
    assert!(
        Wishart::new(&Matrix::identity(3), 0).is_err()
            && Wishart::new(&Matrix::zeros(3, 2), 9).is_err()
    );
    assert!(tail::normal_quantile(f64::NAN).is_nan() && tail::chi_square(f64::NAN, 3.0).is_nan());
    assert!(tail::wilson(0, 0) == (0.0, 1.0) && Seed(1).stream(0).chi_square(-1.0).is_nan());
}

#[test]
fn trees() {
    let mut tree = model().tree().clone();
    assert!(tree.prune_to(&[0, 1, 99]).is_err() && tree.set_support(99, None).is_err());
    assert!(tree.node_correlations(&[0.5]).is_err() && tree.label(99).is_none());
    assert!(tree.splits_not_in(&"(a,b,c);".parse().unwrap()).is_err());
    assert!(
        constraints::check(&tree, &names(), &Matrix::identity(4), Space::Signed, 0.0, 1).is_err()
    );
    for edges in [&[(0, 3), (1, 3), (2, 9)][..], &[(0, 3), (1, 3), (0, 1)], &[(0, 1), (1, 2)], &[]]
    {
        let edges: Vec<_> = edges.iter().map(|&(a, b)| (a, b, None)).collect();
        assert!(Tree::from_edges(&["a", "b", "c"], &edges).is_err(), "{edges:?}");
    }
    for children in [vec![0, 1, 2, 7], vec![0, 1, 2, 2], vec![0, 1]] {
        let mut draft = Draft::default();
        _ = ["a", "b", "c"].map(|name| draft.leaf(name));
        draft.join(children);
        assert!(draft.build().is_err());
    }
}

#[test]
fn the_posterior_and_tetrads() {
    let law = InverseWishart::posterior(&Matrix::identity(4), 9, Prior::default()).unwrap();
    let checks = |m| Checks::new(m, &[], Space::Signed).unwrap();
    assert!(checks(4).count_parallel(&law, 0, Seed(1), SILENT).is_err());
    assert!(checks(5).count_parallel(&law, 9, Seed(1), SILENT).is_err());
    assert!(
        checks(4).count_parallel(&law, 9, Seed(1), SILENT).unwrap().triple([0, 1, 1]).is_none()
    );
    assert!(Checks::new(4, &[[0, 1, 2, 4]], Space::Signed).is_err());
    assert!(law.marginal(&[0, 0, 1]).is_err() && law.draw(0, &mut Seed(1).stream(0)).is_empty());

    let (sample, form) = (sample(), Form::Unbiased);
    for quartet in [["x1", "x2", "x3", "x99"], ["x1", "x2", "x3", "x3"]] {
        assert!(joint_test(&sample, &[quartet], form).checked().is_err());
        assert!(Tetrad::new(&sample, &quartet, form).is_err());
    }
    let quartets = [["x1", "x2", "x3", "x4"]];
    assert!(gltm_tetrad::bootstrap(&sample, &quartets, form, &sample, 0, Seed(1), SILENT).is_err());
    assert!(gltm_tetrad::split_test(&sample, &["x1", "x2", "x99"]).is_err());
    assert!(gltm_tetrad::statistic(sample.correlation(), 99, &[[0, 1, 2, 11]], form).is_err());
    assert!(gltm_tetrad::variance(sample.correlation(), 1, [0, 1, 2, 3], form).is_err());
}

#[test]
fn fits() {
    for dependence in [Dependence::Blocks(0), Dependence::Clusters(vec![0, 1])] {
        assert!(estimate().with_dependence(dependence).is_err());
    }
    assert!(gltm_fit::fit(&estimate(), &"(a,b,c);".parse::<Tree>().unwrap(), SILENT).is_err());
    let fit = gltm_fit::fit(&estimate(), model().tree(), SILENT).unwrap();
    assert!(fit.residual(11, 0).is_none() && !fit.at_bound(99));
    for alpha in [0.0, 1.0, f64::NAN] {
        assert!(gltm_fit::test(&fit, &TestSettings { alpha, ..TestSettings::new(1) }).is_err());
    }
    assert!(
        gltm_fit::support(&estimate(), fit.tree(), 0, Seed(1), SILENT).unwrap().shares.is_empty()
    );
}

#[test]
fn curves() {
    let observations = |t: usize| {
        let values = Seed(1).stream(0).normal_matrix(t, 8).into_values();
        gltm_cva::Observations::new(values, (1, t), vec![0, 0, 0, 0, 1, 1, 1, 1]).unwrap()
    };
    let cva = gltm_cva::Cva::new(&observations(3)).unwrap();
    assert!(cva.scores(&observations(3), 9).is_err() && cva.scores(&observations(4), 1).is_err());
    assert_eq!(
        gltm_cva::homogeneity(&observations(3), gltm_cva::Axis::Second, 0, Seed(1), SILENT),
        Ok(None)
    );
    assert!(gltm_cva::mardia(rows().observations(), 0, Seed(1)).is_none());
}

#[test]
fn requests() {
    assert!(Frame::new("t", vec![Column::numbers("a", [1.0]), Column::numbers("b", [])]).is_err());
    assert!(Dataset::rows(rows()).with_clusters(["a", "b"].into_iter().collect()).is_err());
    let frame = Frame::from_rows("t", &rows());
    assert!(frame.table(&Default::default()).unwrap().read(&[11], &[], SILENT).is_err());
    let changes: [fn(&mut Request); 8] = [
        |request| request.settings.block = Some(0),
        |request| request.settings.alpha = f64::NAN,
        |request| request.settings.top = 0,
        |request| request.n = Some(0),
        |request| request.reading.sheet = Some("first".into()),
        |request| request.command = Command::Fit,
        |request| request.command = Command::Cva(Default::default(), Default::default()),
        |request| request.trees = vec![Given::Trees { source: "none".into(), trees: Vec::new() }],
    ];
    for change in changes {
        let mut request = Request::new(Command::Test, 1);
        change(&mut request);
        assert!(gltm_analysis::run(&frame, &request, SILENT).is_err(), "{request:?}");
    }
    assert!(gltm_analysis::run(&Frame::empty(), &Request::new(Command::Test, 1), SILENT).is_err());
    let trees = [model().tree().clone(), "(a,b,c);".parse().unwrap()];
    assert!(gltm_analysis::test(Dataset::rows(rows()), &trees, &Settings::new(1), SILENT).is_err());
}

#[test]
fn a_ragged_table_is_still_written() {
    let mut table = gltm_report::Table::new("t", &["a", "b"]);
    table.row([gltm_report::Cell::count(1)]);
    table.row([1, 2, 3].map(gltm_report::Cell::count));
    assert_eq!(table.to_csv(), "a,b,\n1,,\n1,2,3\n");
}

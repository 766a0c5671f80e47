//! The programs of `mlir-custom/run` print what `mlir-runner` prints.

use std::fs::read_to_string;

use irloom_tests::programs::{check_all, shared};

use super::{ROUTES, check_prints, opt};

#[test]
#[ignore = "needs the shared folder"]
fn each_prints_what_mlir_does_by_each_route() {
    let folder = shared().join("mlir-custom/run");
    let index = read_to_string(folder.join("index.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = index.lines().skip(1).map(|row| row.split('\t').take(2).collect()).collect();
    check_all(&rows, |row| {
        let (path, entry) = (folder.join(row[0]), row[1]);
        let (program, expected) =
            (read_to_string(&path).unwrap(), read_to_string(path.with_extension("expected")).unwrap());
        let plain =
            ["", "--canonicalize --cse"].into_iter().flat_map(|passes| ROUTES.map(|route| format!("{passes} {route}")));
        plain.chain(["--check-each --convert-scf-to-cf --convert-to-calico --interpret".to_owned()]).try_for_each(
            |steps| check_prints(&mut opt(&format!("{steps} --entry {entry} --print-result")), &program, &expected),
        )
    });
}

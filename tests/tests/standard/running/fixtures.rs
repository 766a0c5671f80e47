//! Small programs of our own. Each `.expected` in `programs/` is what `mlir-runner` prints.

use std::fs::read_to_string;
use std::path::Path;
use std::process::Command;

use irloom_tests::programs::{check_all, files, output, run};

use super::{ROUTES, check_prints, mlir_runner, opt, printed};

fn check_fixtures(check: impl Fn(&str, &str) -> Result<(), String> + Sync) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/standard/running/programs");
    check_all(&files(&folder, "mlir"), |path| {
        check(&read_to_string(path).unwrap(), &read_to_string(path.with_extension("expected")).unwrap())
    });
}

#[track_caller]
fn assert_prints(options: &str, program: &str, expected: &str) {
    for route in ROUTES.iter().chain(&["--convert-to-calico --interpret"]) {
        check_prints(&mut opt(&format!("{options} {route}")), program, expected).unwrap();
    }
}

#[test]
fn each_route_prints_what_is_expected() {
    check_fixtures(|program, expected| {
        let checked = "--check-each --inline --canonicalize --cse --convert-scf-to-cf --convert-to-calico --calico-optimize --jit";
        ROUTES.iter().chain([&checked]).try_for_each(|route| check_prints(&mut opt(route), program, expected))
    });
}

#[test]
#[ignore = "needs MLIR and the shared folder"]
fn mlir_prints_what_is_expected() {
    check_fixtures(|program, expected| check_prints(&mut mlir_runner(), program, expected));
}

#[test]
#[ignore = "needs cc"]
fn an_object_needs_only_the_c_library() {
    check_fixtures(|program, expected| {
        let scratch = tempfile::tempdir().unwrap();
        let (object, linked) = (scratch.path().join("a.o"), scratch.path().join("a"));
        output(opt("--convert-to-calico --emit-obj").arg(&object), program.as_bytes())?;
        output(Command::new("cc").arg(&object).arg("-lm").arg("-o").arg(&linked), b"")?;
        check_prints(&mut Command::new(linked), "", expected)
    });
}

#[test]
fn a_result_is_printed_or_is_the_exit_status() {
    let returning = |number: &str, ty: &str| {
        format!("func.func @f() -> {ty} {{\n%x = arith.constant {number} : {ty}\nreturn %x : {ty}\n}}")
    };
    for (number, ty, text) in [
        ("-7", "i32", "-7"),
        ("5000000000", "index", "5000000000"),
        ("1.5", "f32", "1.500000e+00"),
        ("-0.03", "f64", "-3.000000e-02"),
    ] {
        assert_prints("--entry f --print-result", &returning(number, ty), &format!("{text}\n"));
    }
    for route in ROUTES {
        let ended = run(&mut opt(&format!("--entry f {route}")), returning("7", "i32").as_bytes());
        assert_eq!((ended.status.code(), ended.stdout), (Some(7), Vec::new()), "{route}");
    }
}

#[test]
fn a_function_may_have_the_name_of_one_that_the_lowering_calls() {
    let program = "func.func @exp(%x: f64) -> f64 {
          %y = math.exp %x : f64
          return %y : f64
        }
        func.func @printf(%x: f64) {
          vector.print %x : f64
          return
        }
        func.func @main() {
          %x = arith.constant 1.0 : f64
          %y = call @exp(%x) : (f64) -> f64
          call @printf(%y) : (f64) -> ()
          return
        }";
    assert_prints("", program, "2.71828\n");
}

#[test]
fn a_double_is_rounded_to_16_bits_only_once() {
    // Each is just above a tie, by less than an `f32` can hold.
    let program = "func.func @main() {
          %a = arith.constant 1.00048828125001 : f64
          %b = arith.constant 1.00390625000001 : f64
          %x = arith.truncf %a : f64 to f16
          %y = arith.truncf %b : f64 to bf16
          vector.print %x : f16
          vector.print %y : bf16
          return
        }";
    assert_prints("", program, "1.00098\n1.00781\n");
}

#[test]
fn the_ops_that_mlir_cannot_run_by_itself_agree() {
    let program = "func.func private @printMemrefF32(memref<*xf32>)
        memref.global @shape : memref<2xi32> = dense<[2, 0]>
        func.func @main() {
          %zero = arith.constant 0.0 : f32
          %sin, %cos = math.sincos %zero : f32
          %big = arith.constant 9.0 : f32
          %clamped = math.clampf %big to [%sin, %cos] : f32
          vector.print %clamped : f32
          %is_normal = math.isnormal %zero : f32
          vector.print %is_normal : i1
          %is_finite = math.isfinite %big : f32
          vector.print %is_finite : i1
          %empty = memref.alloca() : memref<0xf32>
          %fixed = memref.get_global @shape : memref<2xi32>
          %shape = memref.cast %fixed : memref<2xi32> to memref<?xi32>
          %any = memref.reshape %empty(%shape) : (memref<0xf32>, memref<?xi32>) -> memref<*xf32>
          call @printMemrefF32(%any) : (memref<*xf32>) -> ()
          return
        }";
    let memref =
        "Unranked Memref base@ = ADDR rank = 2 offset = 0 sizes = [2, 0] strides = [0, 1] data = \n[[], \n []]";
    assert_prints("", program, &format!("1\n0\n1\n{memref}\n"));
}

#[test]
fn no_scf_is_left_but_where_a_region_must_stay_one_block() {
    let program = "func.func @f(%c: i1) {
          scf.if %c {
            memref.alloca_scope {
              scf.if %c {}
            }
          }
          return
        }";
    let lowered = printed(&mut opt("--convert-scf-to-cf"), program).unwrap();
    assert_eq!([lowered.matches("scf.if").count(), lowered.matches("cf.cond_br").count()], [1, 1], "{lowered}");
    let lowered = printed(&mut opt("--convert-scf-to-cf"), &super::generator::program(1)).unwrap();
    assert!(!lowered.contains("scf."), "{lowered}");
}

#[test]
fn each_rounding_mode_picks_its_neighbour() {
    let modes = ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"];
    // Beyond 2048, an `f16` counts in twos.
    let cases = [
        ("2049.0", "2048 2048 2050 2048 2050"),
        ("-2049.5", "-2050 -2050 -2048 -2048 -2050"),
        ("2050.0", "2050 2050 2050 2050 2050"),
        ("1.0e6", "inf 65504 inf 65504 inf"),
        ("-1.0e-9", "-0 -5.96046e-08 -0 -0 -0"),
    ];
    let (mut program, mut expected) = ("func.func @main() {\n".to_owned(), String::new());
    for (case, (number, results)) in cases.into_iter().enumerate() {
        program += &format!("%x{case} = arith.constant {number} : f64\n");
        for mode in modes {
            program += &format!(
                "%{mode}{case} = arith.truncf %x{case} {mode} : f64 to f16\nvector.print %{mode}{case} : f16\n"
            );
        }
        expected += &(results.replace(' ', "\n") + "\n");
    }
    assert_prints("", &(program + "return\n}"), &expected);
}

#[test]
#[ignore = "needs cc"]
fn c_calls_and_is_called_with_memrefs() {
    let program = "func.func private @show(memref<*xi32>, i32) attributes {llvm.emit_c_interface}
        func.func @tail(%all: memref<?xi32>, %tag: i32) -> memref<2xi32, strided<[2], offset: 1>> attributes {llvm.emit_c_interface} {
          %spare = memref.alloca() : memref<1x1x1xi32>
          %higher = memref.cast %spare : memref<1x1x1xi32> to memref<*xi32>
          %part = memref.subview %all[1] [2] [2] : memref<?xi32> to memref<2xi32, strided<[2], offset: 1>>
          %any = memref.cast %part : memref<2xi32, strided<[2], offset: 1>> to memref<*xi32>
          call @show(%any, %tag) : (memref<*xi32>, i32) -> ()
          return %part : memref<2xi32, strided<[2], offset: 1>>
        }";
    let c = r#"#include <stdio.h>
        typedef struct { int *allocated, *data; long offset, size, stride; } Row;
        typedef struct { long rank; Row *row; } Any;
        void _mlir_ciface_tail(Row *result, Row *all, int tag);
        void _mlir_ciface_show(Any *any, int tag) { printf("%d %ld %ld %ld\n", tag, any->rank, any->row->size, any->row->stride); }
        int main(void) {
          int numbers[] = {10, 11, 12, 13};
          Row all = {numbers, numbers, 0, 4, 1}, part;
          _mlir_ciface_tail(&part, &all, 7);
          printf("%d\n", part.data[part.offset + part.stride]);
        }"#;
    let scratch = tempfile::tempdir().unwrap();
    let (object, linked) = (scratch.path().join("a.o"), scratch.path().join("a"));
    output(opt("--convert-to-calico --emit-obj").arg(&object), program.as_bytes()).unwrap();
    output(Command::new("cc").arg(&object).args(["-x", "c", "-", "-o"]).arg(&linked), c.as_bytes()).unwrap();
    check_prints(&mut Command::new(linked), "", "7 1 2 2\n13\n").unwrap();
}

#[test]
fn an_undefined_number_that_is_not_used_is_no_fault() {
    let program = "func.func @main() {
          %zero = arith.constant 0 : i32
          %minus = arith.constant -3 : i32
          %power = math.ipowi %zero, %minus : i32
          %shifted = arith.shli %power, %minus : i32
          %no = arith.constant false
          %chosen = arith.select %no, %shifted, %minus : i32
          vector.print %chosen : i32
          return
        }";
    assert_prints("", program, "-3\n");
}

#[test]
fn regions_may_nest_as_deep_as_a_file_can() {
    let depth = irloom::limits::NESTING - 6;
    let open = String::from_iter((0..depth).map(|level| format!("scf.for %i{level} = %c0 to %c1 step %c1 {{\n")));
    let start = "func.func @main() {\n%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index";
    let program = format!("{start}\n{open}vector.print %c1 : index\n{}return\n}}", "}\n".repeat(depth));
    assert_prints("", &program, "1\n");
    assert_prints("--convert-scf-to-cf", &program, "1\n");
}

//! A program that goes wrong, or cannot be lowered, gets an error at its line.

use irloom::pipeline::Pipeline;
use irloom::prelude::*;
use irloom_tests::programs::run;

use super::opt;

const START: &str = "func.func @main() {
%c0 = arith.constant 0 : index
%c4 = arith.constant 4 : index
%m = memref.alloc(%c4) : memref<?xindex>";

/// The error must be at the line that ends with `// here`.
#[track_caller]
fn assert_fails(steps: &str, program: &str, message: &str) {
    let ended = run(&mut opt(steps), program.as_bytes());
    let (errors, line) = (
        String::from_utf8_lossy(&ended.stderr),
        program.lines().position(|line| line.ends_with("// here")).unwrap() + 1,
    );
    assert_eq!(ended.status.code(), Some(1), "{errors}");
    let place = errors.lines().find(|line| line.contains("stdin")).unwrap_or_default();
    assert!(errors.contains(message) && place.contains(&format!(":{line}:")), "{errors}");
}

#[test]
fn the_interpreter_names_the_op_at_fault() {
    let cases = [
        ("%x = memref.load %m[%c4] : memref<?xindex> // here", "the index 4 is out of bounds: dimension 0 has 4"),
        (
            "%v = memref.subview %m[%c4] [2] [1] : memref<?xindex> to memref<2xindex, strided<[1], offset: ?>>
            memref.store %c0, %v[%c0] : memref<2xindex, strided<[1], offset: ?>> // here",
            "at byte 32 of a buffer of 32 bytes",
        ),
        ("memref.dealloc %m : memref<?xindex>\n%x = memref.load %m[%c0] : memref<?xindex> // here", "has been freed"),
        ("memref.dealloc %m : memref<?xindex>\nmemref.dealloc %m : memref<?xindex> // here", "has been freed"),
        (
            "%s = memref.alloca_scope -> memref<i8> {
              %a = memref.alloca() : memref<i8>
              memref.alloca_scope.return %a : memref<i8>
            }
            %x = memref.load %s[] : memref<i8> // here",
            "scope that held this buffer has ended",
        ),
        ("%a = memref.alloca() : memref<i8>\nmemref.dealloc %a : memref<i8> // here", "only a buffer from"),
        ("%x = memref.cast %m : memref<?xindex> to memref<5xindex> // here", "is no `memref<5xindex>`"),
        ("%x = memref.alloc() : memref<4000000000x4000000000xi64> // here", "limit of 4 GiB"),
        ("%x = arith.divui %c4, %c0 : index // here", "division by zero"),
        (
            "%n = arith.constant 64 : index\n%x = arith.shli %c4, %n : index\nvector.print %x : index // here",
            "not defined",
        ),
        ("scf.for %i = %c0 to %c4 step %c0 { // here\n}", "the step must be above 0"),
        ("%no = arith.constant false\ncf.assert %no, \"too late\" // here", "an assertion failed: too late"),
        ("call @main() : () -> () // here", "the stack is exhausted"),
        ("%v = arith.constant dense<1> : vector<2xi8> // here", "cannot compute with `vector<2xi8>`"),
    ];
    for (ops, message) in cases {
        assert_fails("--interpret", &format!("{START}\n{ops}\nreturn\n}}"), message);
    }
}

#[test]
fn a_failed_assertion_ends_compiled_code() {
    let program =
        format!("{START}\nvector.print %c4 : index\n%no = arith.constant false\ncf.assert %no, \"100%s\"\nreturn\n}}");
    let ended = run(&mut opt("--convert-to-calico --jit"), program.as_bytes());
    assert_eq!((ended.status.success(), &*ended.stdout, &*ended.stderr), (false, &b"4\n"[..], &b"100%s\n"[..]));
}

#[test]
fn what_cannot_be_lowered_is_an_error_at_its_line() {
    let cases = [
        (
            "%v = arith.constant dense<1> : vector<2xi8> // here",
            "cannot lower `arith.constant`: calico has nothing for `vector<2xi8>`",
        ),
        ("scf.for %i = %c0 to %c4 step %c4 {\n\"other.op\"() : () -> () // here\n}", "cannot lower `other.op`"),
        ("%x = memref.alloc() : memref<8xf32, affine_map<(i) -> (i floordiv 2)>> // here", "has no strides"),
    ];
    for (ops, message) in cases {
        assert_fails(
            "--allow-unregistered-dialect --convert-to-calico",
            &format!("{START}\n{ops}\nreturn\n}}"),
            message,
        );
    }
    let filling = "func.func @f(%t: tensor<4xf32>) {
        %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> (tensor<4xf32>) { // here
          scf.forall.in_parallel {}
        }
        return\n}";
    assert_fails("--convert-scf-to-cf", filling, "fills tensors");
}

#[test]
fn check_each_names_a_pass_that_changes_the_result() {
    let wrong = Step::pass("wrong", "", |ir, _| {
        let sum = ir.root().walk(ir).find(|op| op.name(ir) == "arith.addi").unwrap();
        sum.replace(ir, &[sum.operand(ir, 0)]);
        Ok(())
    });
    let context = Context::new(irloom_dialects::registry().with_step(wrong));
    // The two results have the same lowest byte.
    let program =
        "func.func @main() -> i32 {\n%x = arith.constant 256 : i32\n%y = arith.addi %x, %x : i32\nreturn %y : i32\n}";
    let mut pipeline = Pipeline::new(&context);
    pipeline.add("wrong").unwrap().set_option("check-each", "").unwrap();
    let fault = pipeline.run_on(Ir::parse(&context, program).unwrap()).result.map(drop).unwrap_err().to_string();
    assert!(fault.contains("`--wrong` changed what the program prints: line 1 was \"512\", and is \"256\""), "{fault}");
}

//! What LLVM's text asks for is honoured, or dropped because it is a hint, or refused by name; and small input does
//! not expand without bound.

use irloom_tests::programs::check_all;

use crate::routes::opt;

fn function(attributes: &str) -> String {
    format!("define void @f() {attributes} {{\nret void\n}}\n")
}

fn module_flag(flag: &str) -> String {
    format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !{flag}}}\n")
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    let words =
        ["naked", "safestack", "sanitize_address", "noimplicitfloat", "speculative_load_hardening", "unheard_of"];
    let mut cases = Vec::from(words.map(|word| (function(word), word)));
    cases.extend([
        (function("\"split-stack\""), "split-stack"),
        (function("\"probe-stack\"=\"mine\""), "probe-stack"),
        (function("\"target-features\"=\"+avx,-sse2\""), "-sse2"),
        (function("#0") + "attributes #0 = { nounwind \"zero-call-used-regs\"=\"all\" }", "zero-call-used-regs"),
        (function("!kcfi_type !0"), "kcfi_type"),
        (function("comdat") + "$f = comdat any", "comdat"),
        (module_flag("\"cf-protection-branch\", i32 1"), "cf-protection-branch"),
        (module_flag("\"SemanticInterposition\", i32 1"), "SemanticInterposition"),
        (module_flag("\"stack-protector-guard\", !\"global\""), "stack-protector-guard"),
    ]);
    let texts = [
        ("$c = comdat largest", "largest"),
        ("!llvm.linker.options = !{}", "llvm.linker.options"),
        ("@g = external global i8, !absolute_symbol !0", "absolute_symbol"),
        ("@g = global i8 0 #0", "attributes of a global"),
        ("declare void @f(i32 unheard_of)", "unheard_of"),
        ("declare preserve_mostcc void @f()", "preserve_mostcc"),
        ("declare cc10 void @f()", "cc10"),
        ("target datalayout = \"e-i64:32\"", "layout"),
        ("define void @f(ptr %p) {\nstore atomic i64 0, ptr %p seq_cst, align 4\nret void\n}", "atomic"),
    ];
    cases.extend(texts.map(|(text, name)| (text.to_owned(), name)));
    check_all(&cases, |(text, name)| {
        let (status, _, errors) = opt("--from-llvm -", text);
        let first = errors.lines().next().unwrap_or_default();
        irloom::ensure!(status == Some(1) && first.contains("cannot represent") && first.contains(name), "{errors}");
        Ok(())
    });
}

#[test]
fn what_matters_survives_the_optimiser_both_texts_and_the_way_back() {
    let text = r#"
        @llvm.compiler.used = appending global [2 x ptr] [ptr @kept, ptr @spare], section "llvm.metadata"
        @kept = internal global i32 1
        @lost = internal global i32 2
        declare i64 @strlen(ptr)
        define internal void @spare() { ret void }
        define internal i64 @careful(ptr %p) #0 align 64 !dbg !1 {
          %n = call i64 @strlen(ptr %p) nobuiltin, !unheard.of !1
          ret i64 %n
        }
        define i64 @caller(ptr %p) {
          %n = call i64 @careful(ptr %p)
          ret i64 %n
        }
        attributes #0 = { sspstrong noredzone null_pointer_is_valid memory(read)
          "no-builtin-strlen" "frame-pointer"="all" }
        "#
    .to_owned()
        + &module_flag("\"SemanticInterposition\", i32 0");
    let (_, own, errors) = opt("--from-llvm - --calico-optimize", &text);
    let (_, llvm, more_errors) = opt("- --to-llvm -", &own);
    let wanted = [
        "[ptr @kept, ptr @spare]",
        "nobuiltin noredzone null_pointer_is_valid \"no-builtins\" sspstrong",
        "align 64",
        "@strlen(ptr %v0) nobuiltin",
        "call i64 @careful",
    ];
    assert!(wanted.iter().all(|part| llvm.contains(part)) && !llvm.contains("@lost"), "{errors}{more_errors}{llvm}");
    assert_eq!(opt("--from-llvm - --to-llvm -", &llvm).1, llvm);
}

#[test]
fn small_input_does_not_expand_without_bound() {
    const MAIN: &str = "\ndefine i32 @main() {\nret i32 0\n}";
    let compilers = ["--emit-obj -", "--jit"];
    let mut cases = Vec::new();
    let mut add = |text: String, steps: &[&str], message: &'static str| {
        let frontend = if text.contains("calico.module") { "-" } else { "--from-llvm -" };
        cases.extend(steps.iter().map(|step| (format!("{frontend} {step}"), text.clone(), message)));
    };
    add(format!("@g = constant [2000000000 x i8] zeroinitializer{MAIN}"), &compilers, "limit of 256 MiB");
    add(format!("@a = global i8 1\n@b = global i8 1, align 536870912{MAIN}"), &compilers, "limit of 256 MiB");
    let mostly_zero = "@g = global { i8, [2000000000 x i8] } { i8 1, [2000000000 x i8] zeroinitializer }";
    add(format!("{mostly_zero}{MAIN}"), &["--emit-obj -", "--jit", "--interpret"], "limit of 256 MiB");
    let loads = "load volatile [60000 x i64], ptr %p\n".repeat(1000);
    let hoarder = format!("define i32 @main() {{\n%p = alloca [60000 x i64]\n{loads}ret i32 0\n}}");
    add(hoarder.clone(), &compilers[..1], "members; keep them in memory");
    add(hoarder, &["--interpret"], "is exhausted");
    let picks = "call i8 @llvm.vector.reduce.add(<4096 x i8> %v)\n".repeat(300);
    add(format!("define void @f(<4096 x i8> %v) {{\n{picks}ret void\n}}"), &["--to-llvm -"], "long vectors");
    let string = format!("#text = \"{}\" : !calico.array<80000 x i8>\n", "x".repeat(80_000));
    let list = format!("#list = [{}] : !calico.array<8000 x !calico.array<80000 x i8>>\n", ["#text"; 8000].join(", "));
    let repeated = format!("{string}{list}calico.module {{\ncalico.global @g = #list\n}}");
    add(repeated, &["--emit-obj -", "--to-llvm -"], "pass the limit of");
    for (flags, text, message) in cases {
        let (status, printed, errors) = opt(&flags, &text);
        assert!(status == Some(1) && printed.is_empty() && errors.contains(message), "{flags}: {errors:.400}");
    }
    for step in ["--jit", "--interpret"] {
        let zeroed = format!("@g = global [2000000000 x i8] zeroinitializer, align 4096{MAIN}");
        assert_eq!(opt(&format!("--from-llvm - {step}"), &zeroed), (Some(0), String::new(), String::new()));
    }
}

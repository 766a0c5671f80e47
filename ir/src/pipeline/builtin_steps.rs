//! The steps that work on any dialect.

use super::{Step, StepContext, StepOptions};
use crate::core::{Diagnostic, Ir, Op};
use crate::io::{Input, write_output};
use crate::rewrite::{Patterns, Rules};
use crate::transform;

#[derive(StepOptions)]
struct InlineOptions {
    /// Inline functions of up to N ops; 0 inlines none
    #[option(value = "N", default = transform::DEFAULT_INLINE_THRESHOLD)]
    inline_threshold: usize,
}

#[derive(StepOptions)]
struct DotOptions {
    /// Have --dot draw the dominator trees instead
    dot_dominators: bool,
}

fn rewrite(patterns: &Patterns, ir: &mut Ir, op: Op, step: &StepContext<'_>) -> Result<(), Diagnostic> {
    let count_one = &mut |name: &str| {
        if step.settings().count_rewrites {
            step.count(format!("rewrites by {name}"), 1);
        }
    };
    step.count("rewrites", patterns.apply_and_tell(ir, op, count_one)?);
    Ok(())
}

pub(crate) fn builtin_steps() -> Vec<Step> {
    vec![
        Step::frontend(
            "ir",
            "Read .ir text or MLIR's generic form; the same as naming the file alone",
            |input, step| Ir::parse_unverified(step, &input.into_text(step)?, &step.settings().parse),
        ),
        Step::frontend("json-import", "Read the JSON form", |input, step| {
            Ir::from_json_unverified(step, &input.into_text(step)?, &step.settings().parse)
        }),
        Step::backend("json-export", "Write the JSON form", |ir, step| {
            Ok(write_output(step.argument(), |out| ir.write_json(out))?)
        })
        .with_argument("FILE")
        .taking_invalid(),
        Step::local_pass(
            "canonicalize",
            "Fold ops and run their canonical patterns and rules until nothing changes",
            |ir, op, step| {
                rewrite(&Patterns::canonical(), ir, op, step)?;
                step.count("constants merged", transform::gather_constants(ir, op));
                Ok(())
            },
        )
        .resumable(),
        Step::prepared_local_pass("apply-rules", "Run the rewrite rules in this file until nothing changes", |step| {
            let rules = Rules::read(step, &Input::read(step.argument())?.into_text(step)?)?;
            let patterns = Patterns::new().with_rules(rules);
            Ok(move |ir: &mut Ir, op, step: &StepContext<'_>| Ok(rewrite(&patterns, ir, op, step)?))
        })
        .with_argument("FILE")
        .resumable()
        .giving_way(),
        Step::counting_pass(
            "cse",
            "Merge ops that compute the same",
            "ops merged",
            transform::eliminate_common_subexpressions,
        )
        .resumable(),
        Step::counting_pass(
            "dce",
            "Erase unreachable blocks, and ops that no effect depends on",
            "ops erased",
            transform::eliminate_dead_code,
        )
        .resumable(),
        Step::counting_pass(
            "sccp",
            "Propagate constants along the paths that can run",
            "constants found",
            transform::propagate_constants,
        )
        .resumable(),
        Step::counting_pass(
            "loop-invariant-code-motion",
            "Move what a structured loop does not change out of it",
            "ops moved",
            transform::hoist_loop_invariants,
        )
        .resumable()
        .giving_way(),
        Step::pass("symbol-dce", "Erase private symbols that nothing refers to", |ir, step| {
            step.count("symbols erased", transform::eliminate_dead_symbols(ir, ir.root()));
            Ok(())
        }),
        Step::pass("inline", "Replace calls of small functions by their bodies", |ir, step| {
            let InlineOptions { inline_threshold } = step.options();
            let remark = &mut |remark| step.remark(remark);
            step.count("calls inlined", transform::inline_calls_with_remarks(ir, ir.root(), inline_threshold, remark));
            Ok(())
        })
        .with_options::<InlineOptions>(),
        Step::pass("clone", "Replace the IR by a deep copy", |ir, _| {
            *ir = ir.compact();
            Ok(())
        }),
        Step::backend("dot", "Draw the control flow for Graphviz", |ir, step| {
            let DotOptions { dot_dominators } = step.options();
            Ok(write_output(step.argument(), |out| super::dot::write(ir, dot_dominators, out))?)
        })
        .with_argument("FILE")
        .with_options::<DotOptions>(),
        Step::backend("dump", "Print the IR at this point to standard output", |ir, step| {
            Ok(write_output("-", |out| {
                ir.root().write_text(ir, &step.settings().print.clone().with_verified(!step.settings().no_verify), out)
            })?)
        })
        .taking_invalid(),
    ]
}

//! The steps that work on any dialect.

use super::Step;
use crate::Ir;
use crate::io::write_output;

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
        .with_argument("FILE"),
        Step::pass("clone", "Replace the IR by a deep copy", |ir, _| {
            *ir = ir.compact();
            Ok(())
        }),
        Step::backend("dump", "Print the IR at this point to standard output", |ir, step| {
            Ok(write_output("-", |out| ir.root().write_text(ir, &step.settings().print.clone().verified(true), out))?)
        }),
    ]
}

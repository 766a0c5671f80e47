//! `--prove-rules`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use irloom::io::{Input, write_output};
use irloom::rules::{Prover, Rules};
use irloom::{Context, Diagnostics, Severity};

use crate::common::progress;
use crate::common::terminal::show;

pub(super) struct ProofRequest {
    /// Without one, the dialects' own rules are proved.
    pub(super) file: Option<PathBuf>,
    pub(super) time_limit: Option<Duration>,
}

/// Shows what is amiss, prints the counts, and returns whether all is well.
pub(super) fn run(context: &Context, request: &ProofRequest) -> Result<bool, Diagnostics> {
    let read = |file| Rules::read(context, &Input::read(file)?.into_text(context)?);
    let rules = request.file.as_ref().map(read).transpose()?;
    let prover = Prover::z3().map(|usual| request.time_limit.map_or(usual, Prover::Z3))?;
    progress::set(|| "--prove-rules".to_owned());
    let proofs = rules.map_or_else(|| prover.prove_dialects(context), |rules| prover.prove(context, &rules));
    progress::hide();
    show(context, &proofs.messages);
    write_output(Path::new("-"), |out| {
        if proofs.failed > 0 {
            writeln!(out, "{} rules not proved", proofs.failed)?;
        }
        writeln!(out, "{} rules proved", proofs.passed)
    })?;
    Ok(proofs.messages.iter().all(|message| message.severity != Severity::Error))
}

//! Asking z3, which runs as a program. A question that it finds hard is split into cases.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use super::smt::Script;
use super::{Answer, Model, Search};
use crate::core::Diagnostic;
use crate::terms::{Bits, Kind, Operator, Term};

/// How long z3 has before a question is split on a shift amount.
const FIRST_TRY: Duration = Duration::from_millis(400);
/// How long after its limit z3 may answer, before it is stopped.
const GRACE: Duration = Duration::from_secs(5);
/// The cases of one question together may take this many times the limit.
const LIMITS_FOR_ALL_CASES: u32 = 4;

pub(super) fn check_installed() -> Result<(), Diagnostic> {
    match Command::new("z3").arg("-version").output() {
        Ok(_) => Ok(()),
        Err(fault) => Err(Diagnostic::from(format!("proofs need the program `z3`, which cannot be run: {fault}"))
            .with_help(
                "install it with `apt install z3`, `dnf install z3` or `brew install z3`, so that it is on the PATH",
            )),
    }
}

struct Process {
    child: Child,
    input: ChildStdin,
    lines: Receiver<String>,
}

impl Process {
    fn start() -> io::Result<Self> {
        let mut child = Command::new("z3")
            .args(["-in", "-smt2"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Self { child, input, lines })
    }

    /// Sends commands, of which one has an answer of one line.
    fn ask(&mut self, commands: &str, limit: Duration) -> io::Result<String> {
        self.input.write_all(commands.as_bytes())?;
        self.lines.recv_timeout(limit.saturating_add(GRACE)).map_err(|fault| match fault {
            RecvTimeoutError::Timeout => io::ErrorKind::TimedOut.into(),
            RecvTimeoutError::Disconnected => io::Error::other("it ended without an answer"),
        })
    }

    fn solve(&mut self, goal: Term<'_>, limit: Duration) -> io::Result<Answer> {
        let Script { text, variables, has_floats } = Script::asserting(goal);
        let (tactic, millis) = (if has_floats { "qffp" } else { "qfbv" }, limit.as_millis().clamp(1, i32::MAX as u128));
        let answer =
            match self.ask(&format!("(push)\n{text}(check-sat-using (try-for {tactic} {millis}))\n"), limit)?.trim() {
                "unsat" => Answer::Impossible,
                "unknown" => return self.input.write_all(b"(pop)\n").and(Err(io::ErrorKind::WouldBlock.into())),
                "sat" => Answer::Possible(
                    variables.iter().map(|&id| Ok((id, self.value_of(id)?))).collect::<io::Result<Model>>()?,
                ),
                other => return Err(io::Error::other(format!("it said {other}"))),
            };
        self.input.write_all(b"(pop)\n")?;
        Ok(answer)
    }

    fn value_of(&mut self, variable: u32) -> io::Result<Bits> {
        let line = self.ask(&format!("(eval v{variable} :completion true)\n"), Duration::ZERO)?;
        let bits = match line.trim().split_at_checked(2) {
            Some(("#x", digits)) => Bits::from_str_radix(digits, 16).ok(),
            Some(("#b", digits)) => Bits::from_str_radix(digits, 2).ok(),
            _ => None,
        };
        bits.ok_or_else(|| io::Error::other(format!("it said {line}")))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub(super) struct Z3 {
    process: Option<Process>,
    limit: Duration,
}

impl Z3 {
    pub(super) fn new(limit: Duration) -> Self {
        Self { process: None, limit }
    }

    fn solve(&mut self, goal: Term<'_>, limit: Duration) -> Answer {
        let process = self.process.take().map_or_else(Process::start, Ok);
        let solved = process.and_then(|process| self.process.insert(process).solve(goal, limit));
        solved.unwrap_or_else(|fault| {
            // Only after a plain "unknown" is its next answer sure to belong to the next question.
            if fault.kind() != io::ErrorKind::WouldBlock {
                self.process = None;
            }
            match fault.kind() {
                io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => self.timed_out(),
                _ => Answer::Unknown(format!("z3 failed: {fault}")),
            }
        })
    }

    fn timed_out(&self) -> Answer {
        Answer::Unknown(format!("z3 did not finish in {:?}", self.limit))
    }

    fn solve_by_cases(&mut self, goal: Term<'_>, start: Instant) -> Answer {
        if goal.is_false() {
            return Answer::Impossible;
        }
        if start.elapsed() > self.limit.saturating_mul(LIMITS_FOR_ALL_CASES) {
            return self.timed_out();
        }
        let cases = match (cases_of_power(goal), cases_of_shift(goal)) {
            (Some(cases), _) => cases,
            (None, None) => return self.solve(goal, self.limit),
            (None, Some(cases)) => match self.solve(goal, self.limit.min(FIRST_TRY)) {
                Answer::Unknown(_) => cases,
                answer => return answer,
            },
        };
        let mut answers = cases.into_iter().map(|case| self.solve_by_cases(case, start));
        answers.find(|answer| !matches!(answer, Answer::Impossible)).unwrap_or(Answer::Impossible)
    }
}

impl Search for Z3 {
    fn find(&mut self, goal: Term<'_>) -> Answer {
        self.solve_by_cases(goal, Instant::now())
    }
}

/// Each application in the goal, with its operator and operands.
fn applications(goal: Term<'_>) -> impl Iterator<Item = (Term<'_>, Operator, Vec<Term<'_>>)> {
    goal.parts().into_iter().filter_map(|part| match part.kind() {
        Kind::Apply(operator, ids) => Some((part, operator, ids.iter().map(|&id| part.terms.get(id)).collect())),
        _ => None,
    })
}

/// The goal, where `term` has these bits.
fn fixing<'t>(goal: Term<'t>, term: Term<'t>, bits: Bits) -> Term<'t> {
    let value = goal.terms.constant(bits, term.sort());
    goal.replacing(|part| (part == term).then_some(value)) & term.is(value)
}

/// A product or quotient is easy once it is known which power of two it is by.
fn cases_of_power(goal: Term<'_>) -> Option<Vec<Term<'_>>> {
    applications(goal).find(|(_, operator, operands)| {
        operator.multiplies_or_divides() && operands.iter().all(|term| term.as_constant().is_none())
    })?;
    let (test, _, operands) = applications(goal).find(|(_, operator, _)| *operator == Operator::IsPowerOfTwo)?;
    let deciding = |holds| goal.replacing(|part| (part == test).then(|| goal.terms.bool(holds)));
    let (power, if_so) = (operands[0], deciding(true));
    let is_no_power = power.is(0) | !(power & (power - 1)).is(0);
    Some(
        (0..power.width())
            .map(|bit| fixing(if_so, power, Bits::ONE << bit))
            .chain([deciding(false) & is_no_power])
            .collect(),
    )
}

/// One case for each amount below the width, and one for the rest.
fn cases_of_shift(goal: Term<'_>) -> Option<Vec<Term<'_>>> {
    let mut shifts = applications(goal).filter(|(_, operator, _)| operator.is_shift());
    let amount =
        shifts.find_map(|(_, _, operands)| Some(operands[1]).filter(|amount| amount.as_constant().is_none()))?;
    let width = amount.width();
    let mut cases = Vec::from_iter((0..width).map(|bits| fixing(goal, amount, bits.into())));
    // Past the width, a shift is the same as one by the width.
    let mut beyond = goal;
    while let Some((shift, operator, operands)) =
        applications(beyond).find(|(_, operator, operands)| operator.is_shift() && operands[1] == amount)
    {
        let whole = goal.terms.apply(operator, &[operands[0], amount.number(width)], shift.sort());
        beyond = beyond.replacing(|part| (part == shift).then_some(whole));
    }
    cases.push(beyond & !amount.ult(width));
    Some(cases)
}

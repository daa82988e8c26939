//! The second pass over a text: the function bodies, on any number of threads.

use std::io::{self, Read, Seek, SeekFrom};

use sinter_ir::{Body, Module, parallel};

use crate::cursor::Cursor;
use crate::error::{Fault, Parsed};
use crate::outline::Cut;
use crate::parser::{Findings, Learnt, Parser, Scope};
use crate::unit::{Names, SkippedBody};

/// About how many bytes an instruction takes.
const BYTES_PER_INST: usize = 64;

/// How many times larger a batch is for each thread, if there are several. They wait for each other at its end.
const SHARED_BATCH_FACTOR: usize = 8;

pub(crate) trait File: Read + Seek {}

impl<F: Read + Seek> File for F {}

/// The bodies that an [outline](crate::outline) has left in its file.
pub(crate) struct InFile<'a> {
    pub(crate) file: &'a mut dyn File,
    pub(crate) cuts: &'a [Cut],
    /// About how many bytes are read at a time.
    pub(crate) batch: usize,
}

/// A body and its text.
struct Job<'a, 't> {
    skipped: &'a SkippedBody<'t>,
    cut: Option<&'a Cut>,
}

impl Job<'_, '_> {
    fn len(&self) -> usize {
        self.cut.map_or(self.skipped.len, |cut| cut.span.len())
    }
}

/// Gives the functions of `module` their bodies. If some are in a file, the place of a fault means nothing.
pub(crate) fn read_bodies<'t>(
    module: &mut Module,
    names: &Names<'t>,
    skipped: &[SkippedBody<'t>],
    mut in_file: Option<InFile<'_>>,
    findings: &mut Findings,
) -> Parsed<()> {
    let jobs = match_cuts(skipped, in_file.as_ref().map_or(&[], |in_file| in_file.cuts))?;
    let workers = parallel::worker_count(jobs.iter().map(Job::len).sum::<usize>() / BYTES_PER_INST);
    let mut learnt: Vec<Learnt> = (0..workers).map(|_| Learnt::default()).collect();
    let factor = if workers == 1 { 1 } else { workers * SHARED_BATCH_FACTOR };
    let batch_len = in_file.as_ref().map_or(usize::MAX, |in_file| in_file.batch * factor);

    module.settle();
    let (mut text, mut rest) = (Vec::new(), &jobs[..]);
    while let Some(batch) = rest.split_off(..next_batch(rest, batch_len)).filter(|batch| !batch.is_empty()) {
        let offset = match &mut in_file {
            Some(in_file) => {
                load(in_file.file, batch, &mut text).map_err(|error| Fault::new(0..0, error.to_string()))?
            }
            None => 0,
        };
        // No body is lent here; it is the declarations of intrinsics that need putting in order afterwards.
        let read = |module: &Module, _: &mut _| read_batch(module, names, batch, &text, offset, &mut learnt);
        for (job, body) in batch.iter().zip(module.resume_editing_bodies(&[], read)) {
            module.set_body(job.skipped.func, *body?);
        }
    }
    learnt.into_iter().for_each(|learnt| findings.merge(learnt.findings));
    Ok(())
}

fn match_cuts<'a, 't>(skipped: &'a [SkippedBody<'t>], cuts: &'a [Cut]) -> Parsed<Vec<Job<'a, 't>>> {
    let mut cuts = cuts.iter().peekable();
    let jobs = skipped.iter().map(|skipped| Job { skipped, cut: cuts.next_if(|cut| cut.at == skipped.start.at) });
    let jobs = jobs.collect();
    cuts.next().map_or(Ok(jobs), |cut| Err(Fault::new(cut.at..cut.at + 1, "this is no body".into())))
}

/// How many of `jobs` start within `len` bytes of the file.
fn next_batch(jobs: &[Job<'_, '_>], len: usize) -> usize {
    let mut starts = jobs.iter().enumerate().filter_map(|(position, job)| Some((position, job.cut?.span.start)));
    let Some((_, first)) = starts.next() else { return jobs.len() };
    starts.find(|&(_, start)| start - first >= len).map_or(jobs.len(), |(position, _)| position)
}

/// Fills `text` with the part of the file that holds the cuts of `batch`, and returns where that starts.
fn load(file: &mut dyn File, batch: &[Job<'_, '_>], text: &mut Vec<u8>) -> io::Result<usize> {
    let spans = batch.iter().filter_map(|job| Some(job.cut?.span.clone()));
    let span = spans.reduce(|first, last| first.start..last.end).unwrap_or_default();
    text.resize(span.len().max(text.len()), 0);
    file.seek(SeekFrom::Start(span.start as u64))?;
    file.read_exact(&mut text[..span.len()]).map(|()| span.start)
}

/// The bodies in order, at least up to the first fault. `text` holds the file's bytes from `offset` on.
fn read_batch<'t>(
    module: &Module,
    names: &Names<'t>,
    batch: &[Job<'_, 't>],
    text: &'t [u8],
    offset: usize,
    learnt: &mut Vec<Learnt>,
) -> Vec<Parsed<Box<Body>>> {
    let resume = |learnt| (Parser::resume(batch[0].skipped.start, Scope::Body(module, names), learnt), false);
    let mut parsers: Vec<_> = learnt.drain(..).map(resume).collect();
    // A thread stops at its first fault. All that it skips lies later in the text.
    let bodies = parallel::map(&mut parsers, batch, |(parser, failed), &Job { skipped, cut }| {
        let mut read = || {
            let Some(Cut { span, .. }) = cut else { return parser.body(skipped, skipped.start) };
            let body = parser.body(skipped, Cursor::new(&text[span.start - offset..span.end - offset], 0))?;
            if parser.is_at_end() { Ok(body) } else { Err(parser.fault("the body ends before this")) }
        };
        (!*failed).then(|| read().map(Box::new).inspect_err(|_| *failed = true))
    });
    learnt.extend(parsers.into_iter().map(|(parser, _)| parser.suspend()));
    bodies.into_iter().flatten().collect()
}

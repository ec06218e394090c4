//! Sending a ref that is too large for one push, a stretch of history at a time.

use gix::ObjectId;
use gix::bstr::ByteSlice;

use super::push::Delivery;
use super::send::Answer;
use super::{Ancestry, MirrorError, RefUpdate, Result};
use crate::git_program;

/// Holds the far side of a merge until the merge itself has arrived.
const SCAFFOLD: &str = "refs/heads/gitward-slice-";
/// How many merges within merges are taken apart.
const DEEPEST: usize = 16;

impl Delivery<'_> {
    /// Moves a ref to its new value in steps. Returns the last answer, and where the ref then is.
    pub(super) fn in_slices(
        &mut self,
        update: &RefUpdate,
        new: ObjectId,
        depth: usize,
    ) -> Result<(Answer, Option<ObjectId>)> {
        let stops = self.stops(update.lease, new)?;
        let (mut left, mut stride) = (&stops[..], stops.len().div_ceil(2));
        let mut step = update.clone();
        loop {
            stride = stride.min(left.len());
            step.new = Some(left[stride - 1]);
            let mut answer = self.step(&step)?;
            if answer.too_large && stride > 1 {
                stride /= 2;
                continue;
            }
            if answer.too_large && depth < DEEPEST {
                answer = self.sides_first(&step, left[0], depth)?.unwrap_or(answer);
            }
            if answer.accepted.is_empty() {
                return Ok((answer, step.lease));
            }
            (left, step.lease) = (&left[stride..], step.new);
            if left.is_empty() {
                return Ok((answer, step.lease));
            }
            stride += stride.div_ceil(2);
        }
    }

    fn step(&mut self, step: &RefUpdate) -> Result<Answer> {
        (self.announce)(step)?;
        self.relay.send(self.target, std::slice::from_ref(step))
    }

    /// Sends the history that `commit` merges, then `step`. `None` if it merges nothing.
    fn sides_first(
        &mut self,
        step: &RefUpdate,
        commit: ObjectId,
        depth: usize,
    ) -> Result<Option<Answer>> {
        let parents = self.ids(["rev-parse".into(), format!("{commit}^@")])?;
        if parents.len() < 2 {
            return Ok(None);
        }
        let mut removals = Vec::new();
        for side in parents {
            let mut scaffold = RefUpdate {
                name: format!("{SCAFFOLD}{side}").into(),
                lease: None,
                new: Some(side),
            };
            (_, scaffold.lease) = self.in_slices(&scaffold, side, depth + 1)?;
            scaffold.new = None;
            removals.extend(scaffold.lease.map(|_| scaffold));
        }
        let answer = self.step(step);
        for removal in removals {
            let removed = self.step(&removal)?;
            self.reject(removed.refused, &removed.said);
        }
        answer.map(Some)
    }

    /// The first-parent commits after `old`, oldest first, ending with `new` itself.
    fn stops(&self, old: Option<ObjectId>, new: ObjectId) -> Result<Vec<ObjectId>> {
        let walk = [
            "rev-list",
            "--first-parent",
            "--reverse",
            "--ignore-missing",
        ];
        let range = [Some(new.to_string()), old.map(|old| format!("^{old}"))];
        let mut stops =
            self.ids((walk.map(String::from).into_iter()).chain(range.into_iter().flatten()))?;
        let advances = |stop: &ObjectId| {
            let verdict = old.and_then(|old| self.relay.ancestry(&[(old, *stop)]).ok());
            verdict.is_some_and(|verdict| verdict == [Ancestry::FastForward])
        };
        // A fast-forward must be one at every step.
        if advances(&new) {
            stops.drain(..stops.partition_point(|stop| !advances(stop)));
        }
        if stops.last() != Some(&new) {
            stops.push(new);
        }
        Ok(stops)
    }

    fn ids(&self, arguments: impl IntoIterator<Item = String>) -> Result<Vec<ObjectId>> {
        let output = git_program::run(self.relay.command()?.args(arguments))?;
        let parse = |line| ObjectId::from_hex(line).map_err(MirrorError::relay);
        output.stdout.bytes().lines().map(parse).collect()
    }
}
